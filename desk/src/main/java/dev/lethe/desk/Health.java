package dev.lethe.desk;

import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.util.Optional;

/** Whether requests can be sent and are being carried out, as Kafka last said. */
final class Health {
  /** What was last seen. */
  enum State {
    UNKNOWN,
    FINE,
    NO_ERASER,
    NO_KAFKA
  }

  private final Settings settings;
  private volatile State state = State.UNKNOWN;

  Health(Settings settings) {
    this.settings = settings;
  }

  void follow(StopSignal stop) {
    try (TopicAdmin topics = new TopicAdmin(settings)) {
      do {
        state = topics.hasMembers(topics.names().eraserGroup()) ? State.FINE : State.NO_ERASER;
      } while (stop.pause(Duration.ofSeconds(2)));
    } catch (RuntimeException failure) {
      state = State.NO_KAFKA;
      throw failure;
    }
  }

  State state() {
    return state;
  }

  Optional<String> warning() {
    return switch (state) {
      case UNKNOWN, FINE -> Optional.empty();
      case NO_ERASER ->
          Optional.of(
              "The eraser is not running. New requests are stored, but nothing is planned or erased"
                  + " until your data team starts it.");
      case NO_KAFKA ->
          Optional.of(
              "Kafka does not answer. No request can be sent or carried out until your data team"
                  + " mends that.");
    };
  }
}
