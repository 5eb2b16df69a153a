package dev.lethe.delta;

import dev.lethe.parquet.ParquetFiles;
import dev.lethe.settings.Place;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;

/** The columns that a Parquet file really has, beside those of its table. */
public final class StoredColumns {
  /** What Delta itself adds to data and change files. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile("_change_type|__is_cdc|_row-(id|commit-version)-col-.*");

  private final StructType table;
  private final GroupType file;

  /** Throws for a file that is not whole Parquet. */
  public StoredColumns(Snapshot snapshot, Place place) {
    this.table = snapshot.getSchema();
    try (ParquetFileReader reader = ParquetFiles.open(place)) {
      this.file = reader.getFileMetaData().getSchema();
    } catch (IOException | RuntimeException failure) {
      throw TableFaults.ofFile(Kernel.folder(snapshot), place, failure);
    }
  }

  public boolean has(String topLevelColumn) {
    return table.fields().stream()
        .filter(column -> column.getName().equalsIgnoreCase(topLevelColumn))
        .anyMatch(
            column -> file.getFields().stream().anyMatch(stored -> isStoredAs(column, stored)));
  }

  /** Whether it has a column, at any depth, that the table has dropped or never had. */
  public boolean hasOthers() {
    return hasOthers(file, table);
  }

  private static boolean hasOthers(Type stored, DataType type) {
    if (stored.isPrimitive()) {
      return false;
    }
    List<Type> members = stored.asGroupType().getFields();
    if (type instanceof StructType struct) {
      return members.stream()
          .anyMatch(
              member ->
                  struct.fields().stream()
                      .filter(column -> isStoredAs(column, member))
                      .findFirst()
                      .map(column -> hasOthers(member, column.getDataType()))
                      .orElseGet(() -> !BOOKKEEPING.matcher(member.getName()).matches()));
    }
    if (members.size() != 1 || members.get(0).isPrimitive()) {
      return false;
    }
    List<Type> repeated = members.get(0).asGroupType().getFields();
    if (type instanceof ArrayType array) {
      // Older writers repeat a struct itself, with no group around it.
      return hasOthers(
          repeated.size() == 1 ? repeated.get(0) : members.get(0), array.getElementType());
    }
    return type instanceof MapType map
        && repeated.size() == 2
        && (hasOthers(repeated.get(0), map.getKeyType())
            || hasOthers(repeated.get(1), map.getValueType()));
  }

  private static boolean isStoredAs(StructField column, Type stored) {
    return ColumnMapping.getPhysicalName(column).equalsIgnoreCase(stored.getName())
        || (stored.getId() != null
            && Long.valueOf(stored.getId().intValue())
                .equals(column.getMetadata().get("delta.columnMapping.id")));
  }
}
