package dev.lethe.desk;

import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.reload.Reloader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether requests can be sent and are being carried out, and under which contracts. */
final class Health {
  /** What was last seen. */
  enum State {
    UNKNOWN,
    FINE,
    NO_ERASER,
    NO_KAFKA
  }

  private static final Duration LOOK_EVERY = Duration.ofSeconds(2);

  private final Reloader files;
  private volatile Optional<String> eraserDiffers = Optional.empty();
  private volatile State state = State.UNKNOWN;

  Health(Reloader files) {
    this.files = files;
  }

  void follow(StopSignal stop) {
    try (TopicAdmin topics = new TopicAdmin(files.current().settings())) {
      do {
        state = topics.hasMembers(topics.names().eraserGroup()) ? State.FINE : State.NO_ERASER;
      } while (stop.pause(LOOK_EVERY));
    } catch (RuntimeException failure) {
      state = State.NO_KAFKA;
      throw failure;
    }
  }

  void followEraser(DeskService service, StopSignal stop) {
    do {
      eraserDiffers = service.inForce().flatMap(inForce -> inForce.difference(files.current()));
    } while (stop.pause(LOOK_EVERY));
  }

  State state() {
    return state;
  }

  List<String> warnings() {
    return Stream.concat(ofErasures().stream(), files.state().warnings().stream()).toList();
  }

  private Optional<String> ofErasures() {
    return switch (state) {
      case UNKNOWN, FINE -> eraserDiffers;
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
