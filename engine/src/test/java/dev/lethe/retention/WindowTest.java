package dev.lethe.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowTest {
  private static final Instant NOW = Instant.parse("2024-03-31T12:00:00Z");

  @ParameterizedTest
  @CsvSource({
    "P7D,2024-03-24T12:00:00Z",
    "P1M,2024-02-29T12:00:00Z",
    "P7Y,2017-03-31T12:00:00Z",
    "PT1M,2024-03-31T11:59:00Z",
    "P1DT2H,2024-03-30T10:00:00Z",
    "3y,2021-03-31T12:00:00Z"
  })
  void windowsGoByTheCalendar(String window, Instant cutoff) {
    assertThat(Window.cutoff(window, NOW)).isEqualTo(cutoff);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "P", "PT", "-P1D", "7", "1m", "for ever"})
  void anythingElseIsRefused(String window) {
    assertThatThrownBy(() -> Window.cutoff(window, NOW)).hasMessageContaining("P7D");
  }
}
