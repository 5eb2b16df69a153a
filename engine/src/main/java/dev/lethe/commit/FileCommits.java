package dev.lethe.commit;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.FileReading;
import dev.lethe.folder.OldFiles;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Step;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.table.Connectors;
import dev.lethe.targets.Blocked;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Makes the announced rewrites of a folder's files. Each file is one rewrite. */
public final class FileCommits {
  private final Rewrites rewrites;
  private final Deployment deployment;
  private final EraserTerm term;
  private final Consumer<String> oldFilesChanged;

  /** It looks once for each pass, and only if a Parquet file is rewritten. */
  private volatile Clones clones;

  public FileCommits(EraserTerm term, Consumer<String> oldFilesChanged) {
    this.term = term;
    this.deployment = term.deployment();
    this.rewrites = new Rewrites(term);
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
                rewrites.announce(begun);
                return true;
              });
      term.reach(Step.REWRITTEN);
      rewrites.end(rewriteId, committed);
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
    term.ledger().confirm();
    oldFilesChanged.accept(scope.name());
    try {
      CopyFolder.of(deployment, scope).oldFiles().remove();
    } catch (OldFiles.InUse waits) {
      throw new Blocked(Reason.PURGE_FAILED, Faults.describe(waits));
    }
  }

  public void settleAll() {
    rewrites.settle(
        deployment.folders(),
        (scope, begun) ->
            CopyFolder.of(deployment, scope)
                .wasCommitted(begun.rewriteId(), deployment.keys().evidence()));
    clones = Connectors.clones(deployment);
  }
}
