package dev.lethe.purge;

import dev.lethe.commit.Fences;
import dev.lethe.ledger.Reason;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Step;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.table.Compute;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes the two halves of a table's purge, whatever has changed its rows. */
public record TablePurges(
    Deployment deployment,
    Clock clock,
    EraserLedger ledger,
    ErasedPeople erased,
    Fences fences,
    Compute compute,
    Consumer<Step> reached) {
  /** {@code clones} looks once, so several purges can share its survey. */
  public FilePurge files(TableScope scope, Clones clones) {
    return new FilePurge(this, scope, open(scope), clones);
  }

  FilePurge files(TableScope scope) {
    return files(scope, Connectors.clones(deployment));
  }

  public LogPurge log(TableScope scope) {
    return new LogPurge(this, scope, open(scope));
  }

  Snapshot current(TableScope scope) {
    return Connectors.open(deployment, scope).require();
  }

  private Table open(TableScope scope) {
    Table table = Connectors.open(deployment, scope);
    requireNoOtherReaders(table.require());
    return table;
  }

  /** Throws before any row is changed or any file is removed. */
  public static void requireNoOtherReaders(Snapshot snapshot) {
    Optional<String> obstacle = snapshot.otherReaders();
    if (obstacle.isPresent()) {
      throw new Blocked(Reason.OTHER_READERS, obstacle.get());
    }
  }
}
