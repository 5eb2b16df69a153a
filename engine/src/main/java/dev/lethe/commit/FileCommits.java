package dev.lethe.commit;

import static java.util.Objects.requireNonNullElseGet;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.FileReading;
import dev.lethe.folder.OldFiles;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Step;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.table.Connectors;
import dev.lethe.targets.Blocked;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Keeps the ledger's counts true to the files, whenever a crash comes. Each file is one rewrite.
 */
public final class FileCommits {
  private final Map<String, Boolean> ended = new ConcurrentHashMap<>();
  private final Deployment deployment;
  private final EraserLedger ledger;
  private final Consumer<Step> reached;
  private final Consumer<String> oldFilesChanged;

  /** It looks once for each pass, and only if a Parquet file is rewritten. */
  private volatile Clones clones;

  public FileCommits(
      Deployment deployment,
      EraserLedger ledger,
      Consumer<Step> reached,
      Consumer<String> oldFilesChanged) {
    this.deployment = deployment;
    this.ledger = ledger;
    this.reached = reached;
    this.oldFilesChanged = oldFilesChanged;
    this.clones = Connectors.clones(deployment);
  }

  /** The shares and the expired rows are asked for once the reading has been through the file. */
  public void rewrite(
      TableScope scope,
      Store.Item file,
      FileReading reading,
      String id,
      Supplier<List<Event.Share>> shares,
      LongSupplier expired) {
    requireNoClone(file);
    CopyFolder folder = CopyFolder.of(deployment, scope);
    String rewriteId = id + folder.tagOf(file, deployment.keys().evidence());
    try {
      boolean committed =
          folder.rewrite(
              file,
              reading,
              rewriteId,
              () -> {
                Event.RewriteBegun begun =
                    new Event.RewriteBegun(
                        rewriteId, scope.name(), 1, shares.get(), expired.getAsLong(), "files");
                if (begun.shares().isEmpty() && begun.rowsExpired() == 0) {
                  return false;
                }
                ledger.announce(begun);
                reached.accept(Step.REWRITE_BEGUN);
                return true;
              });
      reached.accept(Step.REWRITTEN);
      ended.put(rewriteId, committed);
    } finally {
      oldFilesChanged.accept(scope.name());
    }
  }

  // A Delta log has the file's size and statistics, which a rewrite would make wrong.
  private void requireNoClone(Store.Item file) {
    if (file.place().name().endsWith(".parquet")) {
      clones
          .against(List.of(Listing.real(file.place())))
          .ifPresent(
              why -> {
                throw new Refusal(why.note());
              });
    }
  }

  public void removeOldFiles(TableScope scope) {
    settleAll();
    ledger.confirm();
    oldFilesChanged.accept(scope.name());
    try {
      CopyFolder.of(deployment, scope).oldFiles().remove();
    } catch (OldFiles.InUse waits) {
      throw new Blocked(Reason.PURGE_FAILED, Faults.describe(waits));
    }
  }

  public void settleAll() {
    List<Event> ends = new ArrayList<>();
    for (Event.RewriteBegun begun : ledger.book().openRewrites()) {
      try {
        deployment
            .findFolder(begun.table())
            .ifPresent(
                scope ->
                    ends.add(
                        new Event.RewriteEnded(
                            begun.rewriteId(),
                            requireNonNullElseGet(
                                ended.get(begun.rewriteId()),
                                () ->
                                    CopyFolder.of(deployment, scope)
                                        .wasCommitted(
                                            begun.rewriteId(), deployment.keys().evidence())))));
      } catch (RuntimeException failure) {
        // It stays open, and keeps that folder incomplete.
        Interrupted.rethrow(failure);
      }
    }
    if (!ends.isEmpty()) {
      ledger.record(ends);
    }
    ended.clear();
    clones = Connectors.clones(deployment);
  }
}
