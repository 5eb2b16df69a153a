package dev.lethe.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Carries over what a writer appends to a file that was replaced, exactly once. The note says what
 * is about to be appended, so that after a crash the successor shows how much has arrived.
 */
final class LateLines {
  /** The points at which a test can crash it, in their order. */
  enum Step {
    ANNOUNCED,
    APPENDED
  }

  private static final int MOST_BYTES = 4 * Limits.RECORD_BYTES;
  private static final int LONGEST_HEADER = 1 << 16;

  private final Swap swap;
  private final Consumer<Step> reached;

  LateLines(Swap swap) {
    this(swap, step -> {});
  }

  LateLines(Swap swap, Consumer<Step> reached) {
    this.swap = swap;
    this.reached = reached;
  }

  /** Answers whether there was anything. */
  boolean carryOver() throws IOException {
    SwapNote note = SwapNote.read(swap.note());
    if (Files.size(swap.old()) == note.carried()) {
      return false;
    }
    requireOnlyAppended(note);
    if (note.pending() != null) {
      note = note.afterCarrying(swap.old(), arrived(note, note.pending()));
      note.write(swap.note());
      carryOver();
      return true;
    }
    byte[] lines = after(note.carried());
    if (lines.length == 0) {
      return false;
    }
    Optional<Path> successor = successor(note);
    if (successor.isEmpty() || !deliver(note, lines, successor.get())) {
      deliver(note, lines, fileOfTheirOwn(note));
    }
    return true;
  }

  void requireOnlyAppended(SwapNote note) throws IOException {
    if (Files.size(swap.old()) < note.carried()
        || (note.checksum() != null
            && note.checksum() != FileMark.checksum(swap.old(), note.carried()))) {
      throw leftToTheOwner("Its writer has truncated it or written over it");
    }
  }

  /** A half line waits for its end, or another writer's line could come into its middle. */
  byte[] after(long from) throws IOException {
    if (Files.size(swap.old()) <= from) {
      return new byte[0];
    }
    boolean finished = Writers.of(swap.old()) == Writers.NONE;
    byte[] gained = FileMark.read(swap.old(), from, MOST_BYTES);
    int whole = ArrayUtils.lastIndexOf(gained, (byte) '\n') + 1;
    return !hasLines() || (finished && (gained.length < MOST_BYTES || whole == 0))
        ? gained
        : Arrays.copyOf(gained, whole);
  }

  /** Not gzip, Avro, Parquet or UTF-16. */
  boolean hasLines() throws IOException {
    return !FileMark.text(swap.old(), 0, 4)
        .matches("(?s)(\037\213|Obj\1|PAR1|\377\376|\376\377).*");
  }

  /** The line that a file of CSV begins with. Other formats have none that holds no record. */
  byte[] header() throws IOException {
    String start = FileMark.text(swap.old(), 0, LONGEST_HEADER);
    return !hasLines() || start.matches("(?s)\0.*|(\357\273\277)?\\s*[{\\[].*")
        ? new byte[0]
        : start.substring(0, start.indexOf('\n') + 1).getBytes(ISO_8859_1);
  }

  /** It may have been rotated since, or replaced in its turn by another rewrite. */
  Optional<Path> successor(SwapNote note) throws IOException {
    Path named = swap.folder().resolve(note.successorName());
    FileMark mark = note.successor();
    if (mark == null ? Files.isRegularFile(named, LinkOption.NOFOLLOW_LINKS) : mark.isOf(named)) {
      return Optional.of(named);
    }
    try (DirectoryStream<Path> siblings = Files.newDirectoryStream(swap.folder())) {
      for (Path sibling : siblings) {
        if (mark != null && mark.isOf(sibling)) {
          return Optional.of(sibling);
        }
      }
    }
    return Optional.empty();
  }

  private boolean deliver(SwapNote note, byte[] lines, Path to) throws IOException {
    FileMark mark = FileMark.of(to, Files.size(to));
    SwapNote announced = note.beforeCarrying(lines.length, mark);
    announced.write(swap.note());
    reached.accept(Step.ANNOUNCED);
    if (!mayAppend(note, to) || !mark.isOf(to)) {
      note.write(swap.note());
      return false;
    }
    append(lines, to);
    reached.accept(Step.APPENDED);
    announced.afterCarrying(swap.old(), lines.length).write(swap.note());
    return true;
  }

  private boolean mayAppend(SwapNote note, Path to) throws IOException {
    if (!hasLines() || String.valueOf(to.getFileName()).contains(ownMark())) {
      return true;
    }
    // A line that is cut at the end of the successor must be ours, and not another writer's.
    return Writers.allowAppending(to)
        && (!isWithinALine(to, Files.size(to)) || isWithinALine(swap.old(), note.carried()));
  }

  private static boolean isWithinALine(Path file, long position) throws IOException {
    return position > 0 && !FileMark.text(file, position - 1, 1).matches("[\r\n\0]");
  }

  // In one write, so that another writer's line cannot come between.
  static void append(byte[] lines, Path to) throws IOException {
    try (FileChannel out = FileChannel.open(to, StandardOpenOption.APPEND)) {
      ByteBuffer bytes = ByteBuffer.wrap(lines);
      while (bytes.hasRemaining()) {
        out.write(bytes);
      }
      out.force(false);
    }
  }

  /** How much of an append that was cut off is in the successor, among other writers' lines. */
  private int arrived(SwapNote note, int pending) throws IOException {
    FileMark mark = note.successor();
    Optional<Path> to = successor(note);
    if (mark == null || to.isEmpty()) {
      throw leftToTheOwner(
          "The eraser stopped while it carried its lines over to a file that has gone since");
    }
    String sent = FileMark.text(swap.old(), note.carried(), pending);
    String there = FileMark.text(to.get(), mark.end(), 2 * MOST_BYTES);
    int most = 0;
    int start = 0;
    do {
      int same = 0;
      while (same < sent.length()
          && start + same < there.length()
          && sent.charAt(same) == there.charAt(start + same)) {
        same++;
      }
      boolean ends = same == sent.length() || start + same == there.length();
      most = Math.max(most, ends ? same : sent.lastIndexOf('\n', same - 1) + 1);
      start = there.indexOf('\n', start) + 1;
    } while (start > 0 && most < sent.length());
    return most;
  }

  private Path fileOfTheirOwn(SwapNote note) throws IOException {
    if (!hasLines()) {
      throw leftToTheOwner("Its writer has added to it, and the file that replaced it has gone");
    }
    int suffix = note.file().indexOf('.', 1);
    Path own =
        swap.folder()
            .resolve(
                new StringBuilder(note.file())
                    .insert(suffix < 0 ? note.file().length() : suffix, ownMark() + note.carried())
                    .toString());
    if (Files.notExists(own)) {
      Files.createFile(own, DurableFiles.permissions("rw-------"));
    }
    if (Files.size(own) == 0) {
      append(header(), own);
    }
    swap.dressAsTheOldFile(own);
    return own;
  }

  private String ownMark() {
    return ".late-" + swap.id().substring(0, 8) + "-";
  }

  private Refusal leftToTheOwner(String cause) {
    return new Refusal(
        "The replaced file "
            + swap.old().getFileName()
            + " may have lines that no other file has, so it stays. "
            + cause
            + ". Have its writer open its file again, and save those lines as a new file in the"
            + " folder. Then delete the replaced one.");
  }
}
