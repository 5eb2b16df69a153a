package dev.lethe.purge;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.OtherReaders;
import dev.lethe.fault.Faults;
import dev.lethe.request.LedgerState;
import dev.lethe.search.ErasedWords;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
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
      Deployment deployment, LedgerState book, Clones clones, String name, long version) {
    try {
      TableScope scope = deployment.table(name);
      LakeTable table = LakeTable.of(deployment, scope.contract());
      // A preview needs no broker, so it has no suppressions to look for.
      OrphanFileClassifier leftovers =
          new OrphanFileClassifier(
              scope,
              table,
              new OldRows(deployment, scope, book, SubjectMatcher.NOBODY, null),
              new ErasedWords(deployment, SubjectMatcher.NOBODY, List.of()));
      Snapshot now = table.require();
      OtherReaders.requireNone(now);
      OrphanFileClassifier.Sorted sorted = leftovers.sort(new KeptFiles(table, version, now), now);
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
