package dev.lethe.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RetryTest {
  private final AtomicInteger tries = new AtomicInteger();

  @Test
  void curableFailureIsTriedAgainUntilTheAttemptsAreSpent() {
    assertThat(Retry.on(Refusal.class, 3, () -> succeedAt(3))).isEqualTo(3);

    tries.set(0);
    assertThatThrownBy(() -> Retry.on(Refusal.class, 3, () -> succeedAt(4))).hasMessage("try 3");
  }

  @Test
  void anyOtherFailureIsThrownAtOnce() {
    assertThatThrownBy(() -> Retry.on(Mistake.class, 3, () -> succeedAt(2))).hasMessage("try 1");
  }

  @Test
  void conditionIsAskedUntilItHoldsAndOnceWithNoPatience() {
    assertThat(Retry.until(Duration.ofDays(1), Duration.ZERO, () -> tries.incrementAndGet() == 3))
        .isTrue();
    assertThat(Retry.until(Duration.ZERO, Duration.ZERO, () -> tries.incrementAndGet() == 5))
        .isFalse();
    assertThat(tries).hasValue(4);
  }

  private int succeedAt(int wanted) {
    if (tries.incrementAndGet() < wanted) {
      throw new Refusal("try " + tries);
    }
    return wanted;
  }
}
