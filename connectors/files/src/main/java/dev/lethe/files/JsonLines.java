package dev.lethe.files;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.RecordEditor;
import dev.lethe.folder.RecordEditor.Edit;
import dev.lethe.json.Json;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.text.TextFiles;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One JSON value on each line. */
final class JsonLines implements FileFormat {
  @Override
  public void pass(Path in, @Nullable Path out, RecordEditor editor) throws IOException {
    Splices splices = new Splices();
    try (Reader text = TextFiles.open(in)) {
      StringBuilder line = new StringBuilder();
      char[] buffer = new char[1 << 16];
      long start = 0;
      long number = 1;
      for (int read = text.read(buffer); read > 0; read = text.read(buffer)) {
        for (int i = 0; i < read; i++) {
          line.append(buffer[i]);
          if (buffer[i] == '\n' || (buffer[i] == '\r' && i + 1 < read && buffer[i + 1] != '\n')) {
            take(line.toString(), number++, start, editor, splices);
            start += line.length();
            line.setLength(0);
          }
        }
        if (line.length() > Limits.RECORD_BYTES) {
          throw new Refusal(
              "Line " + number + " is over the limit of 16 MiB. Write one record on each line.");
        }
      }
      take(line.toString(), number, start, editor, splices);
    }
    if (out != null) {
      splices.write(in, out);
    }
  }

  private static void take(
      String line, long number, long start, RecordEditor editor, Splices splices) {
    Object record;
    try {
      record = line.isBlank() ? null : JsonRecords.readValue(line);
    } catch (Rejection malformed) {
      editor.problem(
          "Line "
              + number
              + " is not one whole JSON value, or repeats a key. Write one record on each line.");
      return;
    }
    Edit edit = record == null ? Edit.KEEP : editor.edit(record);
    if (edit != Edit.KEEP) {
      splices.add(
          start,
          start + line.length(),
          edit == Edit.DELETE ? null : Json.write(requireNonNull(record)));
    }
  }
}
