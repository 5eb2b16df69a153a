package dev.lethe.fault;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Describes failures without their text, which a parser or Spark may fill with data values. */
public final class Faults {
  private static final int MAX_CAUSES = 16;
  private static final List<String> SYSTEM_REASONS =
      List.of(
          "No space left on device",
          "Disk quota exceeded",
          "Permission denied",
          "Read-only file system",
          "Too many open files",
          "Address already in use");

  private Faults() {}

  /** Our own message if the failure has one; otherwise its classes and where it passed our code. */
  public static String describe(Throwable failure) {
    return find(failure, Refusal.class)
        .map(refusal -> String.valueOf(refusal.getMessage()))
        .orElseGet(
            () ->
                isKafkaTimeout(failure)
                    ? "Kafka did not answer in time. Check the broker."
                    : classes(failure) + systemReason(failure) + ourFrame(failure));
  }

  /** The first exception of a type in a chain of causes. */
  public static <T> Optional<T> find(Throwable failure, Class<T> type) {
    return causes(failure).filter(type::isInstance).map(type::cast).findFirst();
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }

  private static boolean isKafkaTimeout(Throwable failure) {
    return causes(failure)
        .anyMatch(
            cause ->
                cause
                    .getClass()
                    .getName()
                    .equals("org.apache.kafka.common.errors.TimeoutException"));
  }

  private static String classes(Throwable failure) {
    return causes(failure)
        .map(cause -> cause.getClass().getSimpleName())
        .distinct()
        .collect(joining(" from "));
  }

  private static String systemReason(Throwable failure) {
    return causes(failure)
        .map(cause -> String.valueOf(cause.getMessage()))
        .flatMap(text -> SYSTEM_REASONS.stream().filter(text::contains))
        .map(reason -> ": " + reason)
        .findFirst()
        .orElse("");
  }

  private static String ourFrame(Throwable failure) {
    return Arrays.stream(failure.getStackTrace())
        .filter(frame -> frame.getClassName().startsWith("dev.lethe."))
        .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
        .findFirst()
        .orElse("");
  }
}
