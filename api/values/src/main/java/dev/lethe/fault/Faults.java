package dev.lethe.fault;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  private static final String KAFKA_TIMEOUT = "Kafka did not answer in time. Check the broker.";
  private static final String SEE_ACLS = " See the ACLs in docs/deployment.md.";
  private static final String CHECK_STORAGE = " Check the storage and its permissions.";

  private Faults() {}

  /** Our own message if the failure has one; otherwise what its class means, and the way out. */
  public static String describe(Throwable failure) {
    Optional<Refusal> ours = find(failure, Refusal.class);
    if (ours.isPresent()) {
      return String.valueOf(ours.get().getMessage());
    }
    if (isKafkaTimeout(failure)) {
      return KAFKA_TIMEOUT;
    }
    String otherwise =
        find(failure, IOException.class).isPresent()
            ? "A file could not be read or written." + CHECK_STORAGE
            : "Lethe met a fault that it does not expect, whose text is withheld because it can"
                + " quote data. If it recurs, report it with this line.";
    return meaning(failure).orElse(otherwise) + " (" + trace(failure) + ")";
  }

  /** The same in brief, to follow a message that already gives the way out. */
  static String asCause(Throwable failure) {
    return find(failure, Refusal.class).isPresent() || isKafkaTimeout(failure)
        ? describe(failure)
        : meaning(failure).map(meant -> meant + " ").orElse("") + trace(failure);
  }

  private static Optional<String> meaning(Throwable failure) {
    return causes(failure).map(Faults::meaningOfClass).filter(Objects::nonNull).findFirst();
  }

  /** What the failures that users meet mean. */
  private static @Nullable String meaningOfClass(Throwable failure) {
    return switch (failure.getClass().getSimpleName()) {
      case "TopicAuthorizationException" ->
          "Kafka's access rules deny this login a topic." + SEE_ACLS;
      case "GroupAuthorizationException" ->
          "Kafka's access rules deny this login a consumer group." + SEE_ACLS;
      case "TransactionalIdAuthorizationException" ->
          "Kafka's access rules deny this login a transactional id." + SEE_ACLS;
      case "SaslAuthenticationException" ->
          "Kafka does not accept the login. Check the 'kafka' settings.";
      case "SslAuthenticationException" ->
          "TLS with Kafka failed. Check the certificates in the 'kafka' settings.";
      case "RecordTooLargeException" ->
          "A record is larger than its topic takes. Raise the topic's max.message.bytes.";
      case "InvalidReplicationFactorException" ->
          "Kafka has too few brokers for topics.replication. Lower it.";
      case "OffsetOutOfRangeException" ->
          "A topic no longer has the offset that was to be read. 'lethe doctor' names it.";
      case "NoOffsetForPartitionException" ->
          "A partition has no position yet. It gets one at the next try.";
      case "ProducerFencedException" -> "Another process has taken over this work.";
      case "CommitConflict" ->
          "Another writer kept committing to the table first. Try again, or pause that writer.";
      case "AccessDeniedException" -> "Access to a file was denied." + CHECK_STORAGE;
      case "NoSuchFileException" -> "A file is missing." + CHECK_STORAGE;
      case "FileNotFoundException" -> "A file is missing or cannot be opened." + CHECK_STORAGE;
      case "NotDirectoryException" ->
          "A file stands where a folder should. Check the paths in the settings.";
      case "OutOfMemoryError" ->
          "Java ran out of memory. Give it more, as in LETHE_JAVA_OPTS=-Xmx4g.";
      default -> null;
    };
  }

  private static String trace(Throwable failure) {
    return classes(failure) + systemReason(failure) + ourFrame(failure);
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
        .map(cause -> cause.getClass().getName())
        .anyMatch("org.apache.kafka.common.errors.TimeoutException"::equals);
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
