package dev.lethe.eraser.internal.delta;

import dev.lethe.fault.Faults;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.internal.Clones;
import dev.lethe.lake.internal.OtherReaders;
import dev.lethe.request.RequestBook;
import dev.lethe.search.internal.ErasedWords;
import dev.lethe.store.Store;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Wanted;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a purge of one table would remove now. Making one changes nothing.
 *
 * @param unknownFiles the whole names of the first hundred files that block it, or may
 */
public record PurgeForecast(
    int files, long bytes, int otherFiles, @Nullable String problem, List<String> unknownFiles) {
  public static PurgeForecast of(
      Estate estate, RequestBook book, Clones clones, String name, long version) {
    try {
      TableScope scope = estate.table(name);
      LakeTable table = LakeTable.of(estate, scope.contract());
      // A preview needs no broker, so it has no suppressions to look for.
      Leftovers leftovers =
          new Leftovers(
              scope,
              table,
              new OldRows(estate, scope, book, Wanted.NOBODY, null),
              new ErasedWords(estate, Wanted.NOBODY, List.of()));
      Snapshot now = table.require();
      OtherReaders.requireNone(now);
      Leftovers.Sorted sorted = leftovers.sort(new History(table, version, now), now);
      Optional<Clones.Obstacle> clone = clones.against(sorted.goingPlaces());
      String problem =
          clone.isPresent()
              ? clone.get().note()
              : sorted.blocking().isEmpty()
                  ? null
                  : "Lethe cannot tell what "
                      + Words.count(sorted.blocking().size(), "file")
                      + " in its folder may hold.";
      return new PurgeForecast(
          sorted.going().size(),
          sorted.going().stream().mapToLong(Store.Item::bytes).sum(),
          leftovers.listing().others().size(),
          problem,
          Stream.concat(sorted.blocking().stream(), sorted.searched().stream())
              .limit(100)
              .map(leftovers::path)
              .toList());
    } catch (RuntimeException failure) {
      return new PurgeForecast(0, 0, 0, Faults.describe(failure), List.of());
    }
  }
}
