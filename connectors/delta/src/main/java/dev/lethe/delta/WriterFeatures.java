package dev.lethe.delta;

import dev.lethe.json.Json;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.StructField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells which of a table's features Lethe's own commits would fail to honour. */
public final class WriterFeatures {
  /** A commit of files or of properties honours these, as far as the checks below find. */
  private static final Set<String> KNOWN =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "checkpointProtection",
          "clustering",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "generatedColumns",
          "identityColumns",
          "inCommitTimestamp",
          "invariants",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantShredding",
          "variantShredding-preview",
          "variantType",
          "variantType-preview");

  private WriterFeatures() {}

  public static boolean isOn(Snapshot snapshot, String property) {
    return "true".equalsIgnoreCase(snapshot.getTableProperties().get(property));
  }

  public static boolean mapsColumns(Snapshot snapshot) {
    return !snapshot
        .getTableProperties()
        .getOrDefault("delta.columnMapping.mode", "none")
        .equals("none");
  }

  public static boolean isClustered(Snapshot snapshot) {
    return snapshot.getProtocol().getWriterFeatures().contains("clustering");
  }

  /** delta-rs can write NOT NULL without the feature that Spark wants for it. */
  public static boolean isRefusedBySpark(Snapshot snapshot) {
    return snapshot.getProtocol().getMinWriterVersion() == 7
        && !snapshot.getProtocol().getWriterFeatures().contains("invariants")
        && allColumns(snapshot).anyMatch(column -> !column.isNullable());
  }

  /** Whether Lethe can set the table's properties without an engine. */
  public static boolean allowProperties(Snapshot snapshot) {
    return snapshot.getProtocol().getMinWriterVersion() <= 7
        && KNOWN.containsAll(snapshot.getProtocol().getWriterFeatures())
        && !OtherReaders.hasUniForm(snapshot);
  }

  /** Whether it can also drop rows, and change the values of these top-level columns. */
  public static boolean allowRewrite(Snapshot snapshot, List<StructField> changed) {
    // These want change files, or manifests for other engines, beside the commit.
    boolean wantsMoreFiles =
        isOn(snapshot, "delta.enableChangeDataFeed") || isOn(snapshot, OtherReaders.MANIFESTS);
    String expressions = expressions(snapshot).toLowerCase(Locale.ROOT);
    // A clustering column must have bounds, which we cannot write for every new value.
    String clustering =
        isClustered(snapshot)
            ? snapshot.getDomainMetadata("delta.clustering").orElse("").toLowerCase(Locale.ROOT)
            : "";
    // Without column mapping these names are not the files', and Kernel would still answer with
    // them.
    boolean hasLeftoverNames =
        !mapsColumns(snapshot)
            && allColumns(snapshot)
                .anyMatch(
                    column -> !ColumnMapping.getPhysicalName(column).equals(column.getName()));
    for (StructField column : changed) {
      String physical = Json.write(ColumnMapping.getPhysicalName(column)).toLowerCase(Locale.ROOT);
      if (mentions(expressions, column.getName())
          || clustering.contains("[" + physical)
          || withMembers(column).anyMatch(WriterFeatures::isComputed)) {
        return false;
      }
    }
    return allowProperties(snapshot) && !wantsMoreFiles && !hasLeftoverNames;
  }

  // Only an engine can evaluate SQL. A name that may be spelt with escapes counts as mentioned.
  private static boolean mentions(String text, String name) {
    return !text.isBlank()
        && (!name.matches("[\\w -]+") || text.contains(name.toLowerCase(Locale.ROOT)));
  }

  private static String expressions(Snapshot snapshot) {
    Stream<Object> checks =
        snapshot.getTableProperties().entrySet().stream()
            .filter(
                property ->
                    property.getKey().toLowerCase(Locale.ROOT).startsWith("delta.constraints."))
            .map(Map.Entry::getValue);
    Stream<Object> ofColumns =
        allColumns(snapshot)
            .flatMap(
                column ->
                    Stream.of("delta.invariants", "delta.generationExpression")
                        .flatMap(key -> Stream.ofNullable(column.getMetadata().get(key))));
    return Stream.concat(checks, ofColumns).map(String::valueOf).collect(Collectors.joining(" "));
  }

  private static boolean isComputed(StructField column) {
    return column.getMetadata().contains("delta.generationExpression")
        || column.getMetadata().contains("delta.identity.start");
  }

  private static Stream<StructField> allColumns(Snapshot snapshot) {
    return snapshot.getSchema().fields().stream().flatMap(WriterFeatures::withMembers);
  }

  private static Stream<StructField> withMembers(StructField column) {
    return Stream.concat(
        Stream.of(column),
        DeltaTypes.children(column.getDataType()).stream().flatMap(WriterFeatures::withMembers));
  }
}
