package dev.lethe.eraser.internal.delta;

import static java.util.Objects.requireNonNull;

import dev.lethe.eraser.internal.targets.Blocked;
import dev.lethe.eraser.internal.targets.Protection;
import dev.lethe.eraser.internal.term.ErasedPeople;
import dev.lethe.eraser.internal.term.EraserLedger;
import dev.lethe.eraser.internal.term.Step;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.internal.Clones;
import dev.lethe.lake.internal.OtherReaders;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Retention;
import dev.lethe.rewrite.Rewriter;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes the two halves of a table's purge, for erasures and for retention alike. */
public record DeltaPurges(
    Estate estate,
    Clock clock,
    EraserLedger ledger,
    ErasedPeople erased,
    Fences fences,
    Rewriter spark,
    Consumer<Step> reached) {
  FilePurge files(TableScope scope, Clones clones) {
    requireNoOtherReaders(LakeTable.of(estate, scope.contract()).require());
    return new FilePurge(estate, scope, ledger, erased, fences, spark, clones, reached);
  }

  LogPurge log(TableScope scope) {
    requireNoOtherReaders(LakeTable.of(estate, scope.contract()).require());
    return new LogPurge(estate, scope, clock, ledger, erased, fences, spark);
  }

  static void requireNoOtherReaders(Snapshot snapshot) {
    Optional<String> obstacle = OtherReaders.obstacle(snapshot);
    if (obstacle.isPresent()) {
      throw new Blocked(Reason.OTHER_READERS, obstacle.get());
    }
  }

  /** Purges a table after a deletion by retention, and answers the run's next evidence. */
  public Retention afterRetention(Retention run, Instant deletedAt) {
    TableScope scope = estate.table(run.table());
    long version = requireNonNull(run.version());
    if (!run.filesPurged()) {
      if (erased.oldFilesKeepHeldSubject(scope.name())) {
        return run.as(run.status(), false, version, List.of(Protection.KEEPS_HELD_ROWS));
      }
      version = files(scope, new Clones(estate)).purgeExpired(version, run.cutoff());
    }
    Optional<String> log = log(scope).obstacle(version, deletedAt);
    if (log.isEmpty() && run.filesPurged()) {
      files(scope, new Clones(estate)).sweep(version, run.cutoff());
    }
    return run.as(
        log.isEmpty() ? Retention.Result.PURGED : run.status(),
        true,
        version,
        log.stream().toList());
  }
}
