package dev.lethe.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Faults;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClientsTest {
  @Test
  void usersPropertiesOutrankTuningButNotGuaranteesAndCannotNameAGroup() {
    Clients clients = new Clients(Map.of("batch.size", "1", "acks", "0", "group.id", "mine"));
    assertThat(clients.properties(Map.of("batch.size", 9, "linger.ms", 5), Map.of("acks", "all")))
        .isEqualTo(Map.of("batch.size", "1", "linger.ms", 5, "acks", "all"));
  }

  @Test
  void refusedPropertyIsNamedWithoutItsValue() {
    Clients clients =
        new Clients(Map.of("bootstrap.servers", "127.0.0.1:1", "linger.ms", "hunter2"));
    assertThatThrownBy(() -> clients.producer(Map.of()))
        .satisfies(
            failure ->
                assertThat(Faults.describe(failure))
                    .contains("linger.ms")
                    .doesNotContain("hunter2"));
  }
}
