package dev.lethe.files;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.folder.RecordEditor;
import dev.lethe.folder.RecordEditor.Edit;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.AvroFiles;
import dev.lethe.subject.LookAlike;
import dev.lethe.subject.StandIns;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * An Avro container file. The new one has the same schema, codec and marker, so appends still fit.
 */
final class AvroRows implements FileFormat {
  @Override
  public void pass(Path in, @Nullable Path out, RecordEditor editor) throws IOException {
    try (DataFileReader<Object> old =
            new DataFileReader<>(in.toFile(), new GenericDatumReader<>());
        DataFileWriter<Object> fresh = new DataFileWriter<>(new GenericDatumWriter<>())) {
      Schema schema = old.getSchema();
      byte[] marker = AvroFiles.markerIfWhole(in, old.previousSync());
      if (out != null) {
        old.getMetaKeys().stream()
            .filter(key -> !DataFileWriter.isReservedMeta(key))
            .forEach(key -> fresh.setMeta(key, old.getMeta(key)));
        fresh.setCodec(
            CodecFactory.fromString(
                requireNonNullElse(old.getMetaString(DataFileConstants.CODEC), "null")));
        fresh.create(schema, Files.newOutputStream(out), marker);
      }
      for (Object datum : old) {
        Object record = plain(schema, datum);
        Edit edit = record == null ? Edit.KEEP : editor.edit(record);
        if (out != null && edit != Edit.DELETE) {
          fresh.append(edit == Edit.KEEP ? datum : edited(schema, datum, record));
        }
      }
    }
  }

  private static @Nullable Object plain(Schema schema, @Nullable Object datum) {
    if (datum == null) {
      return null;
    }
    Object value = typed(branch(schema, datum), datum);
    return !schema.isNullable() && datum.equals(standIn(schema)) ? LookAlike.of(value) : value;
  }

  private static Object typed(Schema schema, Object datum) {
    if (datum instanceof GenericRecord record) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      for (Schema.Field field : schema.getFields()) {
        fields.put(field.name(), plain(field.schema(), record.get(field.pos())));
      }
      return fields;
    }
    if (datum instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> entries = new TreeMap<>();
      map.forEach((key, value) -> entries.put(key.toString(), plain(schema.getValueType(), value)));
      return entries;
    }
    if (datum instanceof List<?> list) {
      return new ArrayList<>(
          list.stream().map(item -> plain(schema.getElementType(), item)).toList());
    }
    LogicalType logical = schema.getLogicalType();
    String name = logical == null ? "" : logical.getName();
    if (datum instanceof ByteBuffer || datum instanceof GenericFixed) {
      byte[] bytes =
          datum instanceof GenericFixed fixed
              ? fixed.bytes().clone()
              : RawValues.bytesOf((ByteBuffer) datum);
      return logical instanceof LogicalTypes.Decimal decimal
          ? new BigDecimal(new BigInteger(bytes), decimal.getScale())
          : RawValues.ofBytes(bytes, name.equals("uuid"));
    }
    if (datum instanceof Long time && name.contains("timestamp")) {
      return RawValues.time(time, name.substring(name.lastIndexOf('-') + 1));
    }
    return name.equals("date")
        ? LocalDate.ofEpochDay((Integer) datum)
        : datum instanceof Number || datum instanceof Boolean ? datum : datum.toString();
  }

  /** The old datum with the editor's changes. What has not changed is not converted. */
  private static @Nullable Object edited(
      Schema declared, @Nullable Object datum, @Nullable Object now) {
    if (datum == null || (now == null && declared.isNullable())) {
      return null;
    }
    Schema schema = branch(declared, datum);
    if (datum instanceof GenericRecord record) {
      for (Schema.Field field : schema.getFields()) {
        Object member = now instanceof Map<?, ?> fields ? fields.get(field.name()) : null;
        record.put(field.pos(), edited(field.schema(), record.get(field.pos()), member));
      }
      return record;
    }
    if (datum instanceof Map<?, ?> map && now instanceof Map<?, ?> entries) {
      Map<Object, @Nullable Object> fresh = new LinkedHashMap<>();
      map.forEach(
          (key, value) ->
              fresh.put(key, edited(schema.getValueType(), value, entries.get(key.toString()))));
      return fresh;
    }
    if (datum instanceof List<?> list && now instanceof List<?> items) {
      return IntStream.range(0, list.size())
          .mapToObj(i -> edited(schema.getElementType(), list.get(i), items.get(i)))
          .toList();
    }
    if (now != null && Objects.deepEquals(now, typed(schema, datum))) {
      return datum;
    }
    return now instanceof String
            && schema.getType() == Schema.Type.STRING
            && schema.getLogicalType() == null
        ? now
        : declared.isNullable() ? null : standIn(declared);
  }

  /** What a field that takes no null gets. It reads as a {@link LookAlike}. */
  private static @Nullable Object standIn(Schema schema) {
    boolean plain = schema.getLogicalType() == null;
    return switch (schema.getType()) {
      case STRING -> new Utf8(plain ? RecordShaper.REDACTED : new UUID(0, 0).toString());
      case INT -> plain ? Integer.MIN_VALUE : 0;
      case LONG -> plain ? Long.MIN_VALUE : 0L;
      case FLOAT -> StandIns.REAL;
      case DOUBLE -> (double) StandIns.REAL;
      case BOOLEAN -> false;
      case BYTES -> ByteBuffer.wrap(RawValues.ones(1));
      case FIXED -> new GenericData.Fixed(schema, RawValues.ones(schema.getFixedSize()));
      case ENUM ->
          new GenericData.EnumSymbol(
              schema, requireNonNullElse(schema.getEnumDefault(), schema.getEnumSymbols().get(0)));
      case ARRAY -> List.of();
      case MAP -> Map.of();
      case UNION ->
          schema.getTypes().stream()
              .map(AvroRows::standIn)
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(null);
      case RECORD, NULL -> null;
    };
  }

  private static Schema branch(Schema schema, Object datum) {
    return schema.isUnion()
        ? schema.getTypes().get(GenericData.get().resolveUnion(schema, datum))
        : schema;
  }
}
