package dev.lethe.doctor;

import dev.lethe.change.ChangeColumns;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Refusal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.keeper.MirrorStop;
import dev.lethe.keeper.Prune;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.Rejections;
import dev.lethe.stream.StreamProgress;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** Finds the known ways in which a mirror differs from its source. */
public final class MirrorCheck {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private MirrorCheck() {}

  /** Passes any table that is no mirror. */
  static void requireEqual(StreamedTable table, TopicAdmin topics, TopicReader reader) {
    Optional<Snapshot> snapshot =
        table.isKeyed() && table.isChangeData()
            ? table.definition().table().latest()
            : Optional.empty();
    if (snapshot.isEmpty()
        || !snapshot.get().getSchema().fieldNames().contains(ChangeColumns.MISSING)) {
      return;
    }
    new MirrorStop(table, snapshot.get()).requireNone();
    List<String> problems = new ArrayList<>();
    try (Prune prune = new Prune(table, Clock.systemUTC())) {
      rejections(table, topics, reader).or(prune::advice).ifPresent(problems::add);
    }
    long incomplete = incompleteRows(snapshot.get());
    if (incomplete > 0) {
      problems.add(
          "The source has not sent the large values of "
              + Words.count(incomplete, "row")
              + "; _lethe_missing names the columns. Set REPLICA IDENTITY FULL on the source table,"
              + " and have the connector take a new snapshot.");
    }
    Doctor.refuse(problems);
  }

  /** Until then, a row may be unconfirmed only because its record has not landed. */
  public static void requireAllLanded(StreamedTable table) {
    new MirrorStop(table, table.definition().table().require()).requireNone();
    if (!StreamProgress.await(table.deployment(), table.name(), PATIENCE)) {
      throw new Refusal(
          "Records of "
              + table.name()
              + " have yet to land. Let 'lethe stream' and 'lethe keeper' catch up, and run this"
              + " again.");
    }
    try (TopicAdmin topics = new TopicAdmin(table.deployment().settings());
        TopicReader reader = new TopicReader(table.deployment().settings())) {
      Optional<String> rejections = rejections(table, topics, reader);
      if (rejections.isPresent()) {
        throw new Refusal(rejections.get());
      }
    }
  }

  /** Only those of the current epoch count, since its snapshot has replaced the others' rows. */
  private static Optional<String> rejections(
      StreamedTable table, TopicAdmin topics, TopicReader reader) {
    LongAdder open = new LongAdder();
    new Rejections(table.deployment(), table.name(), topics, reader)
        .forEachOpen(
            rejected -> {
              if (rejected.epoch() == null || rejected.epoch() >= table.source().epoch()) {
                open.increment();
              }
            });
    return open.sum() == 0
        ? Optional.empty()
        : Optional.of(
            "The mirror lacks "
                + Words.count(open.sum(), "rejected change")
                + ". See 'lethe rejected "
                + table.name()
                + "', mend the cause and run 'lethe redrive "
                + table.name()
                + "'. If that cannot be done, raise the stream's epoch and take a new snapshot.");
  }

  private static long incompleteRows(Snapshot snapshot) {
    LongAdder rows = new LongAdder();
    TableScan scan = new TableScan(snapshot, List.of(ChangeColumns.MISSING));
    for (TableScan.DataFile file : TableScan.files(snapshot)) {
      scan.read(file, row -> rows.add(row.get(ChangeColumns.MISSING) == null ? 0 : 1));
    }
    return rows.sum();
  }
}
