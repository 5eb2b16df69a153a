package dev.lethe.delta;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.table.OldData;
import dev.lethe.table.TableStorage;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The files of a Delta table, as one snapshot sees them. */
final class DeltaStorage implements TableStorage {
  /** They are told as bounds, or have only sizes and positions. */
  private static final Set<String> NO_TEXT =
      Set.of(
          "stats",
          "stats_parsed",
          "partitionValues",
          "partitionValues_parsed",
          "operationMetrics",
          "deletionVector");

  private final Snapshot snapshot;
  private final Place folder;
  private final Supplier<Set<Place>> live;

  DeltaStorage(Snapshot snapshot) {
    this.snapshot = snapshot;
    this.folder = Listing.real(Kernel.folder(snapshot));
    this.live =
        Suppliers.memoize(
            () ->
                TableScan.files(snapshot).stream()
                    .map(file -> Listing.real(file.path()))
                    .collect(toSet()));
  }

  @Override
  public Part partOf(Store.Item item) {
    Place place = item.place();
    if (place.startsWith(folder.resolve("_delta_log"))) {
      return Part.LOG;
    }
    if (item.kind() == Store.Kind.FOLDER) {
      return place.name().contains("=") ? Part.OLD : Part.NOT_ITS_OWN;
    }
    if (live.get().contains(place)) {
      return Part.CURRENT;
    }
    if (!place.startsWith(folder) || !Listing.isTableFile(folder, place)) {
      return Part.NOT_ITS_OWN;
    }
    return place.name().matches("(?s)\\..*\\.crc|deletion_vector_.*\\.bin")
        ? Part.CURRENT
        : Part.OLD;
  }

  @Override
  public List<Store.Item> hidingData() {
    boolean mayDropColumns = WriterFeatures.mapsColumns(snapshot);
    return TableScan.files(snapshot).parallelStream()
        .filter(
            file ->
                file.hasDeletionVector()
                    || (mayDropColumns && new StoredColumns(snapshot, file.path()).hasOthers()))
        .map(
            file ->
                new Store.Item(
                    Listing.real(file.path()),
                    Store.Kind.FILE,
                    file.bytes(),
                    Instant.ofEpochMilli(file.addedAtMillis())))
        .toList();
  }

  @Override
  public Optional<OldData.LooseFile> open(Store.Item file) {
    return Optional.of(new LooseFiles(snapshot).open(file))
        .filter(loose -> !loose.hasOtherColumns() && hasOnlyKnownTypes(file.place()));
  }

  /** The table's reader passes over a shredded part, and over text where it now has a number. */
  private boolean hasOnlyKnownTypes(Place file) {
    MessageType stored = schemaOf(file);
    return !isShredded(stored)
        && snapshot.getSchema().fields().stream()
            .filter(column -> !(column.getDataType() instanceof StringType))
            .map(ColumnMapping::getPhysicalName)
            .filter(stored::containsField)
            .noneMatch(
                name ->
                    LogicalTypeAnnotation.stringType()
                        .equals(stored.getType(name).getLogicalTypeAnnotation()));
  }

  @Override
  public boolean isShredded(Place file) {
    return isShredded(schemaOf(file));
  }

  private static boolean isShredded(MessageType stored) {
    return stored.getPaths().stream().anyMatch(path -> List.of(path).contains("typed_value"));
  }

  private MessageType schemaOf(Place file) {
    try (ParquetFileReader reader = ParquetFiles.open(file)) {
      return reader.getFileMetaData().getSchema();
    } catch (IOException | RuntimeException failure) {
      throw TableFaults.ofFile(folder, file, failure);
    }
  }

  @Override
  public Map<String, String> namesByStoredName() {
    Map<String, String> names = new HashMap<>();
    addNames(snapshot.getSchema(), names);
    return names;
  }

  private static void addNames(DataType type, Map<String, String> names) {
    if (type instanceof StructType struct) {
      for (StructField column : struct.fields()) {
        if (!ColumnMapping.getPhysicalName(column).equals(column.getName())) {
          names.put(ColumnMapping.getPhysicalName(column), column.getName());
        }
        addNames(column.getDataType(), names);
      }
    } else if (type instanceof ArrayType array) {
      addNames(array.getElementType(), names);
    } else if (type instanceof MapType map) {
      addNames(map.getValueType(), names);
    }
  }

  // Commits, checkpoints and checksums nest the same actions in different ways.
  @Override
  public void explain(Object logRecord, LogValues out) {
    if (logRecord instanceof Map<?, ?> members) {
      boolean namesPartition = false;
      if (members.get("path") instanceof String path) {
        namesPartition = members.get("partitionValues") != null;
        bounds(fileAt(path), members, out);
      }
      for (Map.Entry<?, ?> member : members.entrySet()) {
        if (member.getValue() != null
            && !NO_TEXT.contains(member.getKey())
            && !(namesPartition && member.getKey().equals("path"))) {
          explain(member.getValue(), out);
        }
      }
    } else if (logRecord instanceof List<?> items) {
      items.stream().filter(Objects::nonNull).forEach(item -> explain(item, out));
    } else if (logRecord instanceof String text) {
      out.text(text);
    }
  }

  private Place fileAt(String path) {
    try {
      return folder.resolve(URI.create(path));
    } catch (IllegalArgumentException notEncoded) {
      return folder.resolve(path);
    }
  }

  private static void bounds(Place file, Map<?, ?> action, LogValues out) {
    Object statistics = action.get("stats_parsed");
    if (action.get("stats") instanceof String json) {
      try {
        statistics = JsonRecords.read(json);
      } catch (Rejection malformed) {
        out.text(json);
      }
    }
    out.bounds(
        file, bound(action, statistics, "minValues"), bound(action, statistics, "maxValues"));
  }

  private static Map<?, ?> bound(Map<?, ?> action, @Nullable Object statistics, String which) {
    Map<Object, @Nullable Object> values = new HashMap<>();
    if (statistics instanceof Map<?, ?> all && all.get(which) instanceof Map<?, ?> bounds) {
      values.putAll(bounds);
    }
    if (action.get("partitionValues") instanceof Map<?, ?> partition) {
      values.putAll(partition);
    }
    return values;
  }
}
