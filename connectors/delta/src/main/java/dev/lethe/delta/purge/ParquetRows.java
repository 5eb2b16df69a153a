package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.lethe.json.Json;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Gives a Parquet row the shape that a commit's JSON has, with every value as text. */
final class ParquetRows {
  private ParquetRows() {}

  static ObjectNode asJson(Group row) {
    ObjectNode json = Json.object();
    for (int field = 0; field < row.getType().getFieldCount(); field++) {
      Type type = row.getType().getType(field);
      for (int i = 0; i < row.getFieldRepetitionCount(field); i++) {
        JsonNode value =
            type.isPrimitive()
                ? TextNode.valueOf(text(row, field, i))
                : asJson(row.getGroup(field, i));
        if (type.isRepetition(Type.Repetition.REPEATED)) {
          json.withArrayProperty(type.getName()).add(value);
        } else {
          json.set(type.getName(), value);
        }
      }
    }
    return json;
  }

  private static String text(Group row, int field, int index) {
    PrimitiveType type = row.getType().getType(field).asPrimitiveType();
    // A date is stored as a number of days.
    return type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT32
        ? type.stringifier().stringify(row.getInteger(field, index))
        : row.getValueToString(field, index);
  }
}
