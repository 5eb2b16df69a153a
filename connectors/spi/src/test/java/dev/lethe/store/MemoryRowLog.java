package dev.lethe.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** A log as a list of the rows that each version added. */
final class MemoryRowLog implements RowLog {
  private final List<List<Row>> versions = new ArrayList<>();

  @Override
  public synchronized void create() {
    append(0, List.of());
  }

  @Override
  public void forEach(Consumer<Row> action) {
    after(-1, 0).rows().forEach(action);
  }

  @Override
  public synchronized Tail after(long version, long sequence) {
    List<Row> rows =
        versions.stream()
            .skip(version + 1)
            .flatMap(List::stream)
            .sorted(Comparator.comparingLong(Row::sequence))
            .toList();
    return new Tail(rows, versions.size() - 1);
  }

  @Override
  public synchronized boolean endsWith(long version, String hash) {
    List<Row> rows = version < versions.size() ? versions.get((int) version) : List.of();
    return !rows.isEmpty() && rows.get(rows.size() - 1).hash().equals(hash);
  }

  @Override
  public synchronized boolean append(long version, List<Row> rows) {
    return version == versions.size() && versions.add(List.copyOf(rows));
  }
}
