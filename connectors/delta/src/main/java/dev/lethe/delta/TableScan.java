package dev.lethe.delta;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.table.Batch;
import dev.lethe.table.Column;
import dev.lethe.table.Split;
import io.delta.kernel.Scan;
import io.delta.kernel.ScanBuilder;
import io.delta.kernel.Snapshot;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.data.GenericRow;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.deletionvectors.RoaringBitmapArray;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Reads some columns of one snapshot, file by file, with deletion vectors applied. */
public final class TableScan {
  /** A data file. Its path can hold partition values, so it never prints. */
  public static final class DataFile implements Split {
    private final Place table;
    private final Row entry;
    private final FileStatus status;

    private DataFile(Place table, Row entry) {
      this.table = table;
      this.entry = entry;
      this.status = InternalScanFileUtils.getAddFileStatus(entry);
    }

    public static DataFile of(Split split) {
      return (DataFile) split;
    }

    @Override
    public String identity() {
      return status.getPath()
          + " "
          + status.getModificationTime()
          + " "
          + vector().map(DeletionVectorDescriptor::getUniqueId).orElse("");
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return this == other
          || (other instanceof DataFile file && identity().equals(file.identity()));
    }

    @Override
    public int hashCode() {
      return status.getPath().hashCode();
    }

    @Override
    public Place path() {
      return Kernel.place(table, status.getPath());
    }

    @Override
    public long addedAtMillis() {
      return status.getModificationTime();
    }

    @Override
    public long bytes() {
      return status.getSize();
    }

    /** Its {@code add} action as JSON, with the statistics that the log has. */
    public ObjectNode action() {
      return LogWriter.json(entry.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
    }

    /** The numbers of the rows that its deletion vector hides. */
    public BitSet hiddenRows() {
      BitSet hidden = new BitSet();
      if (hasDeletionVector()) {
        RoaringBitmapArray rows =
            DeletionVectorUtils.loadNewDvAndBitmap(
                    Kernel.of(table).engine(), table.toString(), vector().orElseThrow())
                ._2;
        Arrays.stream(rows.toArray()).forEach(row -> hidden.set(Math.toIntExact(row)));
      }
      return hidden;
    }

    Map<String, String> partitionValues() {
      return InternalScanFileUtils.getPartitionValues(entry);
    }

    public Optional<Place> vectorFile(LakeTable table) {
      return vector()
          .flatMap(
              found ->
                  LogActions.vectorFile(
                      table.folder(), found.getStorageType(), found.getPathOrInlineDv()));
    }

    public boolean hasDeletionVector() {
      return vector().isPresent();
    }

    private Optional<DeletionVectorDescriptor> vector() {
      return Optional.ofNullable(InternalScanFileUtils.getDeletionVectorDescriptorFromRow(entry));
    }
  }

  /** Listing a snapshot's files replays its log, and the answer never changes. */
  private static final Map<Snapshot, List<DataFile>> FILES =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Engine engine;
  private final Row state;
  private final List<String> names;
  private final List<DataType> types;
  private final List<Column> columns;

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
    this.types = fields.stream().map(StructField::getDataType).toList();
    this.columns = DeltaTypes.columns(fields);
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
    List<DataFile> known = FILES.get(snapshot);
    if (known == null) {
      known = List.copyOf(files(snapshot, snapshot.getScanBuilder()));
      FILES.put(snapshot, known);
    }
    return new ArrayList<>(known);
  }

  /** The files that, by their statistics, may have a larger number than this in a column. */
  public static List<DataFile> filesAbove(Snapshot snapshot, String column, long number) {
    Predicate above =
        new Predicate(">", new io.delta.kernel.expressions.Column(column), Literal.ofLong(number));
    return files(snapshot, snapshot.getScanBuilder().withFilter(above));
  }

  /**
   * A Parquet file in the table's folder, to be read as if the snapshot had it, with all its rows.
   * A partition column with no value, or an empty one, is null.
   */
  public static DataFile unlisted(
      Snapshot snapshot, Store.Item file, Map<String, String> partitionValues) {
    Place table = Kernel.folder(snapshot);
    Map<String, @Nullable String> physical = new HashMap<>();
    for (String column : snapshot.getPartitionColumnNames()) {
      physical.put(
          ColumnMapping.getPhysicalName(snapshot.getSchema().get(column)),
          Strings.emptyToNull(partitionValues.get(column)));
    }
    StructType add = AddFile.SCHEMA_WITHOUT_STATS;
    Row action =
        new GenericRow(
            add,
            Map.of(
                add.indexOf("path"), Kernel.uri(file.place()),
                add.indexOf("partitionValues"), VectorUtils.stringStringMapValue(physical),
                add.indexOf("size"), file.bytes(),
                add.indexOf("modificationTime"), file.written().toEpochMilli()));
    return new DataFile(
        table,
        new GenericRow(
            InternalScanFileUtils.SCAN_FILE_SCHEMA, Map.of(0, action, 1, Kernel.uri(table))));
  }

