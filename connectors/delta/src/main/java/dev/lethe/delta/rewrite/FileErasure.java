package dev.lethe.delta.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.Kernel;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.delta.TableFaults;
import dev.lethe.delta.TableScan;
import dev.lethe.record.Values;
import dev.lethe.settings.Place;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.TableScope;
import dev.lethe.table.FileMask;
import dev.lethe.table.Split;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.net.URI;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out a rewrite on one data file, and gives the log's actions for that. */
final class FileErasure {
  private final Snapshot snapshot;
  private final TableScope scope;
  private final TableScan.DataFile file;

  private final BitSet deleted = new BitSet();
  private final Map<Integer, List<FieldChange>> changes = new HashMap<>();

  /** Until it is told of some rows, it writes the file again as it is. */
  FileErasure(Snapshot snapshot, TableScope scope, Split file) {
    this.snapshot = snapshot;
    this.scope = scope;
    this.file = TableScan.DataFile.of(file);
  }

  void delete(IntStream rows) {
    rows.forEach(deleted::set);
  }

  void change(IntStream rows, List<FieldChange> ofEach) {
    rows.forEach(row -> changes.put(row, ofEach));
  }

  TableScan.DataFile file() {
    return file;
  }

  boolean hasWork() {
    return !deleted.isEmpty() || !changes.isEmpty();
  }

  /** The names, in lower case, of the top-level columns that change. */
  Stream<String> changedColumns() {
    return changes.values().stream()
        .distinct()
        .flatMap(List::stream)
        .map(change -> change.steps().get(0));
  }

  /** Reads the footer, and writes nothing. */
  boolean isPossible() {
    try (FileRewrite rewrite = open()) {
      partitions(file.action(), 0, new BitSet());
      // A partition column that the file stores too needs the same stand-in in both places. That is
      // made from the old value's text, which for a date is not what the file has.
      return rewrite.leaves().stream()
          .filter(rewrite::changes)
          .map(FileColumns.Leaf::top)
          .noneMatch(
              column ->
                  column.getDataType() instanceof DateType
                      && snapshot.getPartitionColumnNames().contains(column.getName()));
    } catch (NeedsSpark unusual) {
      return false;
    } catch (IOException failure) {
      throw unreadable(failure);
    }
  }

  /**
   * The files that were written for one old file, and the log's actions for that. It never prints.
   */
  record Written(List<Place> files, List<ObjectNode> actions) {

    @Override
    public String toString() {
      return "Written[" + files.size() + "]";
    }
  }

  /** Writes the new files. After a failure it leaves none. */
  Written run() {
    List<Place> files = new ArrayList<>();
    try {
      return new Written(files, write(files::add));
    } catch (RuntimeException failure) {
      new LakeTable(Kernel.folder(snapshot)).discard(files);
      throw failure;
    }
  }

  private List<ObjectNode> write(Consumer<Place> writing) {
    ObjectNode old = file.action();
    List<ObjectNode> actions = new ArrayList<>(List.of(LogWriter.removal(old)));
    try (FileRewrite rewrite = open()) {
      BitSet gone = file.hiddenRows();
      gone.or(deleted);
      for (Map.Entry<JsonNode, BitSet> part : partitions(old, rewrite.rows(), gone).entrySet()) {

        String path =
            newPath(
                part.getKey().equals(old.get("partitionValues")) ? old.get("path").asText() : "");
        Place target = Kernel.folder(snapshot).resolve(URI.create(path));
        writing.accept(target);
        FileStatistics statistics = new FileStatistics(old, rewrite.write(target, part.getValue()));
        rewrite.leaves().stream()
            .filter(leaf -> mayHaveStatistics(leaf, statistics))
            .forEach(statistics::keep);
        actions.add(LogWriter.addition(path, target, part.getKey(), statistics.json()));
      }
    } catch (IOException failure) {
      throw unreadable(failure);
    }
    return actions;
  }

  private FileRewrite open() throws IOException {
    return new FileRewrite(snapshot, file.path(), changes);
  }

  private RuntimeException unreadable(IOException failure) {
    return TableFaults.ofFile(Kernel.folder(snapshot), file.path(), failure);
  }

  /**
   * Another program's choice of statistics stands. Lethe itself never starts any on personal
   * columns.
   */
  private boolean mayHaveStatistics(FileColumns.Leaf leaf, FileStatistics statistics) {
    String name = leaf.top().getName();
    return !snapshot.getPartitionColumnNames().contains(name)
        && ((TableMarks.of(DeltaSnapshot.of(snapshot)).isEmpty() && !statistics.wereUnknown())
            || scope.contract().field(name).filter(scope::isSensitive).isEmpty());
  }

  /** The rows that stay, by their partition. Erasing a partition column moves a row to another. */
  private Map<JsonNode, BitSet> partitions(JsonNode old, int rows, BitSet gone) {
    Map<JsonNode, BitSet> parts = new LinkedHashMap<>();
    BitSet staying = new BitSet();
    staying.set(0, rows);
    staying.andNot(gone);
    parts.put(old.get("partitionValues"), staying);
    Map<List<FieldChange>, JsonNode> moves = new HashMap<>();
    changes.forEach(
        (row, ofRow) -> {
          JsonNode partition =
              moves.computeIfAbsent(ofRow, same -> moved(old.get("partitionValues"), ofRow));
          staying.clear(row);
          parts.computeIfAbsent(partition, same -> new BitSet()).set(row);
        });
    parts.values().removeIf(BitSet::isEmpty);
    return parts;
  }

  private JsonNode moved(JsonNode before, List<FieldChange> ofRow) {
    ObjectNode after = before.deepCopy();
    for (String name : snapshot.getPartitionColumnNames()) {
      StructField column = snapshot.getSchema().get(name);
      String key = ColumnMapping.getPhysicalName(column);
      String old = before.path(key).asText("");
      List<String> steps = List.of(name.toLowerCase(Locale.ROOT));
      FieldChange change =
          ofRow.stream().filter(one -> one.steps().equals(steps)).findFirst().orElse(null);
      if (change != null
          && !old.isEmpty()
          && !(change.sparesStandIns() && StandIns.isErased(old))) {
        after.put(key, partitionText(change, column, old));
      }
    }
    return after;
  }

  private static @Nullable String partitionText(
      FieldChange change, StructField column, String old) {
    if (change.value() == null) {
      return null;
    }
    Object value = change.value().of(column, old.getBytes(UTF_8), FileMask.NO_ROW);
    // The protocol leaves the time zone of a time in a partition to the writer.
    if (value instanceof byte[]
        || (value instanceof LocalDate && !(column.getDataType() instanceof DateType))) {
      throw new NeedsSpark();
    }
    return Values.text(value);
  }

  /**
   * A new path beside an old one. A file outside the table's folder, as a shallow clone has, gets
   * its successor inside.
   */
  static String newPath(String old) {
    boolean isOutside = URI.create(old).isAbsolute() || old.startsWith("/") || old.contains("..");
    return (isOutside ? "" : old.substring(0, old.lastIndexOf('/') + 1))
        + UUID.randomUUID()
        + "-000.parquet";
  }
}
