package dev.lethe.files;

import dev.lethe.fault.Refusal;
import dev.lethe.fault.Retry;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.NullInputStream;

/**
 * Replaces one file on a local disk, beside programs that append to it. A link keeps the old file
 * until the purge, so that what a writer still appends there can be carried over. docs/formats.md
 * has the files.
 */
record Swap(Path folder, String id) {
  static final Pattern FILE = Pattern.compile("\\.lethe-(\\p{XDigit}{24})\\.(old|new|json|off)");

  private static final Duration QUIET = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  Path old() {
    return folder.resolve(".lethe-" + id + ".old");
  }

  Path draft() {
    return folder.resolve(".lethe-" + id + ".new");
  }

  private Path withdrawn() {
    return folder.resolve(".lethe-" + id + ".off");
  }

  Path note() {
    return folder.resolve(".lethe-" + id + ".json");
  }

  /**
   * Copies the file as it stands once it is quiet. One that is busy or open will do if it ends with
   * a whole line.
   */
  void begin(Path file, Path copy) throws IOException {
    Retry.until(PATIENCE, QUIET.dividedBy(10), () -> !isBusy(file));
    Files.createLink(old(), file);
    try (FileChannel from = FileChannel.open(old());
        OutputStream to = Files.newOutputStream(copy)) {
      long size = from.size();
      ByteBuffer last = ByteBuffer.allocate(1);
      boolean mayGoOn =
          isBusy(old()) || (new LateLines(this).hasLines() && Writers.of(old()) == Writers.SOME);
      if (mayGoOn && (from.read(last, Math.max(0, size - 1)) < 1 || last.get(0) != '\n')) {
        throw new Refusal("It is still being written. If this lasts, pause its writer.");
      }
      IOUtils.copyLarge(Channels.newInputStream(from), to, 0, size);
    }
    Files.createFile(draft(), DurableFiles.permissions("rw-------"));
  }

  private static boolean isBusy(Path file) {
    return Math.abs(System.currentTimeMillis() - file.toFile().lastModified()) < QUIET.toMillis();
  }

  /**
   * Puts the draft in the file's place, unless the file has changed by more than appends since the
   * copy.
   */
  boolean commit(Path file, Path copy) throws IOException {
    long read = Files.size(copy);
    try (InputStream now = BoundedInputStream.builder().setPath(old()).setMaxCount(read).get();
        InputStream then = Files.newInputStream(copy)) {
      if (!IOUtils.contentEquals(now, then)) {
        return false;
      }
    }
    byte[] meanwhile = new LateLines(this).after(read);
    LateLines.append(meanwhile, draft());
    dressAsTheOldFile(draft());
    DurableFiles.sync(draft());
    FileMark successor = FileMark.of(draft(), Files.size(draft()));
    SwapNote.first(String.valueOf(file.getFileName()), old(), read + meanwhile.length, successor)
        .write(note());
    if (!isTheOldFile(file)) {
      return false;
    }
    // Hadoop's checksum twin would not match the new content.
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
    Files.move(draft(), file, StandardCopyOption.ATOMIC_MOVE);
    DurableFiles.sync(folder);
    return true;
  }

  // With the old time, a job that loads new files does not load this one again, and its age stays.
  void dressAsTheOldFile(Path file) throws IOException {
    PosixFileAttributes was = Files.readAttributes(old(), PosixFileAttributes.class);
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    view.setTimes(was.lastModifiedTime(), null, null);
    try {
      view.setGroup(was.group());
      view.setOwner(was.owner());
    } catch (FileSystemException notAllowed) {
      throw new Refusal(
          "It belongs to another user, who could not use its successor. Run the eraser as that"
              + " user.");
    }
    view.setPermissions(was.permissions());
  }

  /**
   * Answers whether the file was replaced. If not, it never will be, and nothing of the swap is
   * left.
   */
  boolean settle() throws IOException {
    try {
      // Without its draft, an eraser that was only paused cannot commit either. A rename, since a
      // note without a draft would say, after a crash here, that the file was replaced.
      Files.move(draft(), withdrawn(), StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException committedOrNeverMade) {
      if (isCommitted()) {
        return true;
      }
    }
    remove();
    return false;
  }

  boolean isCommitted() throws IOException {
    return Files.notExists(draft())
        && Files.notExists(withdrawn())
        && Files.exists(note())
        && Files.exists(old())
        && !isTheOldFile(folder.resolve(SwapNote.read(note()).file()));
  }

  private boolean isTheOldFile(Path file) throws IOException {
    return Files.exists(file) && Files.isSameFile(file, old());
  }

  /**
   * Writes zeros over the records that are accounted for, and keeps the file for a writer that may
   * still have it open. Such a writer only ever writes beyond them.
   */
  void blank(SwapNote note) throws IOException {
    if (note.blankedUpTo() == note.carried()) {
      return;
    }
    if ((Integer) Files.getAttribute(old(), "unix:nlink") > 1) {
      throw new Refusal(
          "The replaced file "
              + old().getFileName()
              + " has another hard link, and Lethe cannot tell here whether a program still writes"
              + " to it. Once none does, delete the replaced file.");
    }
    LateLines lines = new LateLines(this);
    long from = Math.max(note.blankedUpTo(), lines.hasLines() ? lines.header().length : 4);
    note.withZerosUpTo(note.blankedUpTo()).write(note());
    Set<PosixFilePermission> modes = Files.getPosixFilePermissions(old());
    if (modes.add(PosixFilePermission.OWNER_WRITE)) {
      Files.setPosixFilePermissions(old(), modes);
    }
    try (FileChannel out = FileChannel.open(old(), StandardOpenOption.WRITE)) {
      new NullInputStream(Math.max(0, note.carried() - from))
          .transferTo(Channels.newOutputStream(out.position(from)));
      out.force(false);
    }
    note.withZerosUpTo(note.carried()).write(note());
  }

  /** Whether a purge has left nothing of it but zeros. */
  boolean isBlank() throws IOException {
    return SwapNote.read(note()).blankedUpTo() == Files.size(old());
  }

  void remove() throws IOException {
    Files.deleteIfExists(note());
    Files.deleteIfExists(old());
    Files.deleteIfExists(withdrawn());
  }
}
