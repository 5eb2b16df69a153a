package dev.lethe.delta.purge;

import dev.lethe.delta.LogFolder;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Objects;
import java.util.UUID;

/**
 * Replaces one file of a log on a disk. Its name is never free, so no stalled writer can take it,
 * and its time stays, by which Delta travels and cleans up.
 */
final class InPlace {
  private static final long MOST_BYTES = 1 << 30;

  private final Place file;
  private final PosixFileAttributes seen;

  /** To be made before the file is read. */
  InPlace(Place file) throws IOException {
    this.file = file;
    this.seen = Files.readAttributes(file.path(), PosixFileAttributes.class);
  }

  /** A bucket gives a replaced file a new time. */
  static boolean isPossible(Store.Item file) {
    return file.place().isLocal() && file.kind() == Store.Kind.FILE && file.bytes() < MOST_BYTES;
  }

  /** Does nothing if another program has replaced or removed the file meanwhile. */
  void replace(byte[] bytes) throws IOException {
    // A name that LogFolder takes for a draft's, so that a purge removes what a crash leaves.
    Place log = file.parent().name().equals("_sidecars") ? file.parent().parent() : file.parent();
    Path draft = log.resolve("._commit_" + UUID.randomUUID() + ".tmp").path();
    try {
      Files.write(Files.createFile(draft, DurableFiles.permissions("rw-------")), bytes);
      copyAttributesTo(draft);
      DurableFiles.sync(draft);
      // Hadoop reads a file that has no twin, and refuses one whose twin is another's. No new twin
      // is written: a reader that has just opened the old file would take it.
      if (Files.deleteIfExists(LogFolder.twinOf(file).path())) {
        DurableFiles.sync(file.parent().path());
      }
      if (isAsSeen()) {
        Files.move(draft, file.path(), StandardCopyOption.ATOMIC_MOVE);
        DurableFiles.sync(file.parent().path());
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private void copyAttributesTo(Path draft) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
    view.setPermissions(seen.permissions());
    view.setTimes(seen.lastModifiedTime(), null, null);
    try {
      view.setGroup(seen.group());
      view.setOwner(seen.owner());
    } catch (FileSystemException onlyRootMay) {
      boolean staysReadable =
          seen.permissions().contains(PosixFilePermission.OTHERS_READ)
              || view.getOwner().equals(seen.owner())
              || view.readAttributes().group().equals(seen.group());
      if (!staysReadable) {
        throw new Refusal(
            "The log's owner could not read a cleaned file. Add Lethe's user to the log's group.",
            onlyRootMay);
      }
    }
  }

  private boolean isAsSeen() throws IOException {
    PosixFileAttributes now = Files.readAttributes(file.path(), PosixFileAttributes.class);
    return Objects.equals(now.fileKey(), seen.fileKey())
        && now.size() == seen.size()
        && now.lastModifiedTime().equals(seen.lastModifiedTime());
  }
}
