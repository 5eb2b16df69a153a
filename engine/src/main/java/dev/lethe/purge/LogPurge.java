package dev.lethe.purge;

import static java.util.stream.Collectors.toSet;

import dev.lethe.commit.Fences;
import dev.lethe.ledger.Event;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.settings.Settings;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.LogRepair;
import dev.lethe.table.Table;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Tells whether a table's log may still hold a person, and cuts it where the settings allow. */
public final class LogPurge {
  private final EraserTerm term;

  private final TableScope scope;
  private final Table table;
  private final LogRepair log;
  private final Settings.Purge settings;

  public LogPurge(EraserTerm term, TableScope scope) {
    this.term = term;
    this.scope = scope;
    this.table = Connectors.open(term.deployment(), scope);
    Blocked.requireNoOtherReaders(table.require());
    this.log = table.writer(term.compute()).log(scope);
    this.settings = term.settings().purge();
  }

  /**
   * Why the log, or a versioned bucket, may still hold values from this version or before it, and
   * until when.
   */
  public Optional<String> obstacle(long version, Instant appliedAt) {
    return logObstacle(version, appliedAt).or(() -> log.keptByStorage(version, appliedAt));
  }

  private Optional<String> logObstacle(long version, Instant appliedAt) {
    OptionalLong unclear = unclearUpTo(version);
    if (unclear.isEmpty()) {
      return Optional.empty();
    }
    String why =
        "The old files are gone, but the log may hold values as statistics, predicates or partition"
            + " names. ";
    if (!settings.repairLog()) {
      return Optional.of(
          why
              + log.expiry(unclear.getAsLong(), appliedAt)
              + " Set purge.repair_log to cut the log sooner.");
    }
    LedgerState.Checkpoint checkpoint = pendingCheckpoint().orElseGet(this::checkpoint);
    Instant cutAt = checkpoint.at().plus(settings.repairWait());
    if (term.now().isBefore(cutAt)) {
      return Optional.of(
          why
              + "It is cut after "
              + cutAt.truncatedTo(ChronoUnit.SECONDS)
              + ". Other programs must not write to the table until then.");
    }
    term.ledger().confirm();
    log.cutBelow(checkpoint.event().version(), term.now().minus(settings.repairWait()));
    return unclearUpTo(version).isEmpty()
        ? Optional.empty()
        : Optional.of(why + "It has been cut once, and needs another cut.");
  }

  /**
   * The version that the log must lose, if any. Later commits are read only once the rest is clear.
   */
  private OptionalLong unclearUpTo(long version) {
    if (!log.isClearUpTo(version)) {
      return OptionalLong.of(version);
    }
    Set<SubjectRef> waiting =
        Lifecycle.Work.PURGE.owedIn(term.book()).stream()
            .flatMap(state -> state.request().subjects().stream())
            .filter(person -> term.book().liftedFrom(person).isEmpty())
            .collect(toSet());
    return waiting.isEmpty()
        ? OptionalLong.empty()
        : new LaterPredicates(
                term.deployment(),
                scope,
                table,
                log,
                new ErasedPeople(term).suppressed().only(waiting::contains))
            .lastAfter(version);
  }

  private Optional<LedgerState.Checkpoint> pendingCheckpoint() {
    return term.book()
        .checkpoint(scope.name())
        .filter(
            made ->
                log.hasVersionsBelow(
                    new LogRepair.Checkpoint(made.event().tableId(), made.event().version())));
  }

  private LedgerState.Checkpoint checkpoint() {
    LogRepair.Checkpoint made =
        log.checkpoint(beside -> new Fences(term).fence(table, Duration.ZERO, beside));
    term.ledger()
        .decide(List.of(new Event.LogCheckpointed(scope.name(), made.tableId(), made.version())));
    return term.book().checkpoint(scope.name()).orElseThrow();
  }
}
