package dev.lethe.purge;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.ledger.Retention;
import dev.lethe.proof.Proof;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.RetentionState;
import dev.lethe.request.Retries;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.TargetKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides when each owed purge runs, and when one that did not finish is tried again. */
public final class PurgeQueue {
  private final EraserTerm term;
  private final TargetKind targets;
  private final ErasurePurge erasures;
  private final RemaskPurge remasks;
  private final Retries retries = new Retries(Duration.ofSeconds(5));

  public PurgeQueue(EraserTerm term, TargetKind targets, Proof proof) {
    this.term = term;
    this.targets = targets;
    this.erasures = new ErasurePurge(term, targets, proof);
    this.remasks = new RemaskPurge(term);
  }

  /** With {@code all}, those that are not yet due go too. */
  public void run(boolean all) {
    run(OwedPurge::ofDeletions, all, due -> due.forEach(this::purgeDeletion));
    run(OwedPurge::ofErasures, all, due -> erasures.run(withThoseThatWait(due)));
    run(OwedPurge::ofRemasks, all, due -> due.forEach(remasks::run));
  }

  private <T> void run(
      Function<LedgerState, List<OwedPurge<T>>> owed, boolean all, Consumer<List<T>> purge) {
    Instant now = term.now();
    List<OwedPurge<T>> due =
        owed.apply(term.book()).stream().filter(one -> all || isDue(one, now)).toList();
    if (due.isEmpty()) {
      return;
    }
    purge.accept(due.stream().map(OwedPurge::cause).toList());
    Set<String> unfinished =
        owed.apply(term.book()).stream().map(OwedPurge::key).collect(Collectors.toSet());
    due.stream()
        .map(OwedPurge::key)
        .filter(unfinished::contains)
        .forEach(key -> retries.later(key, now));
  }

  /** Those that have been proven in vain go along, so that all share one pass and its memory. */
  private List<RequestState> withThoseThatWait(List<RequestState> due) {
    List<RequestState> waiting =
        OwedPurge.ofErasures(term.book()).stream()
            .filter(one -> !term.now().isBefore(one.dueAt(term.settings())))
            .map(OwedPurge::cause)
            .filter(state -> state.tables().stream().noneMatch(Lifecycle::isUnpurged))
            .toList();
    return Stream.concat(due.stream(), waiting.stream()).distinct().toList();
  }

  private void purgeDeletion(RetentionState.Deleted deleted) {
    Retention run = deleted.evidence();
    if (new ErasedPeople(term).isTableHeld(run.table())) {
      return;
    }
    Retention after;
    try {
      String name = term.deployment().tableOrFolder(run.table()).name();
      after = targets.named(name).purgeExpired(run, deleted.at());
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      String why = "The purge failed, and is tried again: " + Faults.describe(failure);
      after = run.as(run.status(), run.filesPurged(), run.version(), List.of(why));
    }
    term.ledger().decide(after.equals(run) ? List.of() : List.of(after));
  }

  private boolean isDue(OwedPurge<?> purge, Instant now) {
    return !now.isBefore(purge.dueAt(term.settings())) && retries.isDue(purge.key(), now);
  }

  public void retryNow() {
    retries.forgetAll();
  }

  /**
   * Looks for stray files in purged targets: once after each purge or, when asked, in all of them.
   */
  public void sweep(boolean all) {
    erasures.sweep(all);
  }
}
