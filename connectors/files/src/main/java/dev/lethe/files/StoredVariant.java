package dev.lethe.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.json.Json;
import dev.lethe.record.JsonRecords;
import dev.lethe.settings.Installed;
import dev.lethe.subject.LookAlike;
import dev.lethe.table.Variants;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a variant's group in Parquet. Its value is encoded in {@code value}, or shredded
 * into the columns under {@code typed_value}. An object can be partly in each, at any depth.
 */
final class StoredVariant extends LinkedHashMap<String, @Nullable Object> {
  private static final long serialVersionUID = 1;
  private static final Set<String> FIELDS = Set.of("metadata", "value", "typed_value");

  /** By its shape, since older writers give the group no logical type. */
  static boolean isOne(GroupType type) {
    return type.getFieldCount() > 1
        && type.containsField("metadata")
        && type.getFields().stream()
            .allMatch(
                field ->
                    FIELDS.contains(field.getName())
                        && (field.getName().equals("typed_value") || isBytes(field)));
  }

  private static boolean isBytes(Type field) {
    return field.isPrimitive()
        && field.asPrimitiveType().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY
        && field.getLogicalTypeAnnotation() == null;
  }

  String json() {
    return Json.write(Collections.singletonList(whole(this)))
        .transform(list -> list.substring(1, list.length() - 1));
  }

  private @Nullable Object whole(Map<?, ?> parts) {
    Object encoded = parts.get("value") == null ? null : decoded(parts.get("value"));
    Object typed = parts.get("typed_value");
    if (typed instanceof Map<?, ?> fields) {
      Map<Object, @Nullable Object> object =
          new LinkedHashMap<>(encoded instanceof Map<?, ?> rest ? rest : Map.of());
      fields.forEach(
          (name, field) -> {
            Object member = field instanceof Map<?, ?> inner ? whole(inner) : null;
            if (member != null) {
              object.put(name, member);
            }
          });
      return object;
    }
    if (typed instanceof List<?> items) {
      return items.stream().map(item -> whole((Map<?, ?>) item)).toList();
    }
    if (typed == null) {
      return encoded;
    }
    return typed instanceof Number || typed instanceof Boolean
        ? typed
        : new String(bytes(typed), UTF_8);
  }

  private @Nullable Object decoded(Object value) {
    return JsonRecords.readValue(
        Installed.one(Variants.class).json(bytes(value), bytes(requireNonNull(get("metadata")))));
  }

  /** Bytes that are valid UTF-8 have been read as text. */
  private static byte[] bytes(Object value) {
    if (value instanceof LookAlike alike) {
      return bytes(alike.value());
    }
    return value instanceof ByteBuffer buffer
        ? RawValues.bytesOf(buffer)
        : value.toString().getBytes(UTF_8);
  }
}
