package dev.lethe.delta.rewrite;

import static java.util.Objects.requireNonNull;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.Kernel;
import dev.lethe.parquet.FooterEntries;
import dev.lethe.parquet.Footers;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.settings.Place;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * Writes a Parquet file again without some rows, and with new values in others. It goes through one
 * column of one row group at a time, and copies the columns that do not change as bytes.
 */
final class FileRewrite implements AutoCloseable {
  private static final int COMPRESSOR_BYTES = 64 << 10;

  /**
   * The new file, as its statistics need it.
   *
   * @param sameRows whether it has every row that the old one had
   * @param changed the columns that have new values
   * @param int96Times the range, in microseconds, of each INT96 column that was encoded afresh.
   *     Parquet knows no order for that type
   */
  record Result(
      Snapshot table,
      ParquetMetadata footer,
      List<FileColumns.Leaf> leaves,
      boolean sameRows,
      Set<FileColumns.Leaf> changed,
      IdentityHashMap<FileColumns.Leaf, LongSummaryStatistics> int96Times) {}

  private final Snapshot snapshot;
  private final Place source;
  private final ParquetFileReader reader;
  private final FileColumns columns;
  private final Map<Integer, List<FieldChange>> changes;
  private final BitSet changedRows = new BitSet();

  /** For each column that changes in some row, how it does so under each list of changes. */
  private final IdentityHashMap<FileColumns.Leaf, Map<List<FieldChange>, LeafEdit>> edits =
      new IdentityHashMap<>();

  /** Throws {@link NeedsSpark} for a file in which these changes, by row number, cannot be made. */
  FileRewrite(Snapshot snapshot, Place source, Map<Integer, List<FieldChange>> changes)
      throws IOException {
    this.snapshot = snapshot;
    this.source = source;
    this.changes = changes;
    this.reader = ParquetFiles.open(source);
    try {
      this.columns = new FileColumns(snapshot, reader.getFileMetaData().getSchema());
      changes.keySet().forEach(changedRows::set);
      for (List<FieldChange> kind : new HashSet<>(changes.values())) {
        for (FileColumns.Leaf leaf : columns.leaves()) {
          LeafEdit.of(leaf, kind)
              .ifPresent(
                  edit -> edits.computeIfAbsent(leaf, same -> new HashMap<>()).put(kind, edit));
        }
      }
    } catch (RuntimeException failure) {
      reader.close();
      throw failure;
    }
  }

  int rows() {
    return Math.toIntExact(reader.getRecordCount());
  }

  List<FileColumns.Leaf> leaves() {
    return columns.leaves();
  }

  boolean changes(FileColumns.Leaf leaf) {
    return edits.containsKey(leaf);
  }

  /** Writes a new file that has only these rows. */
  Result write(Place target, BitSet staying) throws IOException {
    boolean sameRows = staying.cardinality() == rows();
    IdentityHashMap<FileColumns.Leaf, LongSummaryStatistics> times = new IdentityHashMap<>();
    CompressionCodecFactory codecs = new CodecFactory(Kernel.of(target).hadoop(), COMPRESSOR_BYTES);
    InputFile input = ParquetFiles.input(source);
    try (ParquetFileWriter out = ParquetFiles.create(target, columns.schemaOf(columns.leaves()));
        SeekableInputStream bytes = input.newStream()) {
      boolean copies = sameRows && !isOfOldWriter(Footers.read(bytes, input.getLength()));
      int first = 0;
      for (int group = 0; group < reader.getRowGroups().size(); group++) {
        int end = first + Math.toIntExact(reader.getRowGroups().get(group).getRowCount());
        int kept = staying.get(first, end).cardinality();
        if (kept > 0) {
          out.startBlock(kept);
          writeGroup(
              new ChunkRewrite.Rows(group, first, end, staying),
              copies ? Optional.of(bytes) : Optional.empty(),
              codecs,
              out,
              times);
          out.endBlock();
        }
        first = end;
      }
      out.end(footerEntries());
      return new Result(snapshot, out.getFooter(), leaves(), sameRows, edits.keySet(), times);
    } finally {
      codecs.release();
    }
  }

  /**
   * Readers know the faults in these writers' pages and statistics, and allow for them by the
   * footer. Under our footer they would not, so none of those bytes is copied.
   */
  private static boolean isOfOldWriter(FileMetaData footer) {
    return !footer.isSetColumn_orders()
        || !footer.isSetCreated_by()
        || footer.getCreated_by().startsWith("parquet-cpp version");
  }

  private void writeGroup(
      ChunkRewrite.Rows rows,
      Optional<SeekableInputStream> copyFrom,
      CompressionCodecFactory codecs,
      ParquetFileWriter out,
      IdentityHashMap<FileColumns.Leaf, LongSummaryStatistics> times)
      throws IOException {
    Map<List<String>, ColumnChunkMetaData> chunks =
        reader.getRowGroups().get(rows.group()).getColumns().stream()
            .collect(Collectors.toMap(chunk -> chunk.getPath().toList(), chunk -> chunk));
    for (FileColumns.Leaf leaf : columns.leaves()) {
      ColumnChunkMetaData chunk = requireNonNull(chunks.get(List.of(leaf.column().getPath())));
      // Also in row groups without the person: some writers give every group the same dictionary.
      if (changes(leaf) || copyFrom.isEmpty()) {
        Map<List<FieldChange>, LeafEdit> own = edits.getOrDefault(leaf, Map.of());
        ChunkRewrite.Column column =
            new ChunkRewrite.Column(
                chunk,
                columns.schemaOf(List.of(leaf)),
                keepsStatistics(chunk),
                row -> changedRows.get(row) ? own.get(changes.get(row)) : null,
                micros ->
                    times
                        .computeIfAbsent(leaf, same -> new LongSummaryStatistics())
                        .accept(micros));
        MemoryBudget.run(
            3 * chunk.getTotalSize(), () -> ChunkRewrite.write(reader, column, rows, codecs, out));
      } else {
        out.appendColumnChunk(
            leaf.column(),
            copyFrom.get(),
            chunk,
            hasDottedNames() ? null : reader.readBloomFilter(chunk),
            reader.readColumnIndex(chunk),
            reader.readOffsetIndex(chunk));
      }
    }
  }

  // Our own tables keep statistics from personal columns. Another's log may need them.
  private boolean keepsStatistics(ColumnChunkMetaData chunk) {
    return TableMarks.of(DeltaSnapshot.of(snapshot)).isEmpty()
        || (chunk.getStatistics() != null && !chunk.getStatistics().isEmpty());
  }

  // The library files Bloom filters by dotted path, and would give that of `a.b` to a's member b.
  private boolean hasDottedNames() {
    return columns.leaves().stream()
        .flatMap(leaf -> Arrays.stream(leaf.column().getPath()))
        .anyMatch(name -> name.contains("."));
  }

  private Map<String, String> footerEntries() {
    Map<String, String> old = reader.getFileMetaData().getKeyValueMetaData();
    return columns.hasOthers()
        ? FooterEntries.forFewerColumns(old)
        : FooterEntries.forSameColumns(old);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
