package dev.lethe.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.id.Placeholders;
import dev.lethe.keys.Keys;
import dev.lethe.record.AvroRecord;
import dev.lethe.record.Conversions;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes a row out of a decoded record: only declared fields, each in its contract's type and
 * masked. Nothing is copied that a field does not ask for, so nothing undeclared can pass.
 */
public final class RecordShaper {
  public static final String REDACTED = Placeholders.REDACTED;
  private static final int FOLDER_NAME_BYTES = 255;

  private final List<Field> fields;
  private final Keys keys;
  private final boolean masks;
  private final Set<String> unsealed;
  private final Consumer<Map<String, @Nullable Object>> rowCheck;
  private final LongAdder dropped = new LongAdder();

  private RecordShaper(
      List<Field> fields,
      Keys keys,
      boolean masks,
      Consumer<Map<String, @Nullable Object>> rowCheck,
      Set<String> unsealed) {
    this.unsealed = unsealed;
    this.rowCheck = rowCheck;
    this.fields = fields;
    this.keys = keys;
    this.masks = masks;
  }

  /** Masks raw records. A missing key stops this call, not a record. */
  public static RecordShaper masking(Contract contract, Keys keys) {
    keys.token();
    if (contract.masksBy(Masking.Strategy.ENCRYPT)) {
      keys.encryption();
    }
    return new RecordShaper(
        contract.fields(), keys, true, row -> requireStorable(contract, row), Set.of());
  }

  /** Rejects what {@link #masking} would reject, and needs no key. */
  public static RecordShaper validating(Contract contract, Keys keys) {
    return new RecordShaper(
        contract.fields(), keys, false, row -> requireStorable(contract, row), Set.of());
  }

  /** Brings masked records, perhaps of an older contract, to the table's columns. */
  public static RecordShaper storing(Contract contract, Keys keys) {
    return new RecordShaper(contract.storedFields(), keys, false, row -> {}, Set.of());
  }

  /** The same for some of the fields alone. */
  public RecordShaper only(List<Field> some) {
    return new RecordShaper(some, keys, masks, rowCheck, unsealed);
  }

  /** The same, but the encrypted fields with these paths come as {@link Unsealed}. */
  public RecordShaper leavingUnsealed(Set<String> paths) {
    return new RecordShaper(fields, keys, masks, rowCheck, paths);
  }

  /** Throws {@link Rejection} where the record does not fit. */
  public Map<String, @Nullable Object> shape(Map<String, @Nullable Object> record) {
    Map<String, @Nullable Object> row = struct(fields, record, true);
    rowCheck.accept(row);
    return row;
  }

  // What a table could not take must be rejected here, or it would stop the table for good.
  private static void requireStorable(Contract contract, Map<String, @Nullable Object> row) {
    for (String name : contract.isKeyed() ? contract.primaryKey() : List.<String>of()) {
      if (row.entrySet().stream()
          .anyMatch(cell -> cell.getValue() == null && cell.getKey().equalsIgnoreCase(name))) {
        throw new Rejection(Rejection.Code.MISSING_REQUIRED, name);
      }
    }
    for (String name : contract.partitionBy()) {
      if (row.entrySet().stream()
          .anyMatch(
              cell ->
                  cell.getKey().equalsIgnoreCase(name)
                      && cell.getValue() instanceof String text
                      && !namesAFolder(name + text))) {
        throw new Rejection(Rejection.Code.BAD_PARTITION, name);
      }
    }
  }

  private static boolean namesAFolder(String text) {
    long escaped =
        text.chars()
            .filter(next -> next < ' ' || next == 0x7F || "\"#%'*/:=?\\{[]^".indexOf(next) >= 0)
            .count();
    return text.indexOf(0) < 0 && text.getBytes(UTF_8).length + 2 * escaped < FOLDER_NAME_BYTES;
  }

  /** How many undeclared fields have been dropped so far. */
  public long droppedFields() {
    return dropped.sum();
  }

  /** The token of a Kafka key. Keys that differ in any byte keep different tokens. */
  public byte[] keyToken(byte[] key) {
    return keys.token().hex(key).getBytes(UTF_8);
  }

