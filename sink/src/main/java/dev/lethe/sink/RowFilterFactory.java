package dev.lethe.sink;

import dev.lethe.hold.HeldTables;
import dev.lethe.kafka.SuppressionFeed;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Lifts;
import dev.lethe.subject.Deployment;
import java.time.Clock;

/** Follows the suppressions, holds and lifts for one process, and gives each table its filter. */
public record RowFilterFactory(SuppressionFeed feed, Ledger ledger, Holds holds, Lifts lifts)
    implements AutoCloseable {
  public static RowFilterFactory open(Deployment deployment, Clock clock) {
    Holds holds = new Holds();
    Lifts lifts = new Lifts(holds);
    Ledger ledger =
        new Ledger(
                deployment.settings(),
                clock,
                entry -> {
                  holds.read(entry);
                  lifts.read(entry);
                })
            .forHoldsAndLifts();
    return new RowFilterFactory(new SuppressionFeed(deployment, clock), ledger, holds, lifts);
  }

  public ErasedRowFilter forTable(StreamedTable table) {
    return new ErasedRowFilter(
        table, feed.index(), new SuppressionExemptions(table, feed.index(), ledger, holds, lifts));
  }

  public boolean isHeld(StreamedTable table) {
    ledger.refresh();
    return new HeldTables(table.deployment(), holds).covers(table.name());
  }

  @Override
  public void close() {
    feed.close();
  }
}
