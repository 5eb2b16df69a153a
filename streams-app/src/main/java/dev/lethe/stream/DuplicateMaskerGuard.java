package dev.lethe.stream;

import static java.util.stream.Collectors.toSet;

import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.Groups;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.sink.StreamedTable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.LoggerFactory;

/**
 * Keeps two Streams applications from masking one table, which would double its records. That can
 * happen while instances with different lists of tables run. Each application joins its own group
 * first and looks for the other afterwards, so at least one of them sees the other, and leaves.
 */
final class DuplicateMaskerGuard {
  private static final Duration LOOK_EVERY = Duration.ofMillis(250);

  /** Longer than a group waits for a member that has died. */
  private static final Duration REBALANCE = Duration.ofSeconds(15);

  private final Groups groups;
  private final String sharedPrefix;
  private final String application;
  private final Set<String> rawTopics;
  private volatile boolean met;

  DuplicateMaskerGuard(TopicAdmin topics, String application, List<StreamedTable> tables) {
    this.groups = topics.groups();
    this.sharedPrefix = topics.names().shared("mask");
    this.application = application;
    this.rawTopics = tables.stream().map(StreamedTable::rawTopic).collect(toSet());
  }

  /**
   * Before joining. False if it was stopped. {@code standingBy} is told that the wait may be long.
   */
  boolean awaitNone(StopSignal stop, Runnable standingBy) {
    // Two that have met, and both left, must not come back together.
    stop.pause(Duration.ofMillis(met ? ThreadLocalRandom.current().nextInt(2000) : 0));
    met = false;
    Optional<String> rival = find(stop);
    if (rival.isPresent()) {
      LoggerFactory.getLogger(DuplicateMaskerGuard.class)
          .warn("{} stands by: {}", application, describe(rival.get()));
    }
    while (rival.isPresent() && stop.pause(Duration.ofSeconds(1))) {
      standingBy.run();
      rival = find(stop);
    }
    return !stop.isStopped();
  }

  /** After each assignment, and before any of its records. */
  void requireNone() {
    find(new StopSignal())
        .ifPresent(
            rival -> {
              met = true;
              throw new Refusal(describe(rival));
            });
  }

  private Optional<String> find(StopSignal stop) {
    long deadline = System.nanoTime() + REBALANCE.toNanos();
    while (true) {
      List<Groups.Running> others =
          groups.running(sharedPrefix).stream()
              .filter(group -> !group.name().equals(application) && group.mayRead(rawTopics))
              .toList();
      if (others.stream().allMatch(group -> group.topics().isPresent())
          || System.nanoTime() > deadline
          || !stop.pause(LOOK_EVERY)) {
        return others.stream().map(Groups.Running::name).findFirst();
      }
    }
  }

  private static String describe(String rival) {
    return "The group "
        + rival
        + " reads one of the same raw topics, for a stream with other tables in its settings. Stop"
        + " that stream, and this one takes over. To run both for good, set scale.share_from_tables"
        + " to 9999 in both.";
  }
}
