package dev.lethe.table;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The log of a {@link MemoryTable}. It holds no value, unless a test says that it does. */
public final class MemoryLog implements LogRepair {
  private final String tableId;
  private boolean holdsValues;
  private long lowestVersion;

  MemoryLog(String tableId) {
    this.tableId = tableId;
  }

  /** As when another program writes statistics of personal columns. */
  public void holdValues() {
    holdsValues = true;
  }

  @Override
  public boolean isClearUpTo(long version) {
    return !holdsValues || lowestVersion > version;
  }

  @Override
  public Stream<String> predicates(long version) {
    return Stream.empty();
  }

  @Override
  public String expiry(long version, Instant changedAt) {
    return "It never loses version " + version + " by itself.";
  }

  @Override
  public Checkpoint checkpoint(Fencer fence) {
    return new Checkpoint(tableId, fence.set(Map.of()).version());
  }

  @Override
  public boolean hasVersionsBelow(Checkpoint checkpoint) {
    return checkpoint.tableId().equals(tableId) && lowestVersion < checkpoint.version();
  }

  @Override
  public void cutBelow(long checkpoint, Instant writtenBefore) {
    lowestVersion = checkpoint;
  }

  @Override
  public Optional<String> keptByStorage(long version, Instant changedAt) {
    return Optional.empty();
  }
}
