package dev.lethe.delta.purge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A commit, a compacted log, a checksum or a checkpoint in JSON. Each line keeps its length. */
final class EditedLines implements EditedFile {
  private final byte[] bytes;
  private boolean isChanged;
  private boolean fits = true;

  private EditedLines(byte[] bytes) {
    this.bytes = bytes;
  }

  static EditedLines of(Place file, ActionEditor editor) throws IOException {
    try (InputStream in = Store.of(file).open(file).orElseGet(InputStream::nullInputStream)) {
      EditedLines lines = new EditedLines(in.readAllBytes());
      int start = 0;
      for (int end = 0; end <= lines.bytes.length; end++) {
        if (end == lines.bytes.length || lines.bytes[end] == '\n') {
          lines.edit(start, end, editor);
          start = end + 1;
        }
      }
      return lines;
    }
  }

  private void edit(int start, int end, ActionEditor editor) throws IOException {
    String text = new String(bytes, start, end - start, UTF_8);
    if (text.isBlank()) {
      return;
    }
    JsonNode line = Json.readOrMissing(text);
    if (!line.isObject()) {
      throw new IOException("A line is no JSON object");
    }
    boolean edited = line.get("commitInfo") instanceof ObjectNode info && editor.editInfo(info);
    for (String kind : List.of("add", "remove", "cdc")) {
      edited |= edit(line.path(kind), kind.equals("remove"), editor);
    }
    for (JsonNode add : line.path("allFiles")) {
      edited |= edit(add, false, editor);
    }
    if (edited) {
      byte[] shorter = Json.write(line).getBytes(UTF_8);
      isChanged = true;
      fits &= shorter.length <= end - start;
      Arrays.fill(bytes, start, end, (byte) ' ');
      System.arraycopy(shorter, 0, bytes, start, Math.min(shorter.length, end - start));
    }
  }

  private static boolean edit(JsonNode action, boolean isRemoval, ActionEditor editor) {
    return action instanceof ObjectNode file
        && editor.wants(file.path("path").asText())
        && editor.editFile(file, isRemoval);
  }

  @Override
  public boolean isChanged() {
    return isChanged;
  }

  @Override
  public Optional<byte[]> bytes() {
    return fits ? Optional.of(bytes) : Optional.empty();
  }
}
