package dev.lethe.targets.folder;

import dev.lethe.commit.FileCommits;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.OldFiles;
import dev.lethe.request.EraserTerm;
import dev.lethe.subject.TableScope;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The copies that are folders of files, such as a landing zone. */
public final class CopyFolders implements TargetKind {
  private static final Duration TEND_EVERY = Duration.ofSeconds(1);

  private final EraserTerm term;
  private final FileCommits commits;
  private final Map<String, OldFiles> replaced = new ConcurrentHashMap<>();

  /** For each folder, the files in which a recheck has found nobody, and what that rested on. */
  private final Map<String, Set<List<Object>>> clean = new HashMap<>();

  private Instant nextTend = Instant.MIN;

  public CopyFolders(EraserTerm term) {
    this.term = term;
    this.commits = new FileCommits(term, replaced::remove);
    CopyFolder.clearScratch(term.settings());
  }

  @Override
  public List<Target> open(Query query) {
    return term.deployment().folders().stream()
        .<Target>map(
            scope ->
                new FolderTarget(
                    term,
                    scope,
                    query,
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
    if (!term.now().isBefore(nextTend)) {
      carryOver();
    }
  }

  private void carryOver() {
    nextTend = term.now().plus(TEND_EVERY);
    for (TableScope scope : term.deployment().folders()) {
      try {
        // Two erasers would carry the same lines over twice.
        term.ledger().confirmActive();
        replaced
            .computeIfAbsent(
                scope.name(), name -> CopyFolder.of(term.deployment(), scope).oldFiles())
            .carryOver();
      } catch (Refusal | UncheckedIOException failure) {
        // The folder is listed again, and its next search or purge reports what is wrong with it.
        replaced.remove(scope.name());
      }
    }
  }
}
