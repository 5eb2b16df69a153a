package dev.lethe.table;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** A table in memory. Each change is a version. Many threads may read it, and one may write. */
public final class MemoryTable implements Table {
  private final Place place;
  private final Clock clock;
  private final String id = UUID.randomUUID().toString();
  private final List<MemoryHistory.Commit> commits = new CopyOnWriteArrayList<>();
  private final Map<Place, MemorySnapshot.Rows> files = new ConcurrentHashMap<>();
  private final MemoryLog log;
  private final List<Split> reads = new CopyOnWriteArrayList<>();
  private final List<Fence> fences = new CopyOnWriteArrayList<>();
  private int filesWritten;
  private volatile @Nullable String fault;

  MemoryTable(Place place, Clock clock) {
    this.place = place;
    this.clock = clock;
    this.log = new MemoryLog(this, clock);
  }

  public MemoryTable create(Schema schema) {
    return commit(new MemorySnapshot(this, 0, schema, Map.of(), Map.of(), List.of()), false, null);
  }

  /** Adds one split. The rows' names are the columns', in any letter case. */
  public MemoryTable append(List<? extends Map<String, ? extends @Nullable Object>> rows) {
    List<MemorySnapshot.Rows> splits = new ArrayList<>(last().stored());
    splits.add(write(rows));
    return commit(next(Map.of(), Map.of(), splits), true, null);
  }

  /** Replaces all rows by these. The old splits stay until they are purged. */
  public MemoryTable overwrite(List<? extends Map<String, ? extends @Nullable Object>> rows) {
    return change(null, Map.of(), List.of(write(rows)));
  }

  /** Leaves a file that no version names, as a writer does that never commits. */
  public void abandon(List<? extends Map<String, ? extends @Nullable Object>> rows) {
    write(rows);
  }

  /** Makes the splits of an old version the live ones again. */
  public MemoryTable restore(long version) {
    return change(null, Map.of(), version(version).stored());
  }

  public MemoryTable setProperties(Map<String, String> more) {
    return change(null, more, last().stored());
  }

  public MemoryTable constrain(String name, String condition) {
    return commit(next(Map.of(), Map.of(name, condition), last().stored()), false, null);
  }

  /** From now on, the table cannot be opened. Null mends it. */
  public void fail(@Nullable String why) {
    fault = why;
  }

  /** The split of each read so far. */
  public List<Split> reads() {
    return reads;
  }

  /** Every fence so far, in order. */
  public List<Fence> fences() {
    return fences;
  }

  /** The rows of every file that has not been purged, live or not, as text. */
  public String stored() {
    return files.values().stream().map(MemorySnapshot.Rows::values).toList().toString();
  }

  public MemoryLog log() {
    return log;
  }

  @Override
  public Place place() {
    return place;
  }

  @Override
  public boolean hasTraces() {
    return !commits.isEmpty();
  }

  @Override
  public Optional<Snapshot> current() {
    String why = fault;
    if (why != null) {
      throw new Refusal(why);
    }
    return commits.isEmpty() ? Optional.empty() : Optional.of(last());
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
    return version(version);
  }

  MemorySnapshot version(long version) {
    return commits.get(Math.toIntExact(version)).snapshot();
  }

  @Override
  public History history() {
    return new MemoryHistory(commits);
  }

  @Override
  public TableWriter writer(Compute compute) {
    return new MemoryWriter(this);
  }

  String id() {
    return id;
  }

  Map<Place, MemorySnapshot.Rows> files() {
    return files;
  }

  MemorySnapshot last() {
    return version(commits.size() - 1);
  }

  MemorySnapshot.Rows write(List<? extends Map<String, ? extends @Nullable Object>> rows) {
    Place file = place.resolve("split-" + ++filesWritten);
    files.put(file, MemorySnapshot.Rows.of(file, last().schema(), rows));
    return files.get(file);
  }

  MemoryTable change(
      @Nullable String label, Map<String, String> properties, List<MemorySnapshot.Rows> splits) {
    return commit(next(properties, Map.of(), splits), false, label);
  }

  private MemorySnapshot next(
      Map<String, String> moreProperties,
      Map<String, String> moreConstraints,
      List<MemorySnapshot.Rows> splits) {
    return new MemorySnapshot(
        this,
        commits.size(),
        last().schema(),
        with(last().properties(), moreProperties),
        with(last().constraints(), moreConstraints),
        splits);
  }

  private MemoryTable commit(MemorySnapshot snapshot, boolean isAppend, @Nullable String label) {
    commits.add(new MemoryHistory.Commit(snapshot, isAppend, label, clock.instant()));
    return this;
  }

  private static Map<String, String> with(Map<String, String> old, Map<String, String> more) {
    Map<String, String> all = new HashMap<>(old);
    all.putAll(more);
    return all;
  }
}
