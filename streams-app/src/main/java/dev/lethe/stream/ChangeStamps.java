package dev.lethe.stream;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.change.ChangeStamp.Tag;
import dev.lethe.change.KeySpelling;
import dev.lethe.change.SourcePosition;
import dev.lethe.digest.Hmac;
import dev.lethe.record.Values;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.debezium.DebeziumRecord;
import dev.lethe.stream.debezium.SourceChange;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives each change what the keeper needs to place it. A history gets the position alone. */
final class ChangeStamps {
  private final StreamedTable table;
  private final KeySpelling spelling;
  private final Hmac key;
  private final String topic;

  ChangeStamps(StreamedTable table) {
    this.table = table;
    this.spelling = new KeySpelling(table.contract());
    this.key = table.deployment().keys().token();
    this.topic = table.rawTopic();
  }

  ChangeStamp ofKey(Map<String, @Nullable Object> clear) {
    return ChangeStamp.NONE.with(Tag.SPELLING, spelling.of(clear::get, key));
  }

  ChangeStamp of(DebeziumRecord record, SourceChange change, int epoch) {
    SourcePosition position = change.position();
    ChangeStamp stamp = ChangeStamp.NONE.at(position);
    if (!table.isKeyed()) {
      return stamp;
    }
    stamp = stamp.with(Tag.ORIGIN, origin(record));
    if (position == null) {
      // The connector drops a row of an incremental snapshot that a change has overtaken.
      return record.isIncremental() ? stamp : stamp.with(Tag.UNORDERED, epoch);
    }
    if (record.source("ts_ms") instanceof Long time && time > 0) {
      stamp = stamp.with(Tag.TIME, time);
    }
    return switch (position.kind()) {
      case SNAPSHOT ->
          // With no such field, the row may be an incremental snapshot's.
          record.isIncremental() || record.source("snapshot") == null
              ? stamp
              : stamp.with(
                  Tag.SNAPSHOT_END,
                  String.valueOf(record.source("snapshot")).startsWith("last") ? 1 : 0);
      // MySQL and MariaDB check a key for each row, so two rows never share one.
      case BINLOG -> stamp;
      case COMMITTED, UNPLACED, LATE -> inTransaction(stamp, record, change, position);
    };
  }

  private ChangeStamp inTransaction(
      ChangeStamp stamp, DebeziumRecord record, SourceChange change, SourcePosition position) {
    Object id =
        requireNonNullElse(
            record.source("txId"),
            position.kind() == SourcePosition.Kind.COMMITTED ? position.commit() : "");
    String transaction = Integer.toHexString(id.toString().hashCode());
    boolean deletes = change.operation().equals(ChangeColumns.DELETE);
    Optional<DebeziumRecord> before =
        record.isFlattened() && !deletes ? Optional.empty() : record.before();
    boolean isNamedLater =
        change.operation().equals(ChangeColumns.CREATE) || (!deletes && before.isPresent());
    return stamp
        .with(Tag.TRANSACTION, transaction)
        .with(Tag.BEFORE, digest(before, transaction))
        .with(Tag.AFTER, isNamedLater ? digest(record.after(), transaction) : null);
  }

  /** Too short to tell anything but which of a transaction's few rows with one key is meant. */
  private @Nullable String digest(Optional<DebeziumRecord> row, String transaction) {
    if (row.isEmpty()) {
      return null;
    }
    StringBuilder text = new StringBuilder("\0row\0").append(transaction);
    table.contract().fields().stream()
        .map(field -> Optional.ofNullable(row.get().get(field.name())))
        .forEach(value -> text.append('\0').append(value.map(Values::text).orElse("\1")));
    return key.hex(text.toString()).substring(0, 6);
  }

  private @Nullable String origin(DebeziumRecord record) {
    if (!(record.source("table") instanceof String name)) {
      return null;
    }
    Object database = record.source("db");
    Object schema = record.source("schema");
    Object folder = schema == null ? database : schema;
    String qualified = (folder == null ? "" : "." + folder) + "." + name;
    return topic.endsWith(qualified)
        ? ChangeStamp.OWN_TABLE
        : key.hex("\0origin\0" + database + qualified).substring(0, 12);
  }
}
