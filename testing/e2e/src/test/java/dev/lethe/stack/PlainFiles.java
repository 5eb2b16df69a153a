package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.fixture.messy.Planted;
import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.utils.CloseableIterator;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import javax.imageio.ImageIO;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;

/**
 * Writes and reads a generated lake with Parquet's and Delta's own libraries, and none of Lethe's
 * code.
 */
final class PlainFiles {
  private static final Configuration HADOOP = new Configuration();
  private static final ObjectMapper JSON = new ObjectMapper();

  private PlainFiles() {}

  static void write(Planted place, Path path) throws IOException {
    Files.createDirectories(path.getParent());
    if (place.form() == Planted.Form.TABLE) {
      writeTable(place, path);
    } else if (place.form() == Planted.Form.JPEG) {
      ImageIO.write(new BufferedImage(64, 64, BufferedImage.TYPE_INT_RGB), "jpg", path.toFile());
    } else {
      try (OutputStream file = Files.newOutputStream(path);
          OutputStream out = isGzip(path) ? new GZIPOutputStream(file) : file) {
        for (Planted.Row line : place.rows()) {
          out.write((line.cells().get("line") + "\n").getBytes(UTF_8));
        }
      }
    }
  }

  /**
   * One overwrite for each version, with statistics in the log. Spark would take a second for each.
   */
  private static void writeTable(Planted place, Path table) throws IOException {
    Path log = Files.createDirectories(table.resolve("_delta_log"));
    long now = System.currentTimeMillis();
    Map<String, Object> metadata =
        Map.of(
            "id",
            UUID.randomUUID().toString(),
            "format",
            Map.of("provider", "parquet", "options", Map.of()),
            "schemaString",
            JSON.writeValueAsString(deltaType(place.sample())),
            "partitionColumns",
            List.of(),
            "configuration",
            Map.of(),
            "createdTime",
            now);
    List<Map<String, Object>> opening =
        List.of(
            Map.of("protocol", Map.of("minReaderVersion", 1, "minWriterVersion", 2)),
            Map.of("metaData", metadata));
    int version = 0;
    for (List<Map<String, Object>> rows : place.versions()) {
      String file = "part-00000-" + UUID.randomUUID() + "-c000.snappy.parquet";
      writeParquet(table.resolve(file), place.sample(), rows);
      List<Map<String, Object>> actions = new ArrayList<>(opening);
      actions.add(
          0,
          Map.of(
              "commitInfo",
              Map.of(
                  "timestamp",
                  now,
                  "operation",
                  "WRITE",
                  "operationParameters",
                  Map.of("mode", "Overwrite"))));
      actions.add(
          Map.of(
              "add",
              Map.of(
                  "path",
                  file,
                  "partitionValues",
                  Map.of(),
                  "size",
                  Files.size(table.resolve(file)),
                  "modificationTime",
                  now,
                  "dataChange",
                  true,
                  "stats",
                  statistics(rows))));
      Files.write(
          log.resolve("%020d.json".formatted(version++)),
          actions.stream().map(action -> JSON.valueToTree(action).toString()).toList());
      opening =
          List.of(
              Map.of("remove", Map.of("path", file, "deletionTimestamp", now, "dataChange", true)));
    }
  }

  private static String statistics(List<Map<String, Object>> rows) throws IOException {
    Map<String, String> least = new TreeMap<>();
    Map<String, String> most = new TreeMap<>();
    rows.forEach(
        row ->
            row.forEach(
                (column, value) -> {
                  if (value instanceof String text) {
                    least.merge(column, text, BinaryOperator.minBy(Comparator.naturalOrder()));
                    most.merge(column, text, BinaryOperator.maxBy(Comparator.naturalOrder()));
                  }
                }));
    return JSON.writeValueAsString(
        Map.of("numRecords", rows.size(), "minValues", least, "maxValues", most));
  }

