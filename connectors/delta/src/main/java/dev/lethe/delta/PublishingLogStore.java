package dev.lethe.delta;

import dev.lethe.settings.Place;
import dev.lethe.storage.HadoopSettings;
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
 * A Delta log store that is safe between processes: a version goes to one writer, and no stale one.
 * On a disk a commit is published by a hard link, and in S3 by a put with {@code If-None-Match}.
 * Delta's defaults are safe for one driver only.
 */
public final class PublishingLogStore extends HadoopFileSystemLogStore {
  private static final long BLOCK_BYTES = 32 << 20;

  public PublishingLogStore(Configuration configuration) {
    super(configuration);
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration configuration) {
    return HadoopSettings.place(path, configuration).isLocal();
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
      if (!CommitGuard.publish(file, text.toString())) {
        throw new FileAlreadyExistsException(file.toString());
      }
    } catch (UncheckedIOException failure) {
      throw new IOException(failure);
    }
  }

  @Override
  public Iterator<FileStatus> listFrom(Path path, Configuration configuration) throws IOException {
    // VACUUM lists a whole folder from the name NUL, which no path of Java's can have.
    Place first =
        HadoopSettings.place(
            path.getName().equals("\0") ? new Path(path.getParent(), "\1") : path, configuration);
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
        new Path(Kernel.qualified(item.place())));
  }
}
