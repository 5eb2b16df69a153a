package dev.lethe.stream;

import static java.util.stream.Collectors.joining;

import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.debezium.DebeziumRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.TopicConfig;

/** What the newest records of a change data topic show that its contract does not allow for. */
public final class SourceColumns {
  private static final int RECENT = 20;
  private static final int MOST_NAMED = 50;

  /** A producer other than Debezium could put anything in a name's place. */
  private static final Pattern COLUMN = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$ ]{0,127}");

  private final RecordDecoder decoder;
  private final Set<String> columns = new TreeSet<>();
  private final Set<String> keyColumns = new TreeSet<>();
  private boolean timeless;

  private SourceColumns(RecordDecoder decoder) {
    this.decoder = decoder;
  }

  public static Optional<String> remarks(
      StreamedTable table, TopicAdmin topics, TopicReader reader) {
    String topic = table.rawTopic();
    if (!table.isChangeData() || !topics.exists(topic)) {
      return Optional.empty();
    }
    SourceColumns seen =
        new SourceColumns(
            new RecordDecoder(new RestSchemaRegistry(table.settings().registry()), topic));
    RawRecord.readNewest(
        reader, topics.startOffsets(topic), topics.endOffsets(topic), RECENT, seen::look);
    table.contract().fields().forEach(field -> seen.columns.remove(field.name()));
    List<String> remarks = new ArrayList<>();
    if (!seen.columns.isEmpty()) {
      remarks.add(
          "The source has columns that the contract lacks, and they do not land: "
              + seen.columns.stream().limit(MOST_NAMED).collect(joining(", "))
              + ". Declare those that you want.");
    }
    table.key().names().forEach(seen.keyColumns::remove);
    if (!seen.keyColumns.isEmpty() && table.isKeyed()) {
      remarks.add(
          "The source's key also has "
              + seen.keyColumns.stream().limit(MOST_NAMED).collect(joining(", "))
              + ", so rows that differ only there replace each other. Unless the contract's"
              + " primary_key is unique at the source, mirror into a new table with the source's.");
    }
    if (seen.timeless && table.isKeyed()) {
      remarks.add(
          "Its flattened records lack the source's time, so a log that starts anew would pass for a"
              + " replay. Add source.ts_ms to add.fields on ExtractNewRecordState; see"
              + " docs/change-data.md.");
    }
    String cleanup = topics.config(topic).getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "");
    if (cleanup.contains("compact")) {
      remarks.add(
          "Its topic is compacted, which can remove a deletion or a large value before Lethe has"
              + " read it. Set min.compaction.lag.ms above the longest time that 'lethe stream' may"
              + " be down.");
    }
    return remarks.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", remarks));
  }

  private void look(RawRecord raw) {
    try {
      if (raw.value() != null) {
        DebeziumRecord.of(decoder.decode(raw.value(), raw.valueSchema()))
            .ifPresent(this::lookAtValue);
      }
      if (raw.key() != null) {
        DebeziumRecord.of(decoder.readKey(raw.key(), raw.keySchema()))
            .ifPresent(key -> keyColumns.addAll(columnsOf(key)));
      }
    } catch (Rejection unreadable) {
      // 'lethe rejected' reports those.
    }
  }

  private void lookAtValue(DebeziumRecord change) {
    columns.addAll(columnsOf(change));
    timeless |= change.isFlattened() && change.source("ts_ms") == null;
  }

  private static List<String> columnsOf(DebeziumRecord record) {
    return record.columns().stream().filter(COLUMN.asMatchPredicate()).toList();
  }
}
