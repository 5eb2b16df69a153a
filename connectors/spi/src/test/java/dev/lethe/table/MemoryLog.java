package dev.lethe.table;

import com.google.common.collect.Maps;
import dev.lethe.settings.Place;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** The log of a {@link MemoryTable}. It holds no value, unless a test says that it does. */
public final class MemoryLog implements LogRepair {
  private final MemoryTable table;
  private final Clock clock;
  private final Map<Long, String> predicates = new TreeMap<>();
  private final List<Checkpoint> checkpoints = new ArrayList<>();
  private final Map<String, String> bounds = new HashMap<>();
  private long holdsValuesUpTo = -1;
  private boolean isInBucket;
  private boolean isVersioned;
  private boolean hasOldVersions;
  private long lowestVersion;

  MemoryLog(MemoryTable table, Clock clock) {
    this.table = table;
    this.clock = clock;
  }

  /** As when another program has written statistics of personal columns. */
  public MemoryLog holdValues() {
    holdsValuesUpTo = table.last().version();
    return this;
  }

  /** As when a file is long gone, and this was its lowest or highest value. */
  public MemoryLog holdBound(String column, String value) {
    bounds.put(column, value);
    return holdValues();
  }

  /** Gives the newest commit a predicate. */
  public void holdPredicate(String predicate) {
    predicates.put(table.last().version(), predicate);
  }

  /** From now on, nothing can be replaced in place. */
  public void putInBucket() {
    isInBucket = true;
  }

  public boolean holdsValues() {
    return holdsValuesUpTo >= 0;
  }

  public long lowestVersion() {
    return lowestVersion;
  }

  @Override
  public OptionalLong lastMention(long after, Judge judge) {
    boolean isBound =
        bounds.entrySet().stream().anyMatch(one -> judge.isValue(one.getKey(), one.getValue()));
    return LongStream.concat(
            LongStream.of(isBound ? holdsValuesUpTo : -1),
            predicates.entrySet().stream()
                .filter(one -> judge.isNamedIn(one.getValue()))
                .mapToLong(Map.Entry::getKey))
        .filter(version -> version > after)
        .max();
  }

  @Override
  public OptionalLong lastVersionIn(Set<Place> files) {
    return OptionalLong.empty();
  }

  @Override
  public List<String> predicatesUpTo(long version) {
    return List.copyOf(Maps.filterKeys(predicates, at -> at <= version).values());
  }

  private Map<Long, String> going(Cleaning cleaning) {
    return Maps.filterEntries(
        predicates,
        one -> one.getKey() <= cleaning.version() && !cleaning.judge().isHeld(one.getValue()));
  }

  @Override
  public Optional<Remains> inspect(Cleaning cleaning) {
    long last = going(cleaning).keySet().stream().reduce(holdsValuesUpTo, Math::max);
    return last < 0 ? Optional.empty() : Optional.of(new Remains(last, isInBucket, Instant.EPOCH));
  }

  @Override
  public Optional<Remains> clean(Cleaning cleaning) {
    if (!isInBucket) {
      going(cleaning).clear();
      holdsValuesUpTo = -1;
    }
    return inspect(cleaning);
  }

  @Override
  public String expiry(long version, Instant changedAt) {
    return "It never loses version " + version + " by itself.";
  }

  @Override
  public Duration longestWrite() {
    return Duration.ofDays(7);
  }

  @Override
  public Optional<Checkpoint> checkpointAfter(long version) {
    return checkpoints.stream().filter(one -> one.version() > version).findFirst();
  }

  @Override
  public void writeCheckpointAfter(long version, Fencer fence) {
    checkpoints.add(new Checkpoint(fence.set(Map.of()).version(), clock.instant()));
  }

  @Override
  public void cutBelow(Checkpoint checkpoint) {
    lowestVersion = checkpoint.version();
    predicates.keySet().removeIf(version -> version < lowestVersion);
    holdsValuesUpTo = holdsValuesUpTo < lowestVersion ? -1 : holdsValuesUpTo;
  }

  @Override
  public Optional<String> keptByStorage(long version, Instant changedAt) {
    return Optional.of("The bucket keeps old versions.").filter(why -> hasOldVersions);
  }

  /** From now on, the storage keeps what is deleted, until that expires. */
  public void turnOnVersioning() {
    isVersioned = true;
  }

  public void expireOldVersions() {
    hasOldVersions = false;
  }

  void noteDeletion() {
    hasOldVersions |= isVersioned;
  }
}
