package dev.lethe.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.text.CatalogName;

/**
 * A table as the catalog describes it.
 *
 * @param id the catalog's own, which a rename keeps
 * @param kind such as {@code EXTERNAL}, {@code MANAGED} or {@code VIEW}
 */
public record CatalogTable(
    CatalogName name, String id, String kind, String format, String location) {
  static CatalogTable of(JsonNode table) {
    return new CatalogTable(
        new CatalogName(
            table.path("catalog_name").asText(),
            table.path("schema_name").asText(),
            table.path("name").asText()),
        table.path("table_id").asText(),
        table.path("table_type").asText(),
        table.path("data_source_format").asText(""),
        table.path("storage_location").asText(""));
  }

  public boolean isDelta() {
    return format.equals("DELTA") && !location.isEmpty();
  }

  /** Whether it may be a Delta table, whose folder the catalog keeps to itself. */
  public boolean isWithheld() {
    return (format.equals("DELTA") && location.isEmpty())
        || (format.isEmpty() && !kind.equals("FOREIGN"));
  }

  /** A plain view stores no rows. */
  public boolean isView() {
    return kind.equals("VIEW") || kind.equals("METRIC_VIEW");
  }
}
