package dev.lethe.files;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a replaced file. Format 1 has only the first three fields.
 *
 * @param file the name that it had
 * @param carried how many of its bytes are accounted for in other files
 * @param checksum of the last of those
 * @param successor the file to which its later bytes go
 * @param pending how many more bytes are on their way to the successor, after its mark
 * @param blanked up to where a purge has written zeros over it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record SwapNote(
    int format,
    String file,
    long carried,
    @Nullable Long checksum,
    @Nullable FileMark successor,
    @Nullable Integer pending,
    @Nullable Long blanked) {
  private static final int FORMAT = 2;

  static SwapNote first(String file, Path old, long carried, FileMark successor)
      throws IOException {
    return new SwapNote(FORMAT, file, 0, null, successor.named(file), null, null)
        .afterCarrying(old, carried);
  }

  static SwapNote read(Path note) throws IOException {
    SwapNote read =
        Json.read(Files.readString(note), SwapNote.class, "The note of a replaced file");
    if (read.format > FORMAT || (read.file + read.successorName()).contains("/")) {
      throw new Refusal(
          "A file was replaced by a newer Lethe, or its note is damaged. Upgrade this one.");
    }
    return read;
  }

  void write(Path note) throws IOException {
    DurableFiles.replace(note, Json.write(this));
  }

  String successorName() {
    return successor == null ? file : successor.name();
  }

  long blankedUpTo() {
    return requireNonNullElse(blanked, 0L);
  }

  SwapNote beforeCarrying(int bytes, FileMark to) {
    return new SwapNote(FORMAT, file, carried, checksum, to, bytes, blanked);
  }

  SwapNote afterCarrying(Path old, long bytes) throws IOException {
    long end = carried + bytes;
    return new SwapNote(FORMAT, file, end, FileMark.checksum(old, end), successor, null, blanked);
  }

  SwapNote withZerosUpTo(long end) {
    return new SwapNote(FORMAT, file, carried, null, successor, pending, end);
  }
}
