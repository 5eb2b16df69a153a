package dev.lethe.files;

import static java.util.Objects.requireNonNull;

import dev.lethe.masking.RecordShaper;
import dev.lethe.subject.LookAlike;
import dev.lethe.subject.StandIns;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Turns a Parquet row into maps and lists, and their changes back into a row. */
final class ParquetGroups {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private ParquetGroups() {}

  static Object plain(Group group) {
    if (isMap(group.getType())) {
      Map<String, @Nullable Object> entries = new TreeMap<>();
      for (int i = 0; i < group.getFieldRepetitionCount(0); i++) {
        entries.put(String.valueOf(field(group.getGroup(0, i), 0)), field(group.getGroup(0, i), 1));
      }
      return entries;
    }
    if (isList(group.getType())) {
      return new ArrayList<>(
          IntStream.range(0, group.getFieldRepetitionCount(0))
              .mapToObj(i -> field(group.getGroup(0, i), 0))
              .toList());
    }
    Map<String, @Nullable Object> fields =
        StoredVariant.isOne(group.getType()) ? new StoredVariant() : new LinkedHashMap<>();
    for (int field = 0; field < group.getType().getFieldCount(); field++) {
      fields.put(group.getType().getFieldName(field), field(group, field));
    }
    return isOldList(group.getType()) ? requireNonNull(fields.values().iterator().next()) : fields;
  }

  private static @Nullable Object field(Group group, int field) {
    int count = group.getFieldRepetitionCount(field);
    if (group.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
      return new ArrayList<>(
          IntStream.range(0, count).mapToObj(i -> value(group, field, i)).toList());
    }
    return count == 0 ? null : value(group, field, 0);
  }

  private static @Nullable Object value(Group group, int field, int index) {
    Type type = group.getType().getType(field);
    if (!type.isPrimitive()) {
      return plain(group.getGroup(field, index));
    }
    Object stored = stored(group, field, index);
    Object value = typed(stored, type.asPrimitiveType());
    return !type.isRepetition(Type.Repetition.OPTIONAL)
            && stored.equals(standIn(type.asPrimitiveType()))
        ? LookAlike.of(value)
        : value;
  }

