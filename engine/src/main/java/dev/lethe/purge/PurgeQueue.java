package dev.lethe.purge;

import dev.lethe.request.LedgerState;
import dev.lethe.request.Retries;
import dev.lethe.settings.Settings;
import dev.lethe.targets.TargetKind;
import dev.lethe.targets.folder.CopyFolders;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Decides when each owed purge runs, and when one that did not finish is tried again. */
public final class PurgeQueue {
  private final Settings settings;
  private final Clock clock;
  private final LedgerState book;
  private final DeletionPurge deletions;
  private final ErasurePurge erasures;
  private final RemaskPurge remasks;
  private final Retries retries = new Retries(Duration.ofSeconds(5));

  public PurgeQueue(TablePurges tables, CopyFolders folders, TargetKind targets) {
    this.settings = tables.deployment().settings();
    this.clock = tables.clock();
    this.book = tables.ledger().book();
    this.deletions =
        new DeletionPurge(tables.deployment(), tables.ledger(), tables.erased(), tables, folders);
    this.erasures =
        new ErasurePurge(tables.deployment(), tables.ledger(), tables.erased(), targets);
    this.remasks = new RemaskPurge(tables.deployment(), tables.ledger(), tables.erased(), tables);
  }

  /** With {@code all}, those that are not yet due go too. */
  public void run(boolean all) {
    run(OwedPurge::ofDeletions, all, due -> due.forEach(deletions::run));
    run(OwedPurge::ofErasures, all, erasures::run);
    run(OwedPurge::ofRemasks, all, due -> due.forEach(remasks::run));
  }

  private <T> void run(
      Function<LedgerState, List<OwedPurge<T>>> owed, boolean all, Consumer<List<T>> purge) {
    Instant now = clock.instant();
    List<OwedPurge<T>> due =
        owed.apply(book).stream().filter(one -> all || isDue(one, now)).toList();
    if (due.isEmpty()) {
      return;
    }
    purge.accept(due.stream().map(OwedPurge::cause).toList());
    Set<String> unfinished =
        owed.apply(book).stream().map(OwedPurge::key).collect(Collectors.toSet());
    due.stream()
        .map(OwedPurge::key)
        .filter(unfinished::contains)
        .forEach(key -> retries.later(key, now));
  }

  private boolean isDue(OwedPurge<?> purge, Instant now) {
    return !now.isBefore(purge.dueAt(settings)) && retries.isDue(purge.key(), now);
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