  private Map<String, @Nullable Object> struct(List<Field> members, Map<?, ?> record, boolean top) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    int used = 0;
    for (Field field : members) {
      String name = sourceName(field, members, record);
      used += name == null ? 0 : 1;
      row.put(field.name(), value(field, name == null ? null : record.get(name)));
    }
    count(record.size(), used, top);
    return row;
  }

  /** The checks that follow the fields, for a {@link MaskPlan}. */
  void finish(int given, int used, Map<String, @Nullable Object> partition) {
    count(given, used, true);
    if (!partition.isEmpty()) {
      rowCheck.accept(partition);
    }
  }

  private void count(int given, int used, boolean top) {
    if (top && used == 0 && given > 0) {
      throw new Rejection(Rejection.Code.NO_DECLARED_FIELD);
    }
    if (given > used) {
      dropped.add(given - used);
    }
  }

  // A field that is declared under its own name never also answers to an alias: that could copy
  // a masked field into a clear one.
  static @Nullable String sourceName(Field field, List<Field> members, Map<?, ?> record) {
    if (record.containsKey(field.name())) {
      return field.name();
    }
    if (record instanceof AvroRecord avro) {
      return avro.namesWithAlias(field.name())
          .filter(name -> members.stream().noneMatch(other -> claims(other, field, name, avro)))
          .findFirst()
          .orElse(null);
    }
    return null;
  }

  private static boolean claims(Field other, Field asking, String name, AvroRecord record) {
    return !other.name().equals(asking.name())
        && (other.name().equals(name)
            || record.namesWithAlias(other.name()).anyMatch(name::equals));
  }

  /** One field's value, converted and masked. Throws {@link Rejection} where it does not fit. */
  public @Nullable Object value(Field field, @Nullable Object value) {
    if (value == null) {
      if (field.required()) {
        throw new Rejection(Rejection.Code.MISSING_REQUIRED, field.path());
      }
      return null;
    }
    if (field.masking().isEmpty()) {
      return converted(field, value);
    }
    Masking masking = field.masking().get();
    return switch (masking.strategy()) {
      case NULLIFY -> null;
      case REDACT -> REDACTED;
      case HASH -> secret(CanonicalText.of(toMask(field, value)), text -> keys.token().hex(text));
      case PARTIAL -> PartialMask.apply(Values.text(toMask(field, value)), masking.format());
      case ENCRYPT ->
          unsealed.contains(field.path())
              ? new Unsealed(Values.text(toMask(field, value)))
              : secret(Values.text(toMask(field, value)), text -> keys.encryption().encrypt(text));
    };
  }

  private String secret(String text, UnaryOperator<String> withKey) {
    return masks ? withKey.apply(text) : REDACTED;
  }

  // In a text column the value itself is masked, so that 42.0 gets the token of 42.
  private Object toMask(Field field, Object value) {
    FieldType type = field.type();
    boolean anyValue = type == FieldType.Primitive.STRING || type.isOpen();
    // The token of an object's text is nobody's, so no erasure would find its row.
    boolean passesForOneValue =
        Values.isNested(value)
            && (type == FieldType.Primitive.STRING
                || (type instanceof FieldType.Unknown && field.isMaskedBy(Masking.Strategy.HASH)));
    if (!anyValue || passesForOneValue) {
      return converted(field, value);
    }
    return value instanceof byte[] bytes
        ? Values.utf8(bytes, 0, bytes.length).orElseGet(() -> Values.text(bytes))
        : value;
  }

  private String mapKey(FieldType.MapOf map, String key) {
    if (map.keyMasking().isEmpty()) {
      return key;
    }
    // A check with no key at hand still has to see two spellings fall together.
    String text = CanonicalText.of(key);
    return masks ? keys.token().hex(text) : text;
  }

  private Object converted(Field field, Object value) {
    FieldType type = field.type();
    if (type instanceof FieldType.Struct struct && value instanceof Map<?, ?> record) {
      return struct(struct.fields(), record, false);
    }
    if (type instanceof FieldType.ListOf list && value instanceof List<?> items) {
      List<@Nullable Object> elements = new ArrayList<>(items.size());
      items.forEach(item -> elements.add(value(list.element(), item)));
      return elements;
    }
    if (type instanceof FieldType.MapOf map && value instanceof Map<?, ?> entries) {
      // Sorted, so that equal maps get equal tokens.
      Map<String, @Nullable Object> values = new TreeMap<>();
      entries.forEach(
          (key, item) -> values.put(mapKey(map, (String) key), value(map.value(), item)));
      if (values.size() < entries.size()) {
        throw new Rejection(Rejection.Code.REPEATED_KEY, field.path());
      }
      return values;
    }
    return Conversions.convert(value, type)
        .orElseThrow(() -> new Rejection(Rejection.Code.TYPE_MISMATCH, field.path()));
  }
}
