package dev.lethe.lake;

import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Iterator;

/** Writes a file of a Delta log, so that a version goes to one writer and no stale one. */
final class Publishing {
  private Publishing() {}

  static void write(Place file, Iterator<String> actions, boolean overwrite) throws IOException {
    StringBuilder text = new StringBuilder();
    actions.forEachRemaining(action -> text.append(action).append('\n'));
    try {
      if (overwrite) {
        Store.of(file).replace(file, text.toString());
        return;
      }
      String admitted = CommitGuard.admit(file, text.toString());
      if (isBelowCut(file) || !Store.of(file).create(file, admitted)) {
        throw new FileAlreadyExistsException(file.toString());
      }
      if (isBelowCut(file)) {
        throw new IOException("The log was cut during a commit, so its outcome is unknown");
      }
    } catch (UncheckedIOException failure) {
      throw new IOException(failure);
    }
  }

  // A writer that stalled across a cut of the log would create a removed commit again, which no
  // reader would ever see. A cut goes oldest first, so the commit before it is gone too.
  private static boolean isBelowCut(Place file) {
    if (!file.name().matches("\\d{20}\\.json")) {
      return false;
    }
    long version = Long.parseLong(file.name().substring(0, 20));
    boolean followsOne =
        version > 0 && Store.of(file).has(file.sibling(LakeTable.commitName(version - 1)));
    return !followsOne
        && TableLog.lastCheckpoint(file.parent())
            .filter(checkpoint -> checkpoint > version)
            .isPresent();
  }
}
