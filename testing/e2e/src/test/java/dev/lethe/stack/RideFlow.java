package dev.lethe.stack;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.json.Json;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.JsonRecords;
import dev.lethe.subject.TableScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/**
 * Generated people in the public RideFlow deployment, and a judge that shares no code with the
 * eraser.
 */
final class RideFlow {
  static final String SALT = "pepper";
  private static final int RIDERS = 6;

  private final TestDeployment lake;
  private final Map<String, Set<String>> rowsBefore = new HashMap<>();
  private final Map<String, Long> versions = new HashMap<>();

  /** For each rider, every personal value in every form that was stored. */
  private final Map<Integer, Set<String>> planted = new HashMap<>();

  RideFlow(TestDeployment lake) {
    this.lake = lake;
  }

  static String id(int rider) {
    return "rdr-" + rider + "-7f3a";
  }

  /** Sends the streamed tables' rows, and writes the others as LakeLogic would. */
  void fill() {
    for (TableScope table : lake.deployment().tables()) {
      boolean streamed = lake.deployment().settings().streams().containsKey(table.name());
      List<Map<String, Object>> rows =
          IntStream.range(0, 2 * RIDERS)
              .mapToObj(i -> row(table.contract(), i % RIDERS, i, streamed))
              .toList();
      if (streamed) {
        lake.send(table.name(), rows.stream().map(Json::write).toArray(String[]::new));
      } else if (!table.hasPersonalFields()) {
        // Spark would spend a second on each, and no erasure may touch these at all.
        TableDefinition definition = new TableDefinition(lake.deployment(), table);
        definition.createIfMissing();
        RecordShaper shaper = RecordShaper.masking(table.contract(), lake.deployment().keys());
        new Append(
                definition.table(),
                definition.table().require(),
                rows.stream().map(row -> shaper.shape(JsonRecords.read(Json.write(row)))).toList(),
                List.of())
            .commit(Map.of());
      } else {
        String schema =
            table.contract().fields().stream()
                .map(field -> "`" + field.name() + "` " + type(field))
                .collect(joining(","));
        SparkSession spark = Servers.SPARK.session();
        spark
            .read()
            .schema(schema)
            .json(spark.createDataset(rows.stream().map(Json::write).toList(), Encoders.STRING()))
            .coalesce(1)
            .write()
            .format("delta")
            .save(lake.table(table.name()).folder().toString());
      }
    }
    lake.deployment().settings().streams().keySet().forEach(lake::land);
  }

  private static String type(Field field) {
    return field.isMaskedToText() ? "string" : field.type().toString().toLowerCase(Locale.ROOT);
  }

  private Map<String, Object> row(Contract table, int rider, int number, boolean streamed) {
    boolean aboutRider =
        Stream.of("rider_id", "user_id", "recipient_email")
            .anyMatch(name -> table.field(name).isPresent());
    String who = (aboutRider ? "rider" : "driver") + rider;
    Map<String, Object> row = new LinkedHashMap<>();
    for (Field field : table.fields()) {
      Object value = value(field, who, rider, number);
      Object stored =
          streamed || field.masking().isEmpty()
              ? value
              : field.isMaskedBy(Masking.Strategy.HASH) ? sha256(SALT + value) : "***REDACTED***";
      row.put(field.name(), stored);
      if (aboutRider
          && field.personal()
          && !field.name().endsWith("r_id")
          && !stored.equals("***REDACTED***")) {
        Object inTable =
            streamed && field.isMaskedBy(Masking.Strategy.HASH) ? hmac(value.toString()) : stored;
        planted
            .computeIfAbsent(rider, key -> new HashSet<>())
            .addAll(List.of(value.toString(), inTable.toString()));
      }
    }
    return row;
  }

  private static Object value(Field field, String who, int rider, int number) {
    return switch (field.name().replace("recipient_", "").replace("user_id", "rider_id")) {
      case "rider_id" -> id(rider);
      case "driver_id" -> "drv-" + (rider + 1) % RIDERS;
      case "email" -> who + "@example.com";
      case "phone" -> "+44770090" + (who.startsWith("rider") ? "010" : "020") + rider;
      default ->
          switch (type(field)) {
            case "string" -> field.personal() ? field.name() + " of " + who : "v" + number;
            case "boolean" -> true;
            case "date" -> "2026-01-02";
            case "timestamp" -> "2026-01-02T03:04:05.000006Z";
            default -> number;
          };
    };
  }

  private static String sha256(String text) {
    return DigestUtils.sha256Hex(text);
  }

  private String hmac(String text) {
    return lake.deployment().keys().token().hex(text);
  }

  String[] personalValues(int rider) {
    return planted.get(rider).toArray(String[]::new);
  }

  /** Notes how every table stands. */
  void remember() {
    for (TableScope table : lake.deployment().tables()) {
      if (!Objects.equals(
          versions.put(table.name(), lake.version(table.name())), lake.version(table.name()))) {
        rowsBefore.put(table.name(), read(table.name()));
      }
    }
  }

  /**
   * Asserts that nobody else's rows have changed, and answers the tables that still hold the rider.
   */
  List<String> judge(int rider) {
    List<String> ids = List.of(id(rider), sha256(SALT + id(rider)), hmac(id(rider)));
    List<String> holding = new ArrayList<>();
    for (TableScope table : lake.deployment().tables()) {
      Set<String> before = rowsBefore.get(table.name());
      Set<String> after =
          versions.get(table.name()) == lake.version(table.name()) ? before : read(table.name());
      List<String> others =
          before.stream()
              .filter(
                  row ->
                      Stream.concat(ids.stream(), planted.get(rider).stream())
                          .noneMatch(row::contains))
              .toList();
      assertThat(after).as(table.name()).hasSameSizeAs(before).containsAll(others);
      Stream<String> personalIds =
          table.contract().personalFields().stream()
              .flatMap(field -> ids.stream().map(id -> "\"" + field.name() + "\":\"" + id));
      if (Stream.concat(personalIds, planted.get(rider).stream())
          .anyMatch(after.toString()::contains)) {
        holding.add(table.name());
      }
    }
    return holding;
  }

  // Erased rows can become equal, so each repeat gets a number.
  private Set<String> read(String table) {
    if (!lake.deployment().table(table).hasPersonalFields()) {
      return Set.of("version " + lake.version(table));
    }
    Set<String> rows = new HashSet<>();
    for (String row : KernelRows.asJson(lake.table(table).folder().toString())) {
      IntStream.iterate(0, i -> i + 1).filter(i -> rows.add(row + i)).findFirst().orElseThrow();
    }
    return rows;
  }
}
