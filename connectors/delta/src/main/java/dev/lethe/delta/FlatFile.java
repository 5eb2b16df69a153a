package dev.lethe.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.parquet.ColumnEncoder;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.parquet.TextPages;
import dev.lethe.settings.Place;
import dev.lethe.table.KeyFilter;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ObjIntConsumer;
import org.apache.commons.io.function.Uncheck;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A data file, read and rewritten one flat column at a time, with no object for each value. Columns
 * are named in any letter case. Ask {@link #reads} first: what this cannot read, {@link TableScan}
 * can.
 */
public final class FlatFile implements AutoCloseable, KeyFilter.Statistics {
  private static final int ROWS_AT_ONCE = 100_000;
  private static final int MOST_KEPT_BYTES = 4 << 20;
  private static final int BYTES_PER_ENTRY = 96;

  /** A row group that has rows: those of the file from {@code first} up to {@code end}. */
  private record Group(int index, int first, int end) {}

  private final Snapshot snapshot;
  private final ParquetFileReader reader;
  private final MessageType schema;
  private final List<Group> groups = new ArrayList<>();

  /** The texts that {@link #select} has passed, by row, so that their pages are not read twice. */
  private final Map<FlatColumn, Map<Integer, @Nullable String>> passed = new HashMap<>();

  private long keptBytes;

  private FlatFile(Snapshot snapshot, Place file) throws IOException {
    this.snapshot = snapshot;
    this.reader = ParquetFiles.open(file);
    this.schema = reader.getFileMetaData().getSchema();
    int first = 0;
    for (int index = 0; index < reader.getRowGroups().size(); index++) {
      int end = first + Math.toIntExact(reader.getRowGroups().get(index).getRowCount());
      if (end > first) {
        groups.add(new Group(index, first, end));
      }
      first = end;
    }
  }

  /** Whether the file's rows and columns are the table's, with nothing laid over them. */
  public static boolean suits(Snapshot snapshot, TableScan.DataFile file) {
    return !file.hasDeletionVector() && !WriterFeatures.mapsColumns(snapshot);
  }

  public static FlatFile open(Snapshot snapshot, TableScan.DataFile file) {
    try {
      return new FlatFile(snapshot, file.path());
    } catch (IOException | RuntimeException failure) {
      throw TableFaults.ofFile(Kernel.folder(snapshot), file.path(), failure);
    }
  }

  @Override
  public int rows() {
    return Math.toIntExact(reader.getRecordCount());
  }

  /** Whether each of these columns is flat in the file, or is not in the table at all. */
  public boolean reads(Collection<String> names) {
    return names.stream().allMatch(name -> field(name).isEmpty() || column(name).isPresent());
  }

  /** Whether Spark wrote its early dates in the Julian calendar, which only the footer says. */
  public boolean hasOldCalendar() {
    Map<String, String> footer = reader.getFileMetaData().getKeyValueMetaData();
    return footer.keySet().stream().anyMatch(key -> key.startsWith("org.apache.spark.legacy"))
        || footer.getOrDefault("org.apache.spark.version", "").matches("[12]\\..*");
  }

  private Optional<StructField> field(String name) {
    return DeltaTypes.child(snapshot.getSchema(), name);
  }

  private Optional<FlatColumn> column(String name) {
    return field(name)
        .filter(
            field ->
                schema.containsField(field.getName())
                    && !snapshot.getPartitionColumnNames().contains(field.getName()))
        .flatMap(FlatColumn::of)
        .filter(column -> column.isStoredAs(schema.getType(column.parquet().getName())));
  }

  /** How many rows have no value in a column, if the footer tells. */
  @Override
  public OptionalLong nulls(String name) {
    if (field(name).isEmpty()) {
      return OptionalLong.of(rows());
    }
    List<ColumnChunkMetaData> chunks =
        reader.getRowGroups().stream()
            .flatMap(group -> group.getColumns().stream())
            .filter(chunk -> chunk.getPath().toDotString().equalsIgnoreCase(name))
            .toList();
    return column(name).isPresent()
            && chunks.stream()
                .allMatch(
                    chunk -> chunk.getStatistics() != null && chunk.getStatistics().isNumNullsSet())
        ? OptionalLong.of(
            chunks.stream().mapToLong(chunk -> chunk.getStatistics().getNumNulls()).sum())
        : OptionalLong.empty();
  }

  /**
   * Adds the rows whose value passes a test or, if asked, is null. Equal values may be tested only
   * once.
   */
  public void select(String name, KeyFilter.TextTest test, boolean nulls, BitSet into) {
    FlatColumn column = column(name).orElseThrow();
    Map<Integer, @Nullable String> kept = passed.computeIfAbsent(column, same -> new HashMap<>());
    TextPages.Visitor visitor =
        (row, text, start, length) -> {
          if (text == null ? nulls : test.passes(text, start, length)) {
            into.set(row);
            keptBytes += BYTES_PER_ENTRY + length;
            if (keptBytes <= MOST_KEPT_BYTES) {
              kept.put(row, text == null ? null : new String(text, start, length, UTF_8));
            }
          }
        };
    for (Group group : groups) {
      ColumnChunkMetaData chunk = chunk(group, column);
      boolean onlyDictionary =
          chunk.getEncodingStats() != null
              && chunk.getEncodingStats().hasDictionaryEncodedPages()
              && !chunk.getEncodingStats().hasNonDictionaryEncodedPages()
              && (!nulls
                  || (chunk.getStatistics() != null && chunk.getStatistics().getNumNulls() == 0));
      // A dictionary can show that no value of its row group passes.
      if (!onlyDictionary
          || textPages(group, column).filter(pages -> !pages.anyEntry(test)).isEmpty()) {
        visit(group, column, null, visitor);
      }
    }
  }

  private void visit(
      Group group, FlatColumn column, @Nullable BitSet wanted, TextPages.Visitor visitor) {
    Optional<TextPages> pages = textPages(group, column);
    if (pages.isPresent()) {
      Uncheck.run(() -> pages.get().visit(group.first(), wanted, visitor));
      return;
    }
    ColumnReader in = values(group, column);
    for (int row = group.first(); row < group.end(); row++, in.consume()) {
      if (FlatColumn.isNull(in)) {
        visitor.visit(row, null, 0, 0);
      } else {
        ByteBuffer text = column.text(in);
        visitor.visit(row, text.array(), text.arrayOffset() + text.position(), text.remaining());
      }
    }
  }

  private Optional<TextPages> textPages(Group group, FlatColumn column) {
    return column.isText() ? pages(group, column) : Optional.empty();
  }

  private Optional<TextPages> pages(Group group, FlatColumn column) {
    if ((!column.isText() && column.width() == 0) || !TextPages.reads(chunk(group, column))) {
      return Optional.empty();
    }
    MessageType alone = alone(column);
    reader.setRequestedSchema(alone);
    ColumnDescriptor stored = alone.getColumns().get(0);
    PageReader pages = Uncheck.get(() -> reader.readRowGroup(group.index())).getPageReader(stored);
    return Optional.of(
        Uncheck.get(
            () -> new TextPages(pages, stored.getMaxDefinitionLevel() > 0, column.width())));
  }

  private ColumnChunkMetaData chunk(Group group, FlatColumn column) {
    return reader.getRowGroups().get(group.index()).getColumns().stream()
        .filter(chunk -> chunk.getPath().toList().equals(List.of(column.parquet().getName())))
        .findFirst()
        .orElseThrow();
  }

  private MessageType alone(FlatColumn column) {
    return new MessageType(schema.getName(), schema.getType(column.parquet().getName()));
  }

  /** Passes on some columns of some rows, with each row's number, as {@link TableScan} would. */
  public void read(
      Collection<String> names,
      BitSet wanted,
      ObjIntConsumer<Map<String, @Nullable Object>> action) {
    List<FlatColumn> columns =
        names.stream().flatMap(name -> column(name).stream()).distinct().toList();
    for (Group group : groups) {
      int first = group.first();
      int[] numbers = wanted.get(first, group.end()).stream().toArray();
      // So many rows at a time, since a bulk erasure wants most of them.
      for (int from = 0; from < numbers.length; from += ROWS_AT_ONCE) {
        SortedMap<Integer, Map<String, @Nullable Object>> rows = new TreeMap<>();
        BitSet some = new BitSet();
        for (int i = from; i < Math.min(numbers.length, from + ROWS_AT_ONCE); i++) {
          rows.put(first + numbers[i], new LinkedHashMap<>());
          some.set(first + numbers[i]);
        }
        for (FlatColumn column : columns) {
          read(group, column, some, rows);
        }
        rows.forEach((number, row) -> action.accept(row, number));
      }
    }
  }

  private void read(
      Group group,
      FlatColumn column,
      BitSet wanted,
      SortedMap<Integer, Map<String, @Nullable Object>> rows) {
    String name = column.parquet().getName().toLowerCase(Locale.ROOT);
    Map<Integer, @Nullable String> kept = passed.getOrDefault(column, Map.of());
    if (column.isText() && kept.keySet().containsAll(rows.keySet())) {
      rows.forEach((number, row) -> row.put(name, kept.get(number)));
      return;
    }
    if (column.isText()) {
      visit(
          group,
          column,
          wanted,
          (row, text, start, length) -> {
            if (wanted.get(row)) {
              requireNonNull(rows.get(row))
                  .put(name, text == null ? null : new String(text, start, length, UTF_8));
            }
          });
      return;
    }
    ColumnReader in = values(group, column);
    int at = group.first();
    for (Map.Entry<Integer, Map<String, @Nullable Object>> row : rows.entrySet()) {
      skip(in, row.getKey() - at);
      row.getValue().put(name, column.read(in));
      at = row.getKey();
    }
  }

  void copy(FlatColumn column, BitSet wanted, ColumnEncoder out) {
    for (Group group : groups) {
      if (!wanted.get(group.first(), group.end()).isEmpty()) {
        copy(group, column, wanted, out);
      }
    }
  }

  private void copy(Group group, FlatColumn column, BitSet wanted, ColumnEncoder out) {
    Optional<TextPages> pages = pages(group, column);
    if (pages.isPresent()) {
      Uncheck.run(() -> pages.get().copy(group.first(), wanted, out));
      return;
    }
    ColumnReader in = values(group, column);
    int at = 0;
    for (int row : wanted.get(group.first(), group.end()).stream().toArray()) {
      skip(in, row - at);
      column.copy(in, out);
      at = row;
    }
  }

  private static void skip(ColumnReader in, int rows) {
    for (int i = 0; i < rows; i++) {
      if (!FlatColumn.isNull(in)) {
        in.skip();
      }
      in.consume();
    }
  }

  private ColumnReader values(Group group, FlatColumn column) {
    MessageType alone = alone(column);
    reader.setRequestedSchema(alone);
    return ParquetFiles.column(
        reader, Uncheck.get(() -> reader.readRowGroup(group.index())), alone);
  }

  @Override
  public void close() {
    Uncheck.run(reader::close);
  }
}
