package dev.lethe.keeper;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.rewrite.KeyedRows;
import dev.lethe.sink.StreamedTable;
import dev.lethe.subject.StandIns;
import dev.lethe.table.Schema;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a mirror that its source's newest snapshot did not have. */
final class UnconfirmedRows {
  private UnconfirmedRows() {}

  /** Their numbers in each file. There are none until the snapshot has finished. */
  static Map<TableScan.DataFile, BitSet> find(
      StreamedTable table, Snapshot on, Snapshots snapshots) {
    Map<TableScan.DataFile, BitSet> found = new LinkedHashMap<>();
    Snapshots.Newest newest = snapshots.newest();
    if (newest == null || !newest.finished()) {
      return found;
    }
    List<String> key = table.key().names().stream().map(KeyedRows::fold).toList();
    TableScan scan =
        new TableScan(
            on,
            Stream.concat(key.stream(), Stream.of(ChangeColumns.POSITION, Schema.INGESTED_AT))
                .toList());
    for (TableScan.DataFile file : TableScan.files(on)) {
      scan.readNumbered(
          file,
          (row, number) -> {
            if (snapshots.lacks(ChangeStamp.of(row), row.get(Schema.INGESTED_AT))
                && key.stream().map(row::get).allMatch(UnconfirmedRows::isTheSources)) {
              found.computeIfAbsent(file, same -> new BitSet()).set(number);
            }
          });
    }
    return found;
  }

  /** No snapshot can confirm a row whose key has been erased. */
  private static boolean isTheSources(@Nullable Object key) {
    return key != null && !StandIns.isErased(key);
  }

  static long count(Map<TableScan.DataFile, BitSet> rows) {
    return rows.values().stream().mapToLong(BitSet::cardinality).sum();
  }

  static String note(StreamedTable table, long rows) {
    return "The source's newest snapshot did not confirm "
        + Words.count(rows, "row")
        + " of "
        + table.name()
        + ". If it was of the whole table, remove them with 'lethe table prune "
        + table.name()
        + "'. Otherwise take one that is.";
  }
}
