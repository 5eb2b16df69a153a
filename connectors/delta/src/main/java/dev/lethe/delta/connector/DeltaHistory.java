package dev.lethe.delta.connector;

import dev.lethe.delta.Commit;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.delta.TableLog;
import dev.lethe.settings.Place;
import dev.lethe.table.History;
import dev.lethe.table.Split;
import io.delta.kernel.exceptions.KernelException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads a Delta table's commits. */
record DeltaHistory(LakeTable table) implements History {
  @Override
  public Optional<Change> firstChange(long from) {
    long version = from;
    while (table.actions(version).filter(LogWriter::isAppend).isPresent()) {
      version++;
    }
    return Commit.read(table, version).map(commit -> new Change(commit.version(), commit.label()));
  }

  @Override
  public Optional<Instant> committedAt(long version) {
    return Commit.read(table, version).map(Commit::time);
  }

  @Override
  public Optional<Instant> storedAt(long version) {
    return table.writtenAt(version);
  }

  @Override
  public Optional<List<Split>> splitsAt(long version) {
    try {
      return Optional.of(DeltaSnapshot.of(table.at(version)).splits());
    } catch (KernelException logHasMovedOn) {
      return Optional.empty();
    }
  }

  @Override
  public Set<Place> addedBetween(long after, long last) {
    TableLog log = new TableLog(table);
    Set<Place> added = new HashSet<>();
    for (long version = after + 1; version <= last; version++) {
      added.addAll(log.filesAddedBy(table.requireActions(version)));
    }
    return added;
  }
}
