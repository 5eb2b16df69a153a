package dev.lethe.delta.rewrite;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Longs;
import dev.lethe.contract.FieldPath;
import dev.lethe.delta.Append;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FlatFile;
import dev.lethe.delta.FlatRows;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableFaults;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.settings.Place;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commits an upsert with no Spark. A file that loses rows is written again without them. The new
 * rows go together with what is left of the small files, so busy keys gather in few files.
 */
public final class DirectUpsert {
  private static final long LEAST_FILE_BYTES = 4 << 20;
  private static final long MOST_FILE_BYTES = 64 << 20;

  /** Files grow with the table, so that its log stays short. */
  private static final int FILES_PER_TABLE = 256;

  private static final int MOST_SMALL_FILES = 8;
  private static final int USUAL_ROW_BYTES = 200;

  private final LakeTable table;
  private final Snapshot on;
  private final KeyedRows keys;
  private final List<String> statistics;
  private final List<StructField> columns;
  private final boolean flat;
  private final long fileBytes;
  private final Append append;
  private final List<Runnable> writes = new ArrayList<>();
  private final Queue<ObjectNode> actions = new ConcurrentLinkedQueue<>();
  private final Queue<Place> copies = new ConcurrentLinkedQueue<>();

  /** For one commit. */
  public DirectUpsert(TableDefinition definition, Snapshot on, KeyedRows keys) {
    this.table = definition.table();
    this.on = on;
    this.keys = keys;
    this.statistics = definition.statistics(on.getPartitionColumnNames());
    this.columns =
        on.getSchema().fields().stream()
            .filter(column -> !on.getPartitionColumnNames().contains(column.getName()))
            .toList();
    this.flat = FlatRows.suit(on, columns);
    long tableBytes = TableScan.files(on).stream().mapToLong(TableScan.DataFile::bytes).sum();
    this.fileBytes =
        Longs.constrainToRange(tableBytes / FILES_PER_TABLE, LEAST_FILE_BYTES, MOST_FILE_BYTES);
    this.append = new Append(table, on, List.of(), statistics);
  }

  /** Another program's files may have columns and encodings that only an engine can carry over. */
  public static boolean suits(Snapshot snapshot) {
    return LakeTable.hasBaseProtocol(snapshot)
        && WriterFeatures.allowRewrite(snapshot, List.of())
        && !WriterFeatures.isOn(snapshot, "delta.appendOnly")
        && TableMarks.of(DeltaSnapshot.of(snapshot))
            .filter(
                marks ->
                    snapshot.getSchema().fields().stream()
                        .allMatch(column -> isOurs(column, marks)))
            .isPresent();
  }

  private static boolean isOurs(StructField column, TableMarks marks) {
    String name = column.getName();
    return column.isNullable()
        && (name.startsWith("_lethe_") || marks.columns().containsKey(FieldPath.join("", name)));
  }

  /**
   * Throws {@link CommitConflict} if the table has moved on, and {@link NeedsSpark} before it
   * commits.
   */
  public void commit(RowEdits edits, Map<String, Long> progress, String label) {
    ObjectNode info = LogWriter.info(on, "MERGE", label);
    ObjectNode metrics = info.withObject("/commitInfo/operationMetrics");
    edits.metrics().forEach((name, count) -> metrics.put(name, count.toString()));
    boolean mayHaveLanded = false;
    try {
      plan(edits);
      RewriteCommit.sideBySide(writes, Runnable::run);
      mayHaveLanded = true;
      append.commit(progress, Stream.concat(Stream.of(info), actions.stream()).toList());
    } catch (RuntimeException failure) {
      if (!mayHaveLanded || failure instanceof CommitConflict) {
        append.discard();
        table.discard(copies);
      }
      throw failure;
    }
  }

  private void plan(RowEdits edits) {
    Map<Map<String, @Nullable Object>, List<Map<String, @Nullable Object>>> added =
        edits.added().stream().collect(groupingBy(this::partitionOf));
    Map<Map<String, @Nullable Object>, List<TableScan.DataFile>> files =
        TableScan.files(on).stream().collect(groupingBy(append::partitionOf));
    Set<Map<String, @Nullable Object>> partitions = new HashSet<>(added.keySet());
    edits.dropped().keySet().forEach(file -> partitions.add(append.partitionOf(file)));
    partitions.forEach(
        partition ->
            plan(
                partition,
                files.getOrDefault(partition, List.of()),
                edits.dropped(),
                added.getOrDefault(partition, List.of())));
  }