  private static Object deltaType(Object value) {
    if (value instanceof Map<?, ?> struct) {
      return Map.of(
          "type",
          "struct",
          "fields",
          struct.entrySet().stream()
              .map(
                  field ->
                      Map.of(
                          "name",
                          field.getKey(),
                          "type",
                          deltaType(field.getValue()),
                          "nullable",
                          true,
                          "metadata",
                          Map.of()))
              .toList());
    }
    return value instanceof Long ? "long" : value instanceof LocalDate ? "date" : "string";
  }

  private static String parquetFields(Map<?, ?> struct) {
    return struct.entrySet().stream()
        .map(
            field ->
                (field.getValue() instanceof Map<?, ?> inner
                        ? "optional group %s " + parquetFields(inner)
                        : field.getValue() instanceof Long
                            ? "optional int64 %s;"
                            : field.getValue() instanceof LocalDate
                                ? "optional int32 %s (DATE);"
                                : "optional binary %s (STRING);")
                    .formatted(field.getKey()))
        .collect(joining(" ", "{", "}"));
  }

  private static void writeParquet(
      Path file, Map<String, Object> sample, List<Map<String, Object>> rows) throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message row " + parquetFields(sample));
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(HADOOP)
            .withType(schema)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .build()) {
      for (Map<String, Object> row : rows) {
        writer.write(fill(new SimpleGroup(schema), row));
      }
    }
  }

  private static Group fill(Group group, Map<?, ?> cells) {
    cells.forEach(
        (name, value) -> {
          String column = (String) name;
          if (value instanceof Map<?, ?> struct) {
            fill(group.addGroup(column), struct);
          } else if (value instanceof Long number) {
            group.add(column, number.longValue());
          } else if (value instanceof LocalDate day) {
            group.add(column, (int) day.toEpochDay());
          } else {
            group.add(column, (String) value);
          }
        });
    return group;
  }

  /** The rows of the files that Kernel lists as a table's current ones. */
  static List<Map<String, Object>> currentRows(Path table) throws IOException {
    Engine engine = DefaultEngine.create(HADOOP);
    List<Map<String, Object>> rows = new ArrayList<>();
    try (CloseableIterator<FilteredColumnarBatch> batches =
        Table.forPath(engine, table.toString())
            .getLatestSnapshot(engine)
            .getScanBuilder()
            .build()
            .getScanFiles(engine)) {
      while (batches.hasNext()) {
        for (Row file : batches.next().getRows().toInMemoryList()) {
          rows.addAll(
              records(
                  table.resolve(
                      Path.of(InternalScanFileUtils.getAddFileStatus(file).getPath())
                          .getFileName())));
        }
      }
    }
    return rows;
  }

  /** A Parquet file's rows, and any other file's lines. */
  static List<Map<String, Object>> records(Path file) throws IOException {
    String text = text(file);
    if (!text.startsWith("PAR1")) {
      return text.lines().map(line -> Map.<String, Object>of("line", line)).toList();
    }
    List<Map<String, Object>> rows = new ArrayList<>();
    try (ParquetReader<Group> reader =
        ParquetReader.builder(
                new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toString()))
            .withConf(HADOOP)
            .build()) {
      for (Group row = reader.read(); row != null; row = reader.read()) {
        rows.add(cells(row));
      }
    }
    return rows;
  }

  static String text(Path file) throws IOException {
    try (InputStream stored = Files.newInputStream(file);
        InputStream in = isGzip(file) ? new GZIPInputStream(stored) : stored) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static boolean isGzip(Path file) {
    return file.toString().endsWith(".gz");
  }

  private static Map<String, Object> cells(Group group) {
    Map<String, Object> cells = new LinkedHashMap<>();
    for (Type field : group.getType().getFields()) {
      int at = group.getType().getFieldIndex(field.getName());
      for (int i = 0; i < group.getFieldRepetitionCount(at); i++) {
        cells.put(
            field.getName() + (i == 0 ? "" : i),
            !field.isPrimitive()
                ? cells(group.getGroup(at, i))
                : LogicalTypeAnnotation.dateType().equals(field.getLogicalTypeAnnotation())
                    ? LocalDate.ofEpochDay(group.getInteger(at, i))
                    : group.getValueToString(at, i));
      }
    }
    return cells;
  }
}
