package dev.lethe.lake;

import dev.lethe.settings.Place;
import dev.lethe.store.HadoopSettings;
import dev.lethe.store.Store;
import io.delta.storage.HadoopFileSystemLogStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Lists and writes a Delta log for both log stores. A version goes to one writer, and no stale one.
 */
abstract class PublishingLogStore extends HadoopFileSystemLogStore {
  private static final long BLOCK_BYTES = 32 << 20;

  PublishingLogStore(Configuration configuration) {
    super(configuration);
  }

  @Override
  public void write(
      Path path, Iterator<String> actions, Boolean overwrite, Configuration configuration)
      throws IOException {
    Place file = HadoopSettings.place(path, configuration);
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

  @Override
  public Iterator<FileStatus> listFrom(Path path, Configuration configuration) throws IOException {
    Place first = HadoopSettings.place(path, configuration);
    try {
      List<Store.Item> items = Store.of(first).listFrom(first);
      if (items.isEmpty() && first.isLocal() && !Store.of(first).has(first.parent())) {
        throw new FileNotFoundException(first.parent().toString());
      }
      return items.stream().map(PublishingLogStore::status).iterator();
    } catch (UncheckedIOException failure) {
      throw new IOException(failure);
    }
  }

  private static FileStatus status(Store.Item item) {
    return new FileStatus(
        item.bytes(),
        item.kind() == Store.Kind.FOLDER,
        1,
        BLOCK_BYTES,
        item.written().toEpochMilli(),
        new Path((item.place().isLocal() ? "file:" : "") + item.place()));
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
