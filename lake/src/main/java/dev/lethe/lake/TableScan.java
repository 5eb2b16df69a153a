package dev.lethe.lake;

import static java.util.stream.Collectors.toSet;

import dev.lethe.settings.Place;
import io.delta.kernel.Scan;
import io.delta.kernel.ScanBuilder;
import io.delta.kernel.Snapshot;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads some columns of one snapshot, file by file, with deletion vectors applied. */
public final class TableScan {
  /** A data file. Its path can hold partition values, so it never prints. */
  public static final class DataFile {
    private final Place table;
    private final Row entry;
    private final FileStatus status;

    private DataFile(Place table, Row entry) {
      this.table = table;
      this.entry = entry;
      this.status = InternalScanFileUtils.getAddFileStatus(entry);
    }

    /** Equal only for files that hold the very same live rows. */
    public String identity() {
      return status.getPath()
          + " "
          + status.getModificationTime()
          + " "
          + vector().map(DeletionVectorDescriptor::getUniqueId).orElse("");
    }

    public Place path() {
      return Kernel.place(table, status.getPath());
    }

    public long bytes() {
      return status.getSize();
    }

    Map<String, String> partitionValues() {
      return InternalScanFileUtils.getPartitionValues(entry);
    }

    public Optional<Place> vectorFile(LakeTable table) {
      return vector().flatMap(found -> TableLog.vectorFile(table, found));
    }

    Row removal() {
      return new AddFile(entry.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL))
          .toRemoveFileRow(true, Optional.empty());
    }

    public boolean hasDeletionVector() {
      return vector().isPresent();
    }

    private Optional<DeletionVectorDescriptor> vector() {
      return Optional.ofNullable(InternalScanFileUtils.getDeletionVectorDescriptorFromRow(entry));
    }
  }

  private final Engine engine;
  private final Row state;
  private final List<String> names;

  /** Reads the named top-level columns, whatever their letter case. */
  public TableScan(Snapshot snapshot, Collection<String> columns) {
    Set<String> wanted = columns.stream().map(TableScan::fold).collect(toSet());
    List<StructField> fields = new ArrayList<>(snapshot.getSchema().fields());
    fields.removeIf(field -> !wanted.contains(fold(field.getName())));
    List<String> partitions = snapshot.getPartitionColumnNames();
    if (fields.stream().map(StructField::getName).allMatch(partitions::contains)) {
      // Only a column in the files can tell how many rows they have.
      snapshot.getSchema().fields().stream()
          .filter(field -> !partitions.contains(field.getName()))
          .findFirst()
          .ifPresent(fields::add);
    }
    this.names = fields.stream().map(field -> fold(field.getName())).toList();
    this.engine = Kernel.engine(snapshot);
    this.state =
        snapshot
            .getScanBuilder()
            .withReadSchema(new StructType(fields))
            .build()
            .getScanState(engine);
  }

  /** Every row of a snapshot, whole. For small tables. */
  public static List<Map<String, @Nullable Object>> rows(Snapshot snapshot) {
    TableScan scan = new TableScan(snapshot, snapshot.getSchema().fieldNames());
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    files(snapshot).forEach(file -> scan.read(file, rows::add));
    return rows;
  }

  public static List<DataFile> files(Snapshot snapshot) {
    return files(snapshot, snapshot.getScanBuilder());
  }

  /** The files that, by their statistics, may have a larger number than this in a column. */
  public static List<DataFile> filesAbove(Snapshot snapshot, String column, long number) {
    return files(
        snapshot,
        snapshot
            .getScanBuilder()
            .withFilter(new Predicate(">", new Column(column), Literal.ofLong(number))));
  }

  private static List<DataFile> files(Snapshot snapshot, ScanBuilder scan) {
    Place table = Kernel.folder(snapshot);
    List<DataFile> files = new ArrayList<>();
    try (CloseableIterator<FilteredColumnarBatch> batches =
        scan.build().getScanFiles(Kernel.engine(snapshot))) {
      batches.forEachRemaining(
          batch -> batch.getRows().forEachRemaining(row -> files.add(new DataFile(table, row))));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return files;
  }

  /** Passes on each live row of a file, as a map of lower-case names. */
  public void read(DataFile file, Consumer<Map<String, @Nullable Object>> action) {
    StructType physical = ScanStateRow.getPhysicalDataReadSchema(state);
    try (CloseableIterator<FileReadResult> stored =
            engine
                .getParquetHandler()
                .readParquetFiles(
                    Vectors.iterator(List.of(file.status)), physical, Optional.empty());
        CloseableIterator<FilteredColumnarBatch> batches =
            Scan.transformPhysicalData(
                engine, state, file.entry, stored.map(FileReadResult::getData))) {
      batches.forEachRemaining(batch -> read(batch, action));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void read(FilteredColumnarBatch batch, Consumer<Map<String, @Nullable Object>> action) {
    ColumnarBatch data = batch.getData();
    ColumnVector live = batch.getSelectionVector().orElse(null);
    for (int row = 0; row < data.getSize(); row++) {
      if (live == null || (!live.isNullAt(row) && live.getBoolean(row))) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (int column = 0; column < names.size(); column++) {
          values.put(names.get(column), Vectors.read(data.getColumnVector(column), row));
        }
        action.accept(values);
      }
    }
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
