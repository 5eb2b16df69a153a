package dev.lethe.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.json.Json;
import io.delta.kernel.Snapshot;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.VariantType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Lets Kernel read tables with the two types that it cannot: {@code void} and {@code variant}. */
final class UnreadTypes {
  private static final String WAS_VOID = "lethe.void";

  /** How a variant is stored. Its shredded parts lie beside these two. */
  static final StructType VARIANT =
      new StructType().add("value", BinaryType.BINARY).add("metadata", BinaryType.BINARY);

  private UnreadTypes() {}

  /** The metadata with an integer, which no file has a value for, in the place of each void. */
  public static Optional<Metadata> withoutVoid(Metadata metadata) {
    if (!metadata.getSchemaString().contains("\"void\"")) {
      return Optional.empty();
    }
    JsonNode schema = Json.read(metadata.getSchemaString(), JsonNode.class, "The table's schema");
    return replaceVoid(schema)
        ? Optional.of(
            metadata.withNewSchema(DataTypeJsonSerDe.deserializeStructType(Json.write(schema))))
        : Optional.empty();
  }

  /** Kernel must not commit on such a snapshot, or the table would get that integer. */
  public static boolean hidesVoid(Snapshot snapshot) {
    return snapshot.getMetadata().getSchemaString().contains("\"" + WAS_VOID + "\"");
  }

  private static boolean replaceVoid(JsonNode node) {
    boolean found = false;
    for (String key : List.of("type", "elementType", "valueType")) {
      if (node.path(key).asText().equals("void")) {
        ((ObjectNode) node).put(key, "integer");
        found = true;
      } else if (node.path(key).isObject()) {
        found |= replaceVoid(node.get(key));
      }
    }
    for (JsonNode field : node.path("fields")) {
      if (replaceVoid(field)) {
        field.withObject("/metadata").put(WAS_VOID, true);
        found = true;
      }
    }
    return found;
  }

  /** The type with which Kernel's Parquet reader can read a column. */
  public static DataType readable(DataType type) {
    if (type instanceof StructType struct) {
      return new StructType(
          struct.fields().stream()
              .map(field -> field.withDataType(readable(field.getDataType())))
              .toList());
    }
    if (type instanceof ArrayType array) {
      return new ArrayType(array.getElementField().withDataType(readable(array.getElementType())));
    }
    if (type instanceof MapType map) {
      return new MapType(
          map.getKeyField(), map.getValueField().withDataType(readable(map.getValueType())));
    }
    return type instanceof VariantType ? VARIANT : type;
  }

  /** With column mapping, Kernel refuses a batch that has another type than the table says. */
  static ColumnarBatch asDeclared(ColumnarBatch read, StructType declared) {
    return read.getSchema().equals(declared)
        ? read
        : new DefaultColumnarBatch(
            read.getSize(),
            declared,
            IntStream.range(0, declared.length())
                .mapToObj(read::getColumnVector)
                .toArray(ColumnVector[]::new));
  }
}
