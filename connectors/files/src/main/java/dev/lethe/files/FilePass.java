package dev.lethe.files;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.RecordEditor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one local file through its format, which its first bytes tell. Names of files can mislead.
 */
final class FilePass {
  private static final String GZIP = "\037\213";
  private static final int START = 4096;

  private final Scratch scratch;

  FilePass(Scratch scratch) {
    this.scratch = scratch;
  }

  /** Throws a {@link Refusal} for a file that cannot be read to its end. It names no file. */
  void run(Path in, @Nullable Path out, RecordEditor editor) {
    try {
      if (FileMark.text(in, 0, 2).equals(GZIP)) {
        gzipped(in, out, editor);
      } else {
        plain(in, out, editor);
      }
    } catch (Refusal known) {
      throw new Refusal(
          Faults.describe(known)
              .replaceAll(
                  "(?:"
                      + Pattern.quote(in.toString())
                      + "|"
                      + Pattern.quote(scratch.folder().toString())
                      + "\\S+?\\.tmp)(?::(\\d+):)?",
                  "The file $1")
              .replaceFirst("The file (\\d+) ", "Line $1: ")
              .replace("  ", " "));
    } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError failure) {
      // On damaged input the libraries throw anything, and allocate whatever size the input claims.
      throw new Refusal(
          "It is cut short, damaged, in an unknown encoding, or cannot be opened. Mend it, or move"
              + " it away",
          failure);
    }
  }

  private void gzipped(Path in, @Nullable Path out, RecordEditor editor) throws IOException {
    try (Scratch.File unpacked = scratch.file();
        Scratch.File edited = scratch.file()) {
      try (InputStream file = Files.newInputStream(in);
          InputStream bytes =
              BoundedInputStream.builder()
                  .setInputStream(new GZIPInputStream(file, 1 << 16))
                  .setMaxCount(Limits.COPY_FILE_BYTES + 1)
                  .get();
          OutputStream to = Files.newOutputStream(unpacked.path())) {
        bytes.transferTo(to);
      }
      plain(unpacked.path(), out == null ? null : edited.path(), editor);
      if (out != null) {
        try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(out), 1 << 16)) {
          Files.copy(edited.path(), packed);
        }
      }
    }
  }

  private static void plain(Path in, @Nullable Path out, RecordEditor editor) throws IOException {
    requireWithinLimit(Files.size(in));
    String start = FileMark.text(in, 0, START);
    // Without the zeros of UTF-16 and any byte-order mark.
    String text = start.replaceAll("[\\x00\\x80-\\xFF]", "").strip();
    if (start.startsWith("PAR1")) {
      new ParquetRows().pass(in, out, editor);
    } else if (start.startsWith("Obj\1")) {
      new AvroRows().pass(in, out, editor);
    } else if ((text.isEmpty() && start.length() < 8)
        || start.isBlank()
        || text.matches("(?s)(\\{|\\[\\s*[{\\]]).*")) {
      new JsonLines().pass(in, out, editor);
    } else {
      new CsvRows().pass(in, out, editor);
    }
  }

  static boolean isParquet(Path file) throws IOException {
    return FileMark.text(file, 0, 4).equals("PAR1");
  }

  static void requireWithinLimit(long bytes) {
    if (bytes > Limits.COPY_FILE_BYTES) {
      throw new Refusal("It is over the limit of 8 GiB, once decompressed. Split it.");
    }
  }
}
