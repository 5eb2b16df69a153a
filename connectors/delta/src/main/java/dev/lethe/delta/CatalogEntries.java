package dev.lethe.delta;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.catalog.UnityCatalog;
import dev.lethe.contract.Contract;
import dev.lethe.json.Json;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableLocator;
import dev.lethe.table.TableMarks;
import dev.lethe.text.Backticks;
import dev.lethe.text.CatalogName;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.StructField;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Registers the tables that Lethe has created, as external tables. */
public final class CatalogEntries {
  private CatalogEntries() {}

  /** Does nothing for another program's table, or one that the catalog has. */
  public static void register(Deployment deployment, Contract contract, LakeTable table) {
    Snapshot snapshot = table.require();
    if (TableMarks.of(DeltaSnapshot.of(snapshot)).map(TableMarks::adopted).orElse(true)) {
      return;
    }
    TableLocator locator = deployment.locator();
    locator.requireOwnName(contract);
    Optional<UnityCatalog> catalog = locator.catalog();
    Optional<CatalogName> name = catalog.flatMap(any -> locator.nameOf(contract));
    if (name.isPresent() && catalog.orElseThrow().find(name.get()).isEmpty()) {
      catalog.orElseThrow().register(name.get(), table.folder(), columns(snapshot));
    }
  }

  private static List<Map<String, Object>> columns(Snapshot snapshot) {
    JsonNode fields =
        Json.read(snapshot.getSchema().toJson(), JsonNode.class, "The schema").path("fields");
    return IntStream.range(0, fields.size())
        .mapToObj(position -> column(snapshot, position, fields.get(position)))
        .toList();
  }

  private static Map<String, Object> column(Snapshot snapshot, int position, JsonNode json) {
    StructField column = snapshot.getSchema().at(position);
    String type = typeText(json.path("type"));
    Map<String, Object> entry =
        new HashMap<>(
            Map.of(
                "name",
                column.getName(),
                "position",
                position,
                "nullable",
                column.isNullable(),
                "type_json",
                json.toString(),
                "type_text",
                type,
                "type_name",
                type.equals("bigint")
                    ? "LONG"
                    : type.replaceFirst("(?s)[<(].*", "").toUpperCase(Locale.ROOT)));
    if (column.getDataType() instanceof DecimalType decimal) {
      entry.putAll(
          Map.of("type_precision", decimal.getPrecision(), "type_scale", decimal.getScale()));
    }
    if (snapshot.getPartitionColumnNames().contains(column.getName())) {
      entry.put("partition_index", snapshot.getPartitionColumnNames().indexOf(column.getName()));
    }
    return entry;
  }

  /** From Delta's JSON, for the types that Lethe writes. */
  private static String typeText(JsonNode type) {
    return switch (type.isTextual() ? type.asText() : type.path("type").asText()) {
      case "long" -> "bigint";
      case "integer" -> "int";
      case "array" -> "array<" + typeText(type.path("elementType")) + ">";
      case "map" -> "map<string," + typeText(type.path("valueType")) + ">";
      case "struct" ->
          type.path("fields")
              .valueStream()
              .map(
                  field ->
                      Backticks.around(field.path("name").asText())
                          + ":"
                          + typeText(field.path("type")))
              .collect(joining(",", "struct<", ">"));
      default -> type.asText();
    };
  }
}
