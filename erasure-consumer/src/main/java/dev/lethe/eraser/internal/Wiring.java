package dev.lethe.eraser.internal;

import dev.lethe.eraser.internal.delta.Commits;
import dev.lethe.eraser.internal.delta.DeltaPurges;
import dev.lethe.eraser.internal.delta.DeltaTables;
import dev.lethe.eraser.internal.delta.Fences;
import dev.lethe.eraser.internal.delta.LakeSearch;
import dev.lethe.eraser.internal.delta.RemaskPurges;
import dev.lethe.eraser.internal.delta.RetentionDeletions;
import dev.lethe.eraser.internal.files.CopyFolders;
import dev.lethe.eraser.internal.flow.ErasurePass;
import dev.lethe.eraser.internal.flow.Purges;
import dev.lethe.eraser.internal.flow.Rechecks;
import dev.lethe.eraser.internal.flow.Rolls;
import dev.lethe.eraser.internal.flow.Suppressing;
import dev.lethe.eraser.internal.targets.DeepSearch;
import dev.lethe.eraser.internal.targets.TargetKind;
import dev.lethe.eraser.internal.term.ErasedPeople;
import dev.lethe.eraser.internal.term.EraserLedger;
import dev.lethe.eraser.internal.term.Step;
import dev.lethe.lake.internal.Cluster;
import dev.lethe.rewrite.Rewriter;
import dev.lethe.rewrite.internal.DirectRewriter;
import dev.lethe.rewrite.internal.SparkRewriter;
import dev.lethe.subject.Estate;
import dev.lethe.topics.internal.SuppressionTopic;
import java.time.Clock;
import java.util.List;
import java.util.function.Consumer;

/**
 * Builds the parts of one eraser's term. Each gets the collaborators that it uses, and not this.
 */
public final class Wiring {
  private final Estate estate;
  private final Clock clock;
  private final EraserLedger ledger;
  private final Consumer<Step> reached;
  private final ErasedPeople erased;
  private final Suppressing suppressing;
  private final Commits commits;
  private final DeltaPurges deltaPurges;
  private final RetentionDeletions retention;
  private final TargetKind targets;
  private final DeepSearch deepSearch;

  public Wiring(
      Estate estate,
      Clock clock,
      EraserLedger ledger,
      Rewriter spark,
      Cluster cluster,
      SuppressionTopic suppressions,
      Consumer<Step> reached) {
    Fences fences = new Fences(ledger, spark, clock);
    this.estate = estate;
    this.clock = clock;
    this.ledger = ledger;
    this.reached = reached;
    this.erased = new ErasedPeople(estate, ledger.book(), suppressions);
    this.suppressing = new Suppressing(estate, clock, ledger, suppressions, reached);
    this.commits =
        new Commits(
            estate,
            ledger,
            fences,
            List.of(new DirectRewriter(cluster), new SparkRewriter(spark)),
            reached);
    this.deltaPurges = new DeltaPurges(estate, clock, ledger, erased, fences, spark, reached);
    CopyFolders folders = new CopyFolders(estate, ledger, reached);
    this.retention =
        new RetentionDeletions(estate, clock, ledger, fences, commits, spark, deltaPurges, folders);
    this.deepSearch =
        estate.settings().erasure().deepSearch() ? new LakeSearch(estate) : DeepSearch.OFF;
    // Every kind of target is in this list.
    this.targets =
        TargetKind.allOf(
            List.of(
                new DeltaTables(estate, ledger.book(), fences, commits, deltaPurges, cluster),
                folders));
  }

  /** A pass reads the holds when it is made, so each run needs a new one. */
  public ErasurePass erasurePass() {
    return new ErasurePass(
        estate, clock, ledger, erased, targets, deepSearch, suppressing, reached);
  }

  public Rechecks rechecks() {
    return new Rechecks(estate, ledger, erased, targets);
  }

  public Purges purges() {
    return new Purges(estate, clock, ledger, erased, targets);
  }

  public Rolls rolls() {
    return new Rolls(estate, clock, ledger, erased);
  }

  public RetentionDeletions retention() {
    return retention;
  }

  public RemaskPurges remasks() {
    return new RemaskPurges(estate, clock, ledger, erased, deltaPurges);
  }

  public TargetKind targets() {
    return targets;
  }

  public Commits commits() {
    return commits;
  }

  public DeltaPurges deltaPurges() {
    return deltaPurges;
  }
}
