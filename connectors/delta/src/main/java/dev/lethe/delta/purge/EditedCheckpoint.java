package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.settings.Place;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetFileReader;

/**
 * A checkpoint, one part of one, or a sidecar, in Parquet. An edit only changes or drops values.
 */
final class EditedCheckpoint implements EditedFile {
  private static final List<String> KINDS = List.of("add", "remove");

  private final Place file;
  private final Map<ColumnDescriptor, Map<Long, Optional<String>>> cells = new HashMap<>();
  private long rows;

  private EditedCheckpoint(Place file) {
    this.file = file;
  }

  static EditedCheckpoint of(Place file, ActionEditor editor) throws IOException {
    EditedCheckpoint edited = new EditedCheckpoint(file);
    try (ParquetFileReader reader = ParquetFiles.open(file)) {
      List<ColumnDescriptor> columns = reader.getFileMetaData().getSchema().getColumns();
      ParquetFiles.forEachRow(reader, row -> edited.edit(row, columns, editor));
    }
    return edited;
  }

  private void edit(Group row, List<ColumnDescriptor> columns, ActionEditor editor) {
    for (String kind : KINDS) {
      if (row.getType().containsField(kind)
          && row.getFieldRepetitionCount(kind) > 0
          && row.getGroup(kind, 0).getFieldRepetitionCount("path") > 0
          && editor.wants(row.getGroup(kind, 0).getString("path", 0))) {
        ObjectNode before = ParquetRows.asJson(row.getGroup(kind, 0));
        if (before.get("partitionValues") instanceof ObjectNode map) {
          ObjectNode values = before.putObject("partitionValues");
          map.valueStream()
              .flatMap(JsonNode::valueStream)
              .forEach(entry -> values.set(entry.path("key").asText(), entry.get("value")));
        }
        ObjectNode after = before.deepCopy();
        if (editor.editFile(after, kind.equals("remove"))) {
          columns.stream()
              .filter(column -> column.getPath()[0].equals(kind))
              .forEach(column -> note(column, at(before, column), at(after, column)));
        }
      }
    }
    rows++;
  }

  private void note(ColumnDescriptor column, JsonNode before, JsonNode after) {
    if (!before.equals(after)) {
      cells
          .computeIfAbsent(column, same -> new HashMap<>())
          .put(rows, Optional.ofNullable(after.textValue()));
    }
  }

  private static JsonNode at(JsonNode action, ColumnDescriptor column) {
    JsonNode found = action;
    for (int step = 1; step < column.getPath().length; step++) {
      found = found.path(column.getPath()[step]);
    }
    return found;
  }

  @Override
  public boolean isChanged() {
    return !cells.isEmpty();
  }

  @Override
  public Optional<byte[]> bytes() throws IOException {
    return ParquetPatch.apply(file, cells);
  }
}