  private static Object typed(Object stored, PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      return new BigDecimal(
          stored instanceof Binary bytes
              ? new BigInteger(bytes.getBytes())
              : BigInteger.valueOf(((Number) stored).longValue()),
          decimal.getScale());
    }
    if (logical instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time) {
      return RawValues.time((Long) stored, time.getUnit().name());
    }
    if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
      NanoTime time = NanoTime.fromBinary((Binary) stored);
      return Instant.EPOCH
          .plus(time.getJulianDay() - JULIAN_DAY_OF_1970, ChronoUnit.DAYS)
          .plusNanos(time.getTimeOfDayNanos());
    }
    if (logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation whole
        && !whole.isSigned()) {
      return new BigDecimal(
          stored instanceof Integer small
              ? Integer.toUnsignedString(small)
              : Long.toUnsignedString((Long) stored));
    }
    return stored instanceof Binary bytes
        ? RawValues.ofBytes(bytes.getBytes(), LogicalTypeAnnotation.uuidType().equals(logical))
        : LogicalTypeAnnotation.dateType().equals(logical)
            ? LocalDate.ofEpochDay((Integer) stored)
            : stored;
  }

  /**
   * Fills a new row from the old one and the editor's changes. What has not changed is not
   * converted.
   */
  static Group edited(Group old, @Nullable Object now, Group fresh) {
    GroupType type = old.getType();
    if (isMap(type) || isList(type)) {
      for (int i = 0; now != null && i < old.getFieldRepetitionCount(0); i++) {
        Group entry = old.getGroup(0, i);
        Group copy = fresh.addGroup(0);
        if (now instanceof Map<?, ?> entries) {
          editField(entry, 0, field(entry, 0), copy);
          editField(entry, 1, entries.get(String.valueOf(field(entry, 0))), copy);
        } else {
          editField(entry, 0, ((List<?>) now).get(i), copy);
        }
      }
      return fresh;
    }
    for (int field = 0; field < type.getFieldCount(); field++) {
      editField(
          old,
          field,
          now instanceof Map<?, ?> fields ? fields.get(type.getFieldName(field)) : now,
          fresh);
    }
    return fresh;
  }

  private static void editField(Group old, int field, @Nullable Object now, Group fresh) {
    Type type = old.getType().getType(field);
    for (int i = 0;
        i < old.getFieldRepetitionCount(field)
            && (now != null || type.isRepetition(Type.Repetition.REQUIRED));
        i++) {
      Object item =
          type.isRepetition(Type.Repetition.REPEATED)
              ? ((List<?>) requireNonNull(now)).get(i)
              : now;
      if (!type.isPrimitive()) {
        edited(old.getGroup(field, i), item, fresh.addGroup(field));
      } else if (item != null && item.equals(value(old, field, i))) {
        add(fresh, field, stored(old, field, i));
      } else if (item instanceof String text
          && type.asPrimitiveType().getPrimitiveTypeName()
              == PrimitiveType.PrimitiveTypeName.BINARY) {
        fresh.add(field, text);
      } else if (!type.isRepetition(Type.Repetition.OPTIONAL)) {
        add(fresh, field, standIn(type.asPrimitiveType()));
      }
    }
  }

  private static Object stored(Group group, int field, int index) {
    return switch (group.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> Boolean.valueOf(group.getBoolean(field, index));
      case INT32 -> Integer.valueOf(group.getInteger(field, index));
      case INT64 -> Long.valueOf(group.getLong(field, index));
      case FLOAT -> Float.valueOf(group.getFloat(field, index));
      case DOUBLE -> Double.valueOf(group.getDouble(field, index));
      case INT96 -> group.getInt96(field, index);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> group.getBinary(field, index);
    };
  }

  private static void add(Group group, int field, Object stored) {
    switch (group.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(field, (boolean) (Boolean) stored);
      case INT32 -> group.add(field, (int) (Integer) stored);
      case INT64 -> group.add(field, (long) (Long) stored);
      case FLOAT -> group.add(field, (float) (Float) stored);
      case DOUBLE -> group.add(field, (double) (Double) stored);
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> group.add(field, (Binary) stored);
    }
  }

  /** What a column that takes no null gets. It reads as a {@link LookAlike}. */
  private static Object standIn(PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    boolean decimal = logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
    // Zero could be someone's id, and a time has no room for the lowest number.
    int annotated =
        decimal || logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation ? -1 : 0;
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> false;
      case INT32 -> Integer.valueOf(logical == null ? Integer.MIN_VALUE : annotated);
      case INT64 -> Long.valueOf(logical == null ? Long.MIN_VALUE : annotated);
      case FLOAT -> Float.valueOf(StandIns.REAL);
      case DOUBLE -> Double.valueOf(StandIns.REAL);
      case INT96 -> new NanoTime((int) JULIAN_DAY_OF_1970, 0).toBinary();
      case BINARY ->
          decimal
              ? Binary.fromConstantByteArray(RawValues.ones(1))
              : Binary.fromString(RecordShaper.REDACTED);
      case FIXED_LEN_BYTE_ARRAY ->
          Binary.fromConstantByteArray(RawValues.ones(type.getTypeLength()));
    };
  }

  private static boolean isMap(GroupType type) {
    return type.getLogicalTypeAnnotation() != null
        && !isOldList(type)
        && !isList(type)
        && type.getFieldCount() == 1
        && !type.getType(0).isPrimitive()
        && type.getType(0).asGroupType().getFieldCount() == 2;
  }

  private static boolean isList(GroupType type) {
    return LogicalTypeAnnotation.listType().equals(type.getLogicalTypeAnnotation())
        && !isOldList(type);
  }

  /** Older writers repeat the item itself, with no group around each. */
  private static boolean isOldList(GroupType type) {
    Type item = type.getType(0);
    return LogicalTypeAnnotation.listType().equals(type.getLogicalTypeAnnotation())
        && (item.isPrimitive()
            || item.asGroupType().getFieldCount() != 1
            || item.getName().matches("array|.*_tuple"));
  }
}
