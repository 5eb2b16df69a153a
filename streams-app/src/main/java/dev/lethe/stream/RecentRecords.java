package dev.lethe.stream;

import dev.lethe.sink.Counts;
import dev.lethe.sink.StreamedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Tells from a table's counters whether most of its newest hundred or so records were rejected. */
final class RecentRecords {
  private static final int ENOUGH = 100;

  private final StreamedTable table;
  private final List<Counts> seen = new ArrayList<>(List.of(Counts.NONE));

  RecentRecords(StreamedTable table) {
    this.table = table;
  }

  /** Call it often: only what came between two calls can be told apart. */
  synchronized Optional<String> alarm() {
    Counts now = table.counts();
    if (total(now) > total(seen.get(seen.size() - 1))) {
      seen.add(now);
    }
    while (seen.size() > 1 && total(now) - total(seen.get(1)) >= ENOUGH) {
      seen.remove(0);
    }
    long rejected = now.rejected() - seen.get(0).rejected();
    long all = total(now) - total(seen.get(0));
    return Rejections.areMost(rejected, all)
        ? Optional.of(Rejections.alarm(table.name(), rejected, all))
        : Optional.empty();
  }

  private static long total(Counts counts) {
    return counts.masked() + counts.rejected();
  }
}
