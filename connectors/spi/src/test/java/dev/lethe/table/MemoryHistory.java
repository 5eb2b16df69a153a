package dev.lethe.table;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The commits of a {@link MemoryTable}. */
record MemoryHistory(List<Commit> commits) implements History {
  record Commit(MemorySnapshot snapshot, boolean isAppend, @Nullable String label, Instant at) {}

  @Override
  public Optional<Change> firstChange(long from) {
    return commits.stream()
        .skip(from)
        .filter(commit -> !commit.isAppend())
        .findFirst()
        .map(commit -> new Change(commit.snapshot().version(), commit.label()));
  }

  @Override
  public Optional<Instant> committedAt(long version) {
    return commit(version).map(Commit::at);
  }

  @Override
  public Optional<Instant> storedAt(long version) {
    return committedAt(version);
  }

  @Override
  public Optional<List<Split>> splitsAt(long version) {
    return commit(version).map(commit -> commit.snapshot().splits());
  }

  @Override
  public Set<Place> addedBetween(long after, long last) {
    Set<Place> added = new HashSet<>();
    for (long version = after + 1; version <= last; version++) {
      List<Split> splits =
          splitsAt(version).orElseThrow(() -> new Refusal("The log has no such commit."));
      splits.removeAll(splitsAt(version - 1).orElse(List.of()));
      splits.forEach(split -> added.add(split.path()));
    }
    return added;
  }

  private Optional<Commit> commit(long version) {
    return version < 0 ? Optional.empty() : commits.stream().skip(version).findFirst();
  }
}
