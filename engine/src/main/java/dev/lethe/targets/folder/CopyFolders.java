package dev.lethe.targets.folder;

import dev.lethe.commit.FileCommits;
import dev.lethe.expiry.FolderRetentionScan;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.OldFiles;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Retention;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.RetentionState;
import dev.lethe.request.Step;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** The copies that are folders of files, such as a landing zone. */
public final class CopyFolders implements TargetKind {
  private static final Duration TEND_EVERY = Duration.ofSeconds(1);

  private final Deployment deployment;
  private final Clock clock;
  private final EraserLedger ledger;
  private final FileCommits commits;
  private final Map<String, OldFiles> replaced = new ConcurrentHashMap<>();

  /** For each folder, the files in which a recheck has found nobody, and what that rested on. */
  private final Map<String, Set<List<Object>>> clean = new HashMap<>();

  private Instant nextTend = Instant.MIN;

  public CopyFolders(
      Deployment deployment, Clock clock, EraserLedger ledger, Consumer<Step> reached) {
    this.deployment = deployment;
    this.clock = clock;
    this.ledger = ledger;
    this.commits = new FileCommits(deployment, ledger, reached, replaced::remove);
    CopyFolder.clearScratch(deployment.settings());
  }

  @Override
  public List<Target> open(Query query) {
    return deployment.folders().stream()
        .<Target>map(
            scope ->
                new FolderTarget(
                    deployment,
                    scope,
                    query,
                    ledger.book(),
                    commits,
                    clean.computeIfAbsent(scope.name(), name -> new HashSet<>())))
        .toList();
  }

  @Override
  public void settle() {
    commits.settleAll();
    // A search must see the lines that have reached only a replaced file.
    carryOver();
  }

  @Override
  public void tend() {
    if (!clock.instant().isBefore(nextTend)) {
      carryOver();
    }
  }

  private void carryOver() {
    nextTend = clock.instant().plus(TEND_EVERY);
    for (TableScope scope : deployment.folders()) {
      try {
        // Two erasers would carry the same lines over twice.
        ledger.confirmActive();
        replaced
            .computeIfAbsent(scope.name(), name -> CopyFolder.of(deployment, scope).oldFiles())
            .carryOver();
      } catch (Refusal | UncheckedIOException failure) {
        // The folder is listed again, and its next search or purge reports what is wrong with it.
        replaced.remove(scope.name());
      }
    }
  }

  @Override
  public List<Outcome.Gap> notCovered() {
    return List.of();
  }

  /** Deletes a folder's expired records, and measures it again. */
  public Retention deleteExpired(TableScope scope, Event.RetentionAsked asked) {
    settle();
    FolderRetentionScan before =
        new FolderRetentionScan(deployment, scope, asked.cutoff(), ledger.book().holds().active());
    for (Store.Item file : before.filesWithExpired()) {
      LongAdder deleted = new LongAdder();
      commits.rewrite(
          scope,
          file,
          before.deleting(file, deleted),
          RetentionState.rewriteId(asked.runId()),
          List::of,
          deleted::sum);
    }
    return new FolderRetentionScan(
            deployment, scope, asked.cutoff(), ledger.book().holds().active())
        .evidence(asked.runId(), asked.window());
  }

  /** Removes the files that a deletion has replaced, and answers the run's next evidence. */
  public Retention purgeExpired(TableScope scope, Retention run, Instant deletedAt) {
    if (!run.filesPurged()) {
      CopyFolder.of(deployment, scope).oldFiles().carryOver();
      commits.removeOldFiles(scope);
    }
    Optional<String> waits = CopyFolder.of(deployment, scope).oldVersions(deletedAt);
    return run.as(
        waits.isEmpty() ? Retention.Result.PURGED : run.status(),
        true,
        run.version(),
        waits.stream().toList());
  }
}
