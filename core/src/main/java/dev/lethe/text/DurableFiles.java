package dev.lethe.text;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;

/** Writes small files so that a crash leaves either the whole file or none of it. */
public final class DurableFiles {
  private DurableFiles() {}

  public static FileAttribute<Set<PosixFilePermission>> permissions(String modes) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(modes));
  }

  /** Creates a file unless it exists, also between processes, and answers whether it did. */
  public static boolean create(Path file, String text, FileAttribute<?>... attributes)
      throws IOException {
    Path draft = draft(file, text, attributes);
    try {
      // A link fails if the name is taken, where a rename would replace the other's file.
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException taken) {
      return false;
    } finally {
      Files.deleteIfExists(draft);
    }
    sync(folderOf(file));
    return true;
  }

  public static boolean createSecret(Path file, String text) throws IOException {
    return create(file, text, permissions("rw-------"));
  }

  /** Makes a folder that only its owner can enter, unless it exists. */
  public static void createSecretFolder(Path folder) throws IOException {
    Files.createDirectories(folderOf(folder));
    Files.createDirectories(folder, permissions("rwx------"));
  }

  public static void replace(Path file, String text, FileAttribute<?>... attributes)
      throws IOException {
    Files.move(draft(file, text, attributes), file, StandardCopyOption.ATOMIC_MOVE);
    sync(folderOf(file));
  }

  /** Waits until a file or a folder is on the disk. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** A hidden file beside this one, which is on the disk and can be moved into its place. */
  public static Path draft(Path file, String text, FileAttribute<?>... attributes)
      throws IOException {
    Files.createDirectories(folderOf(file));
    Path draft = file.resolveSibling("." + file.getFileName() + "." + UUID.randomUUID() + ".tmp");
    try {
      Files.writeString(Files.createFile(draft, attributes), text);
      sync(draft);
      return draft;
    } catch (IOException failure) {
      Files.deleteIfExists(draft);
      throw failure;
    }
  }

  private static Path folderOf(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent());
  }
}
