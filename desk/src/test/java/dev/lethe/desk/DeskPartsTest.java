package dev.lethe.desk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeskPartsTest {
  @Test
  void aCallerIsRefusedPastTheRateUntilTheMinuteEndsAndOthersAreNot() {
    AtomicLong now = new AtomicLong();
    Rates rates =
        new Rates(
            new Ticker() {
              @Override
              public long read() {
                return now.get();
              }
            });
    IntStream.range(0, 3000).forEach(call -> rates.count("one"));

    assertThatThrownBy(() -> rates.count("one"))
        .isInstanceOfSatisfying(
            Problem.class, problem -> assertThat(problem.status()).isEqualTo(429));
    rates.count("other");
    now.set(Duration.ofSeconds(61).toNanos());
    rates.count("one");
  }

  @Test
  void aWebhooksSecretMustBeBase64AndIsNotQuoted() {
    assertThatThrownBy(() -> Webhook.secret("my own words"))
        .hasMessageContaining("base64")
        .hasMessageNotContaining("own words");
    assertThat(Webhook.secret("whsec_a2V5cw==").fingerprint())
        .isEqualTo(Webhook.secret("a2V5cw").fingerprint());
  }

  @Test
  void aSignatureIsThatOfTheStandardsOwnExample() {
    assertThat(
            Webhook.signature(
                Webhook.secret("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"),
                "msg_p5jXN8AQM9LWM0D4loKWxJek",
                1_614_265_330,
                "{\"test\": 2432232314}"))
        .isEqualTo("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
  }
}
