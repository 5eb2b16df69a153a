package dev.lethe.delta;

import static java.util.stream.Collectors.toSet;

import dev.lethe.table.Batch;
import dev.lethe.table.Column;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.RowBatch;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One read of one data file, by the fastest way that the file and the filter allow. */
final class SplitRead {
  private static final int BATCH_ROWS = 1024;

  private final DeltaSnapshot snapshot;
  private final TableScan.DataFile file;
  private final KeyFilter filter;
  private final Batch.Sink out;
  private final Set<String> keys;
  private final Set<String> names;
  private final List<Column> columns;
  private RowBatch waiting;
  private boolean goesOn = true;

  SplitRead(
      DeltaSnapshot snapshot,
      TableScan.DataFile file,
      Collection<String> wanted,
      KeyFilter filter,
      Batch.Sink out) {
    this.snapshot = snapshot;
    this.file = file;
    this.filter = filter;
    this.out = out;
    this.keys = folded(filter.columns().stream());
    this.names = folded(Stream.concat(wanted.stream(), keys.stream()));
    this.columns =
        snapshot.schema().columns().stream().filter(one -> names.contains(one.folded())).toList();
    this.waiting = new RowBatch(columns);
  }

  long run() {
    if (filter.equals(KeyFilter.ALL_ROWS)) {
      return snapshot.scan(names).readBatches(file, number -> true, out);
    }
    Snapshot kernel = DeltaSnapshot.kernel(snapshot);
    if (filter instanceof KeyFilter.Probing probing && FlatFile.suits(kernel, file)) {
      try (FlatFile flat = FlatFile.open(kernel, file)) {
        Optional<List<KeyFilter.Probe>> probes = probing.probes(flat);
        if (probes.isPresent()) {
          read(flat, suspects(flat, probes.get()));
          return flat.rows();
        }
      }
    }
    return scan(number -> true);
  }

  private BitSet suspects(FlatFile flat, List<KeyFilter.Probe> probes) {
    BitSet suspects = new BitSet();
    List<KeyFilter.Probe> notInPages = new ArrayList<>();
    for (KeyFilter.Probe probe : probes) {
      if (flat.reads(List.of(probe.column()))) {
        flat.select(probe.column(), probe.test(), probe.nullPasses(), suspects);
      } else {
        notInPages.add(probe);
      }
    }
    if (!notInPages.isEmpty()) {
      snapshot
          .scan(notInPages.stream().map(KeyFilter.Probe::column).toList())
          .readNumbered(
              file,
              (row, number) -> {
                for (KeyFilter.Probe probe : notInPages) {
                  if (probe.passes(row.get(probe.column()))) {
                    suspects.set(number);
                  }
                }
              });
    }
    return suspects;
  }

  private void read(FlatFile flat, BitSet suspects) {
    if (suspects.isEmpty()) {
      return;
    }
    if (flat.reads(names)) {
      flat.read(names, suspects, this::offer);
      flush();
    } else {
      scan(suspects::get);
    }
  }

  /** The filter's columns first, and the rest only after a hit. */
  private long scan(IntPredicate suspects) {
    boolean once = keys.isEmpty() || keys.equals(names);
    BitSet kept = new BitSet();
    long rows =
        snapshot
            .scan(once ? names : keys)
            .readBatches(
                file,
                suspects,
                batch -> {
                  for (int row = 0; row < batch.size(); row++) {
                    if (once) {
                      offer(batch.row(row), batch.number(row));
                    } else if (filter.keeps(batch.row(row))) {
                      kept.set(batch.number(row));
                    }
                  }
                  return goesOn;
                });
    flush();
    if (!kept.isEmpty()) {
      snapshot.scan(names).readBatches(file, kept::get, out);
    }
    return rows;
  }

  private void offer(Map<String, @Nullable Object> row, int number) {
    if (goesOn && filter.keeps(row)) {
      waiting.add(row, number);
      if (waiting.size() == BATCH_ROWS) {
        flush();
      }
    }
  }

  private void flush() {
    if (waiting.size() > 0) {
      goesOn = out.accept(waiting);
      waiting = new RowBatch(columns);
    }
  }

  private static Set<String> folded(Stream<String> names) {
    return names.map(name -> name.toLowerCase(Locale.ROOT)).collect(toSet());
  }
}
