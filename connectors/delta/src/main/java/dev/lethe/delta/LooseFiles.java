package dev.lethe.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.table.OldData;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads Parquet files in a table's folder without the log, which alone knows their partitions. */
public final class LooseFiles {

  private final Snapshot snapshot;
  private final Map<List<String>, Snapshot> views = new HashMap<>();

  public LooseFiles(Snapshot snapshot) {
    this.snapshot = snapshot;
    views.put(snapshot.getPartitionColumnNames(), snapshot);
  }

  /** Throws for a file that is not whole Parquet. */
  public OldData.LooseFile open(Store.Item item) {
    StoredColumns columns = new StoredColumns(snapshot, item.place());
    // Some writers store a partition column in the file too, and that value is the one that counts.
    List<String> notStored =
        snapshot.getPartitionColumnNames().stream().filter(name -> !columns.has(name)).toList();
    Snapshot view = views.computeIfAbsent(notStored, this::partitionedBy);
    Map<String, String> inPath = inPath(notStored, item.place());
    return new OldData.LooseFile(
        DeltaSnapshot.of(view),
        TableScan.unlisted(view, item, inPath),
        columns.hasOthers(),
        name -> columns.has(name) || inPath.keySet().stream().anyMatch(name::equalsIgnoreCase));
  }

  private Snapshot partitionedBy(List<String> columns) {
    Metadata old = snapshot.getMetadata();
    return Kernel.reinterpret(
        snapshot,
        new Metadata(
            old.getId(),
            old.getName(),
            old.getDescription(),
            old.getFormat(),
            old.getSchemaString(),
            old.getSchema(),
            VectorUtils.buildArrayValue(columns, StringType.STRING),
            old.getCreatedTime(),
            old.getConfigurationMapValue()));
  }

  /** Hive's name for null gives an empty text. */
  private static Map<String, String> inPath(List<String> columns, Place file) {
    Map<String, String> values = new HashMap<>();
    for (Path folder : file.parent().path()) {
      String[] pair = folder.toString().split("=", 2);
      for (String column : columns) {
        if (pair.length == 2 && decoded(pair[0]).equalsIgnoreCase(column)) {
          values.put(column, pair[1].equals("__HIVE_DEFAULT_PARTITION__") ? "" : decoded(pair[1]));
        }
      }
    }
    return values;
  }

  /** A value as a folder's name spells it. */
  public static String decoded(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