  private static List<DataFile> files(Snapshot snapshot, ScanBuilder scan) {
    Place table = Kernel.folder(snapshot);
    List<DataFile> files = new ArrayList<>();
    try (CloseableIterator<FilteredColumnarBatch> batches =
        ((ScanImpl) scan.build()).getScanFiles(Kernel.engine(snapshot), true)) {
      batches.forEachRemaining(
          batch -> batch.getRows().forEachRemaining(row -> files.add(new DataFile(table, row))));
    } catch (IOException | RuntimeException failure) {
      throw TableFaults.ofLog(table, failure);
    }
    return files;
  }

  /** Passes on each live row of a file, as a map of lower-case names. */
  public void read(DataFile file, Consumer<Map<String, @Nullable Object>> action) {
    readNumbered(file, (row, number) -> action.accept(row));
  }

  /** The same, with each row's number in the file. Hidden rows are counted too. */
  public void readNumbered(DataFile file, ObjIntConsumer<Map<String, @Nullable Object>> action) {
    readBatches(file, number -> true, Batch.Sink.ofRows(action));
  }

  /** Passes on the live rows with a wanted number, and counts all the live rows that it meets. */
  long readBatches(DataFile file, IntPredicate wanted, Batch.Sink out) {
    long liveRows = 0;
    StructType declared = ScanStateRow.getPhysicalDataReadSchema(state);
    StructType physical = (StructType) UnreadTypes.readable(declared);
    try (CloseableIterator<FileReadResult> stored =
            engine
                .getParquetHandler()
                .readParquetFiles(
                    Vectors.iterator(List.of(file.status)), physical, Optional.empty());
        CloseableIterator<FilteredColumnarBatch> batches =
            Scan.transformPhysicalData(
                engine,
                state,
                file.entry,
                stored.map(read -> UnreadTypes.asDeclared(read.getData(), declared)))) {
      int first = 0;
      for (FilteredColumnarBatch batch = next(batches, file);
          batch != null;
          batch = next(batches, file)) {
        ColumnVector live = batch.getSelectionVector().orElse(null);
        int[] rows = new int[batch.getData().getSize()];
        int size = 0;
        for (int row = 0; row < rows.length; row++) {
          if (live == null || (!live.isNullAt(row) && live.getBoolean(row))) {
            liveRows++;
            if (wanted.test(first + row)) {
              rows[size++] = row;
            }
          }
        }
        if (size > 0 && !out.accept(new Rows(batch.getData(), first, Arrays.copyOf(rows, size)))) {
          break;
        }
        first += rows.length;
      }
      return liveRows;
    } catch (IOException failure) {
      throw TableFaults.ofFile(file.table, file.path(), failure);
    }
  }

  private static @Nullable FilteredColumnarBatch next(
      CloseableIterator<FilteredColumnarBatch> batches, DataFile file) {
    try {
      return batches.hasNext() ? batches.next() : null;
    } catch (RuntimeException failure) {
      throw TableFaults.ofFile(file.table, file.path(), failure);
    }
  }

  /** Some rows of one of Kernel's batches, which begins at the row {@code first} of its file. */
  private final class Rows implements Batch {
    private final ColumnarBatch data;
    private final int first;
    private final int[] rows;

    Rows(ColumnarBatch data, int first, int[] rows) {
      this.data = data;
      this.first = first;
      this.rows = rows;
    }

    @Override
    public List<Column> columns() {
      return columns;
    }

    @Override
    public int size() {
      return rows.length;
    }

    @Override
    public int number(int row) {
      return first + rows[row];
    }

    @Override
    public @Nullable Object value(int column, int row) {
      return Vectors.read(data.getColumnVector(column), rows[row], types.get(column));
    }

    @Override
    public Map<String, @Nullable Object> row(int row) {
      Map<String, @Nullable Object> values = new LinkedHashMap<>();
      for (int column = 0; column < names.size(); column++) {
        values.put(names.get(column), value(column, row));
      }
      return values;
    }
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
