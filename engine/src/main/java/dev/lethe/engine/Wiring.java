package dev.lethe.engine;

import dev.lethe.commit.Fences;
import dev.lethe.commit.TableCommits;
import dev.lethe.erasure.ErasurePass;
import dev.lethe.erasure.SuppressionPublisher;
import dev.lethe.proof.DeepSearch;
import dev.lethe.proof.LakeSearch;
import dev.lethe.purge.PurgeQueue;
import dev.lethe.purge.TablePurges;
import dev.lethe.recheck.RecheckJob;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Step;
import dev.lethe.retention.RetentionDeletions;
import dev.lethe.shredding.KeyRotationJob;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Cluster;
import dev.lethe.table.Compute;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.TargetKind;
import dev.lethe.targets.folder.CopyFolders;
import dev.lethe.targets.table.ContractTables;
import dev.lethe.topic.SuppressionLog;
import java.time.Clock;
import java.util.List;
import java.util.function.Consumer;

/**
 * Builds the parts of one eraser's term. Each gets the collaborators that it uses, and not this.
 */
public final class Wiring {
  private final Deployment deployment;
  private final Clock clock;
  private final EraserLedger ledger;
  private final Consumer<Step> reached;
  private final ErasedPeople erased;
  private final SuppressionPublisher suppressing;

  private final PurgeQueue purges;
  private final RetentionDeletions retention;
  private final TargetKind targets;
  private final DeepSearch deepSearch;

  public Wiring(
      Deployment deployment,
      Clock clock,
      EraserLedger ledger,
      Compute compute,
      Cluster cluster,
      SuppressionLog suppressions,
      Consumer<Step> reached) {
    Fences fences = new Fences(ledger, compute, clock);
    this.deployment = deployment;
    this.clock = clock;
    this.ledger = ledger;
    this.reached = reached;
    this.erased = new ErasedPeople(deployment, ledger.book(), suppressions);
    this.suppressing = new SuppressionPublisher(deployment, clock, ledger, suppressions, reached);
    TableCommits commits = new TableCommits(deployment, ledger, fences, reached);

    TablePurges tablePurges =
        new TablePurges(deployment, clock, ledger, erased, fences, compute, reached);
    CopyFolders folders = new CopyFolders(deployment, clock, ledger, reached);
    this.retention =
        new RetentionDeletions(deployment, clock, ledger, fences, commits, compute, folders);
    this.deepSearch =
        deployment.settings().erasure().deepSearch() ? new LakeSearch(deployment) : DeepSearch.OFF;
    // Every kind of target is in this list.
    this.targets =
        TargetKind.allOf(
            List.of(
                new ContractTables(
                    deployment, ledger.book(), fences, commits, tablePurges, cluster),
                folders));
    this.purges = new PurgeQueue(tablePurges, folders, targets);
  }

  /** A pass reads the holds when it is made, so each run needs a new one. */
  public ErasurePass erasurePass() {
    return new ErasurePass(
        deployment, clock, ledger, erased, targets, deepSearch, suppressing, reached);
  }

  public RecheckJob rechecks() {
    return new RecheckJob(deployment, ledger, erased, targets);
  }

  public PurgeQueue purges() {
    return purges;
  }

  public KeyRotationJob rolls() {
    return new KeyRotationJob(deployment, clock, ledger, erased);
  }

  public RetentionDeletions retention() {
    return retention;
  }

  public TargetKind targets() {
    return targets;
  }
}
