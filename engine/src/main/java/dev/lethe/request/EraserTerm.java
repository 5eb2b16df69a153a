package dev.lethe.request;

import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Cluster;
import dev.lethe.table.Compute;
import dev.lethe.topic.SuppressionLog;
import java.time.Clock;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * What an eraser works with, for as long as it is the active one.
 *
 * @param reached is told of each step, at which a test can stall or crash the eraser
 */
public record EraserTerm(
    Deployment deployment,
    Clock clock,
    EraserLedger ledger,
    SuppressionLog suppressions,
    Compute compute,
    Cluster cluster,
    Consumer<Step> reached) {
  public Settings settings() {
    return deployment.settings();
  }

  public LedgerState book() {
    return ledger.book();
  }

  public Instant now() {
    return clock.instant();
  }

  public void reach(Step step) {
    reached.accept(step);
  }
}
