package dev.lethe.retention;

import dev.lethe.digest.Hmac;
import dev.lethe.expiry.FolderRetentionScan;
import dev.lethe.expiry.RetentionScan;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Retention;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Measures tables, and changes none. */
public final class RetentionCheck {
  private final Deployment deployment;
  private final Instant now;
  private final String runId = "t" + Hmac.randomHex().substring(0, 16);

  public RetentionCheck(Deployment deployment, Instant now) {
    this.deployment = deployment;
    this.now = now;
  }

  /** Every table that has a window, less the disabled ones that do not exist. */
  public List<Retention> all() {
    return deployment.tablesAndFolders().parallelStream()
        .filter(table -> table.contract().retention().isPresent())
        .flatMap(table -> measure(table, List.of()).stream())
        .toList();
  }

  /** What a deletion would do now. */
  public Retention plan(TableScope table, Holds holds) {
    if (table.contract().retention().isEmpty()) {
      throw new Refusal(
          table.name()
              + " has no retention window. Set 'retention' for its layer in _domain.yaml.");
    }
    Retention found =
        measure(table, holds.active())
            .orElseGet(
                () -> Retention.error(runId, table.name(), null, "The table does not exist."));
    if (new HeldTables(deployment, holds).covers(table.name())) {
      return found.as(
          Retention.Result.HELD,
          false,
          found.version(),
          List.of("The table is under a legal hold."));
    }
    return found.status() == Retention.Result.ERROR
        ? found
        : found.as(Retention.Result.PLANNED, false, found.version(), found.notes());
  }

  private Optional<Retention> measure(TableScope table, List<Holds.Hold> holds) {
    String window = table.contract().retention().orElseThrow();
    try {
      if (deployment.findFolder(table.name()).isPresent()) {
        return Optional.of(
            new FolderRetentionScan(deployment, table, Window.cutoff(window, now), holds)
                .evidence(runId, window));
      }
      Optional<Snapshot> snapshot = Connectors.open(deployment, table).current();
      if (snapshot.isEmpty() && table.contract().enabled()) {
        throw new Refusal(
            "There is no Delta table where the contract points. Create it, or set 'enabled: false'"
                + " under 'extensions: dev.lethe'.");
      }
      return snapshot.map(
          found ->
              RetentionScan.of(deployment, table, found, Window.cutoff(window, now), holds)
                  .evidence(runId, window));
    } catch (RuntimeException failure) {
      return Optional.of(Retention.error(runId, table.name(), window, Faults.describe(failure)));
    }
  }
}