  private void plan(
      Map<String, @Nullable Object> partition,
      List<TableScan.DataFile> files,
      Map<TableScan.DataFile, BitSet> dropped,
      List<Map<String, @Nullable Object>> added) {
    // Rows that are not flat are pooled as objects, which take many times the room.
    long small = flat ? fileBytes / 2 : LEAST_FILE_BYTES / 16;
    boolean tidies = files.stream().filter(file -> file.bytes() < small).count() > MOST_SMALL_FILES;
    List<FileSlice> pool = new ArrayList<>();
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    long tidied = 0;
    for (TableScan.DataFile file : files) {
      boolean touched = dropped.containsKey(file);
      if (touched || (tidies && file.bytes() < small && tidied < MOST_SMALL_FILES * small)) {
        tidied += touched ? 0 : file.bytes();
        actions.add(LogWriter.removal(file.action()));
        keep(partition, file, dropped.getOrDefault(file, new BitSet()), small, pool, rows);
      }
    }
    rows.addAll(added);
    if (flat) {
      fill(partition, pool, rows);
    } else if (!rows.isEmpty()) {
      writes.add(() -> append.add(rows));
    }
  }

  private void keep(
      Map<String, @Nullable Object> partition,
      TableScan.DataFile file,
      BitSet dropped,
      long small,
      List<FileSlice> pool,
      List<Map<String, @Nullable Object>> rows) {
    FileSlice kept;
    boolean copiesFlat;
    try (FlatFile old = FlatFile.open(on, file)) {
      if (old.hasOldCalendar()) {
        throw new NeedsSpark();
      }
      BitSet staying = new BitSet();
      staying.set(0, old.rows());
      staying.andNot(dropped);
      kept =
          new FileSlice(
              file, staying, file.bytes() * staying.cardinality() / Math.max(1, old.rows()));
      copiesFlat = flat && old.reads(columns.stream().map(StructField::getName).toList());
    }
    if (kept.rows().isEmpty()) {
      return;
    }
    if (copiesFlat && kept.bytes() < small) {
      pool.add(kept);
    } else if (copiesFlat) {
      kept.split(fileBytes).forEach(slice -> writeFlat(partition, List.of(slice), List.of()));
    } else if (kept.bytes() < small) {
      KeyedRows.read(on, file, kept.rows(), on.getSchema().fieldNames())
          .forEach(found -> rows.add(found.values()));
    } else {
      kept.split(fileBytes).forEach(slice -> writes.add(() -> copy(slice)));
    }
  }

  private void fill(
      Map<String, @Nullable Object> partition,
      List<FileSlice> pool,
      List<Map<String, @Nullable Object>> rows) {
    List<FileSlice> slices = new ArrayList<>();
    long bytes = 0;
    for (FileSlice slice : pool) {
      slices.add(slice);
      bytes += slice.bytes();
      if (bytes >= fileBytes) {
        writeFlat(partition, slices, List.of());
        slices = new ArrayList<>();
        bytes = 0;
      }
    }
    int rowsPerFile = (int) (fileBytes / USUAL_ROW_BYTES);
    for (int first = 0; first < rows.size() || !slices.isEmpty(); first += rowsPerFile) {
      writeFlat(partition, slices, rows.subList(first, Math.min(rows.size(), first + rowsPerFile)));
      slices = List.of();
    }
  }

  private void writeFlat(
      Map<String, @Nullable Object> partition,
      List<FileSlice> slices,
      List<Map<String, @Nullable Object>> rows) {
    writes.add(
        () -> {
          try (FlatRows out = new FlatRows(table, columns, statistics)) {
            for (FileSlice slice : slices) {
              try (FlatFile old = FlatFile.open(on, slice.file())) {
                out.copy(old, slice.rows());
              }
            }
            for (Map<String, @Nullable Object> row : rows) {
              for (int column = 0; column < columns.size(); column++) {
                out.value(column, row.get(columns.get(column).getName()));
              }
              out.endRow();
            }
            append.addFile(
                partition,
                file -> {
                  out.writeTo(file);
                  keys.written(file, slices, rows);
                });
          }
        });
  }

  /** For a file of any shape, column by column. */
  private void copy(FileSlice slice) {
    ObjectNode old = slice.file().action();
    String path = FileErasure.newPath(old.get("path").asText());
    Place copy = table.folder().resolve(URI.create(path));
    copies.add(copy);
    try (FileRewrite rewrite = new FileRewrite(on, slice.file().path(), Map.of())) {
      FileStatistics measured = new FileStatistics(old, rewrite.write(copy, slice.rows()));
      rewrite.leaves().stream()
          .filter(leaf -> statistics.contains(leaf.top().getName()))
          .forEach(measured::keep);
      actions.add(LogWriter.addition(path, copy, old.get("partitionValues"), measured.json()));
      keys.written(copy, List.of(slice), List.of());
    } catch (IOException failure) {
      throw TableFaults.ofFile(table.folder(), slice.file().path(), failure);
    }
  }

  private Map<String, @Nullable Object> partitionOf(Map<String, @Nullable Object> row) {
    Map<String, @Nullable Object> partition = new HashMap<>();
    // Delta reads an empty partition value as null.
    on.getPartitionColumnNames()
        .forEach(name -> partition.put(name, "".equals(row.get(name)) ? null : row.get(name)));
    return partition;
  }
}
