package dev.lethe.table;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** A table in memory. Each change that a test makes is a version. */
public final class MemoryTable implements Table {
  private final Place place;
  private final String id = UUID.randomUUID().toString();
  private final List<MemorySnapshot> versions = new CopyOnWriteArrayList<>();
  private final List<Split> reads = new CopyOnWriteArrayList<>();
  private volatile @Nullable String fault;

  MemoryTable(Place place) {
    this.place = place;
  }

  public MemoryTable create(Schema schema) {
    versions.add(new MemorySnapshot(this, 0, schema, Map.of(), Map.of(), List.of()));
    return this;
  }

  /** Adds one split. The rows' names are the columns', in any letter case. */
  public MemoryTable append(List<? extends Map<String, ? extends @Nullable Object>> rows) {
    MemorySnapshot last = last();
    List<MemorySnapshot.Rows> splits = new ArrayList<>(last.stored());
    splits.add(MemorySnapshot.Rows.of(place.resolve("split-" + versions.size()), rows));
    return commit(last.properties(), last.constraints(), splits);
  }

  public MemoryTable setProperties(Map<String, String> more) {
    return commit(with(last().properties(), more), last().constraints(), last().stored());
  }

  public MemoryTable constrain(String name, String condition) {
    return commit(
        last().properties(), with(last().constraints(), Map.of(name, condition)), last().stored());
  }

  /** From now on, the table cannot be opened. */
  public void fail(String why) {
    fault = why;
  }

  /** The split of each read so far. */
  public List<Split> reads() {
    return reads;
  }

  String id() {
    return id;
  }

  @Override
  public Place place() {
    return place;
  }

  @Override
  public boolean hasTraces() {
    return !versions.isEmpty();
  }

  @Override
  public Optional<Snapshot> current() {
    String why = fault;
    if (why != null) {
      throw new Refusal(why);
    }
    return versions.isEmpty() ? Optional.empty() : Optional.of(last());
  }

  @Override
  public Snapshot require() {
    return current().orElseThrow(() -> new Refusal("There is no table at " + place + "."));
  }

  @Override
  public Optional<Snapshot> currentForProof(boolean mustExist) {
    return mustExist ? Optional.of(require()) : current();
  }

  @Override
  public Snapshot at(long version) {
    return versions.get(Math.toIntExact(version));
  }

  private MemorySnapshot last() {
    return versions.get(versions.size() - 1);
  }

  private MemoryTable commit(
      Map<String, String> properties,
      Map<String, String> constraints,
      List<MemorySnapshot.Rows> splits) {
    versions.add(
        new MemorySnapshot(
            this, versions.size(), last().schema(), properties, constraints, splits));
    return this;
  }

  private static Map<String, String> with(Map<String, String> old, Map<String, String> more) {
    Map<String, String> all = new HashMap<>(old);
    all.putAll(more);
    return all;
  }
}
