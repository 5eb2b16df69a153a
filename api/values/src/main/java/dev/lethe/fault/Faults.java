package dev.lethe.fault;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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

  private static final String KAFKA_TIMEOUT = "Kafka did not answer in time. Check the broker.";
  private static final String CHECK_STORAGE = " Check the storage and its permissions.";

  /** What the failures that users meet mean, by the name of their class. */
  private static final Map<String, String> MEANINGS =
      Map.ofEntries(
          Map.entry(
              "TopicAuthorizationException",
              "Kafka's access rules deny this login a topic. See the ACLs in docs/deployment.md."),
          Map.entry(
              "GroupAuthorizationException",
              "Kafka's access rules deny this login a consumer group. See the ACLs in"
                  + " docs/deployment.md."),
          Map.entry(
              "TransactionalIdAuthorizationException",
              "Kafka's access rules deny this login a transactional id. See the ACLs in"
                  + " docs/deployment.md."),
          Map.entry(
              "SaslAuthenticationException",
              "Kafka does not accept the login. Check the 'kafka' settings."),
          Map.entry(
              "SslAuthenticationException",
              "TLS with Kafka failed. Check the certificates in the 'kafka' settings."),
          Map.entry(
              "RecordTooLargeException",
              "A record is larger than its topic takes. Raise the topic's max.message.bytes."),
          Map.entry(
              "InvalidReplicationFactorException",
              "Kafka has too few brokers for topics.replication. Lower it."),
          Map.entry(
              "OffsetOutOfRangeException",
              "A topic no longer has the offset that was to be read. 'lethe doctor' names it."),
          Map.entry(
              "NoOffsetForPartitionException",
              "A partition has no position yet. It gets one at the next try."),
          Map.entry("ProducerFencedException", "Another process has taken over this work."),
          Map.entry(
              "CommitConflict",
              "Another writer kept committing to the table first. Try again, or pause that"
                  + " writer."),
          Map.entry("AccessDeniedException", "Access to a file was denied." + CHECK_STORAGE),
          Map.entry("NoSuchFileException", "A file is missing." + CHECK_STORAGE),
          Map.entry(
              "FileNotFoundException", "A file is missing or cannot be opened." + CHECK_STORAGE),
          Map.entry(
              "NotDirectoryException",
              "A file stands where a folder should. Check the paths in the settings."),
          Map.entry(
              "OutOfMemoryError",
              "Java ran out of memory. Give it more, as in LETHE_JAVA_OPTS=-Xmx4g."));

  private Faults() {}

  /** Our own message if the failure has one; otherwise what its class means, and the way out. */
  public static String describe(Throwable failure) {
    return find(failure, Refusal.class)
        .map(refusal -> String.valueOf(refusal.getMessage()))
        .orElseGet(
            () ->
                isKafkaTimeout(failure)
                    ? KAFKA_TIMEOUT
                    : meaning(failure)
                            .orElseGet(
                                () ->
                                    find(failure, IOException.class).isPresent()
                                        ? "A file could not be read or written." + CHECK_STORAGE
                                        : "Lethe met a fault that it does not expect, whose text is"
                                            + " withheld because it can quote data. If it recurs,"
                                            + " report it with this line.")
                        + " ("
                        + trace(failure)
                        + ")");
  }

  /** The same in brief, to follow a message that already gives the way out. */
  static String asCause(Throwable failure) {
    return find(failure, Refusal.class).isPresent() || isKafkaTimeout(failure)
        ? describe(failure)
        : meaning(failure).map(meant -> meant + " ").orElse("") + trace(failure);
  }

  private static Optional<String> meaning(Throwable failure) {
    return causes(failure)
        .flatMap(cause -> Stream.ofNullable(MEANINGS.get(cause.getClass().getSimpleName())))
        .findFirst();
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
