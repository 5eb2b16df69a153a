package dev.lethe.stream.debezium;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.SourcePosition;
import dev.lethe.contract.Field;
import dev.lethe.record.AvroRecord;
import dev.lethe.record.Rejection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A decoded key or value of Debezium's, in its envelope or flattened. It never prints. */
public final class DebeziumRecord {
  /** These hold a row's key in clear. */
  public static final String HEADERS = "__debezium.";

  /** On the deletion that a change of the primary key begins with. */
  public static final String NEW_KEY_HEADER = HEADERS + "newkey";

  /** On the creation that it ends with. */
  public static final String OLD_KEY_HEADER = HEADERS + "oldkey";

  private static final Set<String> OPERATIONS = Set.of("r", "c", "u", "d", "t");

  private final Map<?, ?> payload;
  private final ConnectType type;

  private DebeziumRecord(Map<?, ?> payload, ConnectType type) {
    this.payload = payload;
    this.type = type;
  }

  /** Empty for a tombstone that the JSON converter has wrapped, and for a bare value. */
  public static Optional<DebeziumRecord> of(@Nullable Object decoded) {
    if (decoded instanceof AvroRecord avro) {
      return Optional.of(new DebeziumRecord(avro, new ConnectType.OfAvro(avro.schema())));
    }
    if (decoded instanceof Map<?, ?> json
        && json.size() == 2
        && json.containsKey("payload")
        && json.containsKey("schema")
        && !(json.get("schema") instanceof String)) {
      return json.get("payload") instanceof Map<?, ?> inside
          ? Optional.of(new DebeziumRecord(inside, ConnectType.OfJson.of(json.get("schema"))))
          : Optional.empty();
    }
    return decoded instanceof Map<?, ?> bare
        ? Optional.of(new DebeziumRecord(bare, ConnectType.UNKNOWN))
        : Optional.empty();
  }

  /** A header's key has no schema of its own, and the same types as this one. */
  public DebeziumRecord withTypesOf(DebeziumRecord key) {
    return type.isKnown() ? this : new DebeziumRecord(payload, key.type);
  }

  public boolean isFlattened() {
    return !(payload.get("source") instanceof Map && payload.containsKey("op"));
  }

  /**
   * Whether a deletion on this record's topic comes as a record, so that tombstones add nothing.
   */
  public boolean showsDeletions() {
    return !isFlattened() || payload.containsKey("__deleted");
  }

  /** Empty for a logical decoding message, which changes no row. */
  public Optional<SourceChange> change(List<Field> fields, int epoch, boolean hasOldKey) {
    Object given = payload.get(isFlattened() ? "__op" : "op");
    if (isFlattened()) {
      given =
          String.valueOf(payload.get("__deleted")).equals("true")
              ? ChangeColumns.DELETE
              : requireNonNullElse(given, "u");
    }
    String operation = String.valueOf(given);
    if (operation.equals("m")) {
      return Optional.empty();
    }
    SourcePosition position = position(epoch, operation);
    if (operation.equals(ChangeColumns.DELETE) || operation.equals(ChangeColumns.TRUNCATE)) {
      return Optional.of(new SourceChange(operation, position, Map.of(), List.of()));
    }
    DebeziumRecord after =
        part("after")
            .filter(row -> OPERATIONS.contains(operation))
            .orElseThrow(() -> new Rejection(Rejection.Code.NOT_A_CHANGE));
    Function<String, ConnectType> types = after.type.members();
    boolean complete = sendsEveryValue(operation, hasOldKey);
    List<String> unchanged =
        fields.stream()
            .filter(field -> !complete)
            .filter(ConnectValues::isRead)
            .map(Field::name)
            .filter(name -> Toast.isPlaceholder(after.payload.get(name), types.apply(name)))
            .toList();
    Map<?, ?> sent = new LinkedHashMap<>(after.payload);
    unchanged.forEach(sent::remove);
    if (isFlattened()) {
      sent.keySet()
          .removeIf(
              name ->
                  isAdded(name) && fields.stream().noneMatch(field -> field.name().equals(name)));
    }
    return Optional.of(
        new SourceChange(
            operation, position, ConnectValues.struct(sent, after.type, fields), unchanged));
  }

  private @Nullable SourcePosition position(int epoch, String operation) {
    return SourceLog.position(
        this::source, epoch, operation.equals("r") || isIncremental(), !showsDeletions());
  }

  public boolean isIncremental() {
    return "incremental".equals(source("snapshot"));
  }

  /** A field of Debezium's {@code source}, or the one that a flattened record has for it. */
  public @Nullable Object source(String name) {
    if (!isFlattened() && payload.get("source") instanceof Map<?, ?> fields) {
      return fields.get(name);
    }
    // A flattened record's __ts_ms is when the connector sent it, which a replay changes.
    boolean qualified = name.equals("ts_ms") || payload.containsKey("__source_" + name);
    return payload.get((qualified ? "__source_" : "__") + name);
  }

  /**
   * Only an update can leave a value out, and a change of key is one. Oracle's connector also
   * leaves out large objects that it has not read.
   */
  private boolean sendsEveryValue(String operation, boolean hasOldKey) {
    Object connector = source("connector");
    return !"oracle".equals(connector)
        && (operation.equals("r") || (operation.equals("c") && !hasOldKey && connector != null));
  }

  /** The row after the change. */
  public Optional<DebeziumRecord> after() {
    return part("after");
  }

  /** The value as the connector has sent it. */
  public @Nullable Object get(String name) {
    return payload.get(name);
  }

  /** The row as it was before a deletion. Often only its key is true. */
  public Optional<DebeziumRecord> before() {
    return part("before");
  }

  private Optional<DebeziumRecord> part(String name) {
    if (isFlattened()) {
      return Optional.of(this);
    }
    return payload.get(name) instanceof Map<?, ?> row
        ? Optional.of(new DebeziumRecord(row, type.members().apply(name)))
        : Optional.empty();
  }

  /** The names of the source's columns, as far as this record shows them. */
  public List<String> columns() {
    return part("after").stream()
        .flatMap(row -> row.payload.keySet().stream())
        .filter(name -> !isFlattened() || !isAdded(name))
        .map(String::valueOf)
        .toList();
  }

  private static boolean isAdded(Object name) {
    return name.toString().startsWith("__");
  }

  public boolean has(Field field) {
    return payload.get(field.name()) != null;
  }

  /** The plain values of these fields, and of no other. */
  public Map<String, @Nullable Object> only(List<Field> fields) {
    Map<String, @Nullable Object> some = new HashMap<>();
    fields.forEach(field -> some.put(field.name(), payload.get(field.name())));
    return ConnectValues.struct(some, type, fields);
  }
}
