package dev.lethe.delta;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.json.Json;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.settings.Place;
import dev.lethe.store.RowLog;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.jspecify.annotations.Nullable;

/** A log of rows as a Delta table. Following its end costs the same however long it is. */
final class DeltaRowLog implements RowLog {
  private static final String SEQUENCE = "sequence";
  private static final StructType SCHEMA =
      new StructType()
          .add(SEQUENCE, LongType.LONG)
          .add("entry", StringType.STRING)
          .add("hash", StringType.STRING)
          .add("signature", StringType.STRING);
  private static final int CHECKPOINT_EVERY = 50;
  private static final int ROWS_AT_ONCE = 20_000;

  private final LakeTable table;

  DeltaRowLog(Place folder) {
    this.table = new LakeTable(folder);
  }

  @Override
  public void create() {
    table.create(
        SCHEMA,
        List.of(),
        Map.of(
            "delta.appendOnly",
            "true",
            "delta.checkpointInterval",
            String.valueOf(CHECKPOINT_EVERY)));
  }

  @Override
  public Tail after(long version, long sequence) {
    if (version >= 0 && table.store().has(table.commitFile(version))) {
      List<Row> rows = new ArrayList<>();
      for (long next = version + 1; ; next++) {
        Optional<List<JsonNode>> actions = table.actions(next);
        if (actions.isEmpty()) {
          return new Tail(rows, next - 1);
        }
        Optional<List<Row>> added = addedBy(actions.get());
        if (added.isEmpty()) {
          break;
        }
        rows.addAll(added.get());
      }
    }
    return table
        .latest()
        .map(
            snapshot ->
                new Tail(
                    rows(snapshot, TableScan.filesAbove(snapshot, SEQUENCE, sequence)),
                    snapshot.getVersion()))
        .orElse(new Tail(List.of(), -1));
  }

  @Override
  public boolean endsWith(long version, String hash) {
    return table
        .actions(version)
        .flatMap(this::addedBy)
        .filter(rows -> !rows.isEmpty() && rows.get(rows.size() - 1).hash().equals(hash))
        .isPresent();
  }

  /**
   * Empty unless the commit is a plain append whose files are still there. Kernel reads any other.
   */
  private Optional<List<Row>> addedBy(List<JsonNode> actions) {

    if (!LogWriter.isAppend(actions)) {
      return Optional.empty();
    }
    List<Row> rows = new ArrayList<>();
    try {
      for (Place file : new TableLog(table).filesAddedBy(actions)) {
        try (ParquetFileReader reader = ParquetFiles.open(file)) {
          ParquetFiles.forEachRow(reader, row -> rows.add(stored(row)));
        }
      }
    } catch (IOException | RuntimeException unreadable) {
      return Optional.empty();
    }
    rows.sort(Comparator.comparingLong(Row::sequence));
    return Optional.of(rows);
  }

  @Override
  public boolean append(long version, List<Row> entries) {
    Place file = table.folder().resolve(UUID.randomUUID() + "-000.parquet");
    try (FlatRows rows = new FlatRows(table, SCHEMA.fields(), List.of(SEQUENCE))) {
      for (Row entry : entries) {
        rows.value(0, entry.sequence());
        rows.value(1, entry.entry());
        rows.value(2, entry.hash());
        rows.value(3, entry.signature());
        rows.endRow();
      }
      rows.writeTo(file);
    }
    long first = entries.get(0).sequence();
    String statistics =
        Json.write(
            Map.of(
                "numRecords",
                entries.size(),
                "minValues",
                Map.of(SEQUENCE, first),
                "maxValues",
                Map.of(SEQUENCE, first + entries.size() - 1),
                "nullCount",
                Map.of(SEQUENCE, 0)));
    try {
      new LogWriter(table)
          .publishAt(
              version,
              List.of(
                  LogWriter.info(version - 1, "WRITE", "lethe ledger"),
                  LogWriter.addition(file.name(), file, Json.object(), statistics)));
    } catch (CommitConflict lost) {
      table.store().destroy(file);
      return false;
    }
    // A checkpoint lists every file, so they get rarer as the log grows.
    if (version % (CHECKPOINT_EVERY * Math.max(1, Long.highestOneBit(version / 1000))) == 0) {
      LogUpkeep.checkpoint(table, version);
    }
    return true;
  }

  private static List<Row> rows(Snapshot snapshot, List<TableScan.DataFile> files) {
    TableScan scan = new TableScan(snapshot, SCHEMA.fieldNames());
    List<Row> rows = new ArrayList<>();
    files.forEach(file -> scan.read(file, row -> rows.add(stored(row))));
    rows.sort(Comparator.comparingLong(Row::sequence));
    return rows;
  }

  private static Row stored(Group row) {
    return new Row(
        row.getLong(SEQUENCE, 0),
        row.getString("entry", 0),
        row.getString("hash", 0),
        row.getString("signature", 0));
  }

  private static Row stored(Map<String, @Nullable Object> row) {
    return new Row(
        row.get(SEQUENCE) instanceof Long number ? number : 0,
        String.valueOf(row.get("entry")),
        String.valueOf(row.get("hash")),
        String.valueOf(row.get("signature")));
  }

  @Override
  public void forEach(Consumer<Row> action) {
    table.latest().ifPresent(snapshot -> forEach(snapshot, action));
  }

  private static void forEach(Snapshot snapshot, Consumer<Row> action) {
    // After another program's compaction, the files' ranges may overlap.
    PriorityQueue<Row> early = new PriorityQueue<>(Comparator.comparingLong(Row::sequence));
    List<TableScan.DataFile> left = TableScan.files(snapshot);
    long next = 1;
    for (long bound = ROWS_AT_ONCE; !left.isEmpty(); bound += ROWS_AT_ONCE) {
      Set<Place> above =
          TableScan.filesAbove(snapshot, SEQUENCE, bound).stream()
              .map(TableScan.DataFile::path)
              .collect(toSet());
      Map<Boolean, List<TableScan.DataFile>> later =
          left.stream().collect(groupingBy(file -> above.contains(file.path())));
      early.addAll(rows(snapshot, later.getOrDefault(false, left)));
      left = later.containsKey(false) ? later.getOrDefault(true, List.of()) : List.of();
      while (!early.isEmpty() && (left.isEmpty() || early.element().sequence() <= next)) {
        action.accept(early.remove());
        next++;
      }
    }
  }
}
