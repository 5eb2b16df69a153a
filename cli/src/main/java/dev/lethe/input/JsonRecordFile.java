package dev.lethe.input;

import dev.lethe.contract.Contract;
import dev.lethe.fault.Limits;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.text.TextFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** JSON Lines: one object on each line. */
record JsonRecordFile(Path file, Contract contract, Spellings spellings) implements RecordFile {
  @Override
  public void read(Visitor visitor) {
    try (BufferedReader text = TextFiles.open(file)) {
      long number = 1;
      for (String line = next(text); line != null; line = next(text), number++) {
        // Files that were joined bring their byte order marks along.
        String json = line.startsWith("\uFEFF") ? line.substring(1) : line;
        if (!json.isBlank()) {
          visitor.visit(number, () -> item(json));
        }
      }
    } catch (IOException failure) {
      throw TextFiles.unreadable(file, failure);
    }
  }

  private static @Nullable String next(BufferedReader text) throws IOException {
    return TextFiles.readLine(text, Limits.RECORD_BYTES);
  }

  private Item item(String json) {
    if (json.length() > Limits.RECORD_BYTES) {
      throw new Rejection(Rejection.Code.TOO_LARGE);
    }
    if (json.stripLeading().startsWith("[") || json.strip().equals("{")) {
      throw new BadValue(
          "this is a JSON array or an indented object. Write one whole object on each line, as 'jq"
              + " -c' does");
    }
    return Item.json(spellings.row(contract.fields(), JsonRecords.read(json)));
  }
}
