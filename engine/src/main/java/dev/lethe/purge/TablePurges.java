package dev.lethe.purge;

import dev.lethe.commit.Fences;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.OtherReaders;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.ledger.Reason;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Step;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes the two halves of a table's purge, for erasures and for retention alike. */
public record TablePurges(
    Deployment deployment,
    Clock clock,
    EraserLedger ledger,
    ErasedPeople erased,
    Fences fences,
    SparkTables spark,
    Consumer<Step> reached) {
  public FilePurge files(TableScope scope, Clones clones) {
    requireNoOtherReaders(LakeTable.of(deployment, scope.contract()).require());
    return new FilePurge(deployment, scope, ledger, erased, fences, spark, clones, reached);
  }

  public LogPurge log(TableScope scope) {
    requireNoOtherReaders(LakeTable.of(deployment, scope.contract()).require());
    return new LogPurge(deployment, scope, clock, ledger, erased, fences, spark);
  }

  public static void requireNoOtherReaders(Snapshot snapshot) {
    Optional<String> obstacle = OtherReaders.obstacle(snapshot);
    if (obstacle.isPresent()) {
      throw new Blocked(Reason.OTHER_READERS, obstacle.get());
    }
  }
}
