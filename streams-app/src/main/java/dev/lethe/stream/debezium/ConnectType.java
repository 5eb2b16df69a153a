package dev.lethe.stream.debezium;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** What Kafka Connect's schema says of a value, in whichever form the converter has written it. */
sealed interface ConnectType {
  ConnectType UNKNOWN = new OfJson(Map.of());

  boolean isKnown();

  /** Such as {@code io.debezium.time.Date}, or else empty. */
  String name();

  boolean isBytes();

  /** A decimal's scale. */
  @Nullable Object scale();

  Function<String, ConnectType> members();

  /** Of an array's items or a map's values. */
  ConnectType element();

  /** The {@code schema} beside a JSON converter's {@code payload}. */
  record OfJson(Map<?, ?> schema) implements ConnectType {
    static ConnectType of(@Nullable Object schema) {
      return schema instanceof Map<?, ?> map ? new OfJson(map) : UNKNOWN;
    }

    @Override
    public boolean isKnown() {
      return !schema.isEmpty();
    }

    @Override
    public String name() {
      return schema.get("name") instanceof String name ? name : "";
    }

    @Override
    public boolean isBytes() {
      return "bytes".equals(schema.get("type"));
    }

    @Override
    public @Nullable Object scale() {
      return schema.get("parameters") instanceof Map<?, ?> parameters
          ? parameters.get("scale")
          : null;
    }

    @Override
    public Function<String, ConnectType> members() {
      Map<String, ConnectType> members = new HashMap<>();
      if (schema.get("fields") instanceof List<?> fields) {
        for (Object field : fields) {
          if (field instanceof Map<?, ?> member && member.get("field") instanceof String name) {
            members.put(name, new OfJson(member));
          }
        }
      }
      return name -> members.getOrDefault(name, UNKNOWN);
    }

    @Override
    public ConnectType element() {
      return of(schema.containsKey("items") ? schema.get("items") : schema.get("values"));
    }
  }

  record OfAvro(Schema schema) implements ConnectType {
    static ConnectType of(Schema declared) {
      List<Schema> types =
          declared.isUnion()
              ? declared.getTypes().stream().filter(type -> !type.isNullable()).toList()
              : List.of(declared);
      return types.size() == 1 ? new OfAvro(types.get(0)) : UNKNOWN;
    }

    @Override
    public boolean isKnown() {
      return true;
    }

    @Override
    public String name() {
      return requireNonNullElse(schema.getProp("connect.name"), "");
    }

    @Override
    public boolean isBytes() {
      return schema.getType() == Schema.Type.BYTES;
    }

    @Override
    public @Nullable Object scale() {
      return schema.getObjectProp("connect.parameters") instanceof Map<?, ?> parameters
          ? parameters.get("scale")
          : null;
    }

    @Override
    public Function<String, ConnectType> members() {
      return name -> {
        Schema.Field member = schema.getType() == Schema.Type.RECORD ? schema.getField(name) : null;
        return member == null ? UNKNOWN : of(member.schema());
      };
    }

    @Override
    public ConnectType element() {
      return switch (schema.getType()) {
        case ARRAY -> of(schema.getElementType());
        case MAP -> of(schema.getValueType());
        default -> UNKNOWN;
      };
    }
  }
}
