package dev.lethe.delta;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.hadoopio.HadoopFileIO;
import io.delta.kernel.defaults.internal.parquet.ParquetStatsReader;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.DataWriteContextImpl;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.DataType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows that are written to files, and can be committed directly on one snapshot or not at all. */
public final class Append {
  private final LakeTable table;
  private final Transaction transaction;
  private final Row state;
  private final Snapshot on;
  private final List<String> statistics;
  private final List<Row> actions = Collections.synchronizedList(new ArrayList<>());
  private final List<Place> files = Collections.synchronizedList(new ArrayList<>());

  /** Writes the rows, with statistics for the named columns only. */
  public Append(
      LakeTable table,
      Snapshot on,
      List<Map<String, @Nullable Object>> rows,
      List<String> statistics) {
    this.table = table;
    this.transaction = LakeTable.update(on, Operation.WRITE).build(table.engine());
    this.state = transaction.getTransactionState(table.engine());
    this.on = on;
    this.statistics = statistics;
    add(rows);
  }

  /** Writes more rows, to files of their own. */
  public void add(List<Map<String, @Nullable Object>> rows) {
    for (List<Map<String, @Nullable Object>> part :
        partitions(rows, on.getPartitionColumnNames())) {
      DataWriteContext context = context(part.get(0));
      try {
        write(Vectors.batch(on.getSchema(), part), context);
      } catch (IOException | UncheckedIOException failure) {
        discard();
        throw new UncheckedIOException(new IOException(failure));
      }
    }
  }

  /**
   * Adds a Parquet file that the writer puts at the given place. Threads may do so side by side.
   */
  public void addFile(Map<String, @Nullable Object> partition, Consumer<Place> writer) {
    DataWriteContext context = context(partition);
    Place file = folder(context).resolve(UUID.randomUUID() + "-000.parquet");
    files.add(file);
    try {
      writer.accept(file);
      Store.Item written = table.store().file(file).orElseThrow();
      DataFileStatistics found =
          ParquetStatsReader.readDataFileStatistics(
              new HadoopFileIO(Kernel.of(file).hadoop())
                  .newInputFile(file.toString(), written.bytes()),
              on.getSchema(),
              statisticsColumns());
      long millis = written.written().toEpochMilli();
      enter(
          List.of(
              new DataFileStatus(
                  Kernel.qualified(file), written.bytes(), millis, Optional.of(found))),
          context);
    } catch (IOException | UncheckedIOException failure) {
      discard();
      throw new UncheckedIOException(new IOException(failure));
    }
  }

  public Map<String, @Nullable Object> partitionOf(TableScan.DataFile file) {
    Map<String, @Nullable Object> partition = new HashMap<>();
    file.partitionValues().forEach((name, text) -> partition.put(name, parse(typeOf(name), text)));
    return partition;
  }

  /** The number that the last commit for this application stored. */
  public static Optional<Long> progress(Snapshot snapshot, String application) {
    return snapshot.getLatestTransactionVersion(Kernel.engine(snapshot), application);
  }

  /**
   * Commits the rows together with each application's progress. Throws {@link CommitConflict} if
   * the table has moved on. After any other failure the outcome is unknown: read the log.
   */
  public void commit(Map<String, Long> progress) {
    actions.addAll(progressActions(progress));
    discardingOnConflict(() -> table.commit(transaction, actions));
  }

  /**
   * The same after other actions, of which the first says what the commit is. Kernel would say that
   * itself.
   */
  public void commit(Map<String, Long> progress, List<ObjectNode> first) {
    actions.addAll(progressActions(progress));
    List<ObjectNode> all = new ArrayList<>(first);
    actions.forEach(action -> all.add(LogWriter.json(action)));
    discardingOnConflict(() -> new LogWriter(table).publishAt(on.getVersion() + 1, all));
    table.checkpointIfDue(on, on.getVersion() + 1);
  }

  private void discardingOnConflict(Runnable commit) {
    try {
      commit.run();
    } catch (CommitConflict conflict) {
      discard();
      throw conflict;
    }
  }

  // One txn action each, because domain metadata would raise the protocol past other writers.
  static List<Row> progressActions(Map<String, Long> progress) {
    // Where a table sets delta.setTransactionRetentionDuration, one with no time expires at once.
    Optional<Long> now = Optional.of(System.currentTimeMillis());
    return progress.entrySet().stream()
        .map(one -> new SetTransaction(one.getKey(), one.getValue(), now).toRow())
        .map(SingleAction::createTxnSingleAction)
        .toList();
  }

  private DataWriteContext context(Map<String, @Nullable Object> row) {
    Map<String, Literal> partition = new HashMap<>();
    for (String name : on.getPartitionColumnNames()) {
      partition.put(name, literal(typeOf(name), row.get(name)));
    }
    return Transaction.getWriteContext(table.engine(), state, partition);
  }

  // Kernel gives the folder as an encoded URI, and its own writer takes that for a plain path. With
  // a space in the lake's name, the files would land in a sibling folder, outside the table.

  private Place folder(DataWriteContext context) {
    return table.folder().resolve(URI.create(context.getTargetDirectory()));
  }

  // Not the context's columns: Kernel would keep statistics on personal ones too.
  private List<Column> statisticsColumns() {
    return statistics.stream().map(Column::new).toList();
  }

  private void write(ColumnarBatch batch, DataWriteContext context) throws IOException {
    CloseableIterator<FilteredColumnarBatch> data =
        Transaction.transformLogicalData(
            table.engine(),
            state,
            Vectors.iterator(List.of(new FilteredColumnarBatch(batch, Optional.empty()))),
            ((DataWriteContextImpl) context).getPartitionValues());
    List<DataFileStatus> written =
        table
            .engine()
            .getParquetHandler()
            .writeParquetFiles(folder(context).toString(), data, statisticsColumns())
            .toInMemoryList();
    written.forEach(status -> files.add(Kernel.place(table.folder(), status.getPath())));
    enter(written, context);
  }

  private void enter(List<DataFileStatus> written, DataWriteContext context) {
    written.forEach(status -> table.store().sync(Kernel.place(table.folder(), status.getPath())));
    List<DataFileStatus> added =
        written.stream().map(file -> AppendedStatistics.of(file, statistics)).toList();
    actions.addAll(
        Transaction.generateAppendActions(table.engine(), state, Vectors.iterator(added), context)
            .toInMemoryList());
  }

  /** Removes what was written: it may hold someone who has been erased since. */
  public void discard() {
    table.discard(List.copyOf(files));
  }

  private DataType typeOf(String column) {
    return on.getSchema().get(column).getDataType();
  }

  private static @Nullable Object parse(DataType type, @Nullable String text) {
    if (text == null || text.isEmpty()) {
      return null;
    }
    return switch (type.toString()) {
      case "boolean" -> Boolean.valueOf(text);
      case "integer" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "date" -> LocalDate.parse(text);
      default -> text;
    };
  }

  private static Collection<List<Map<String, @Nullable Object>>> partitions(
      List<Map<String, @Nullable Object>> rows, List<String> by) {
    if (by.isEmpty()) {
      return rows.isEmpty() ? List.of() : List.of(rows);
    }
    return rows.stream().collect(groupingBy(row -> by.stream().map(row::get).toList())).values();
  }

  private static Literal literal(DataType type, @Nullable Object value) {
    if (value == null) {
      return Literal.ofNull(type);
    }
    return switch (type.toString()) {
      case "boolean" -> Literal.ofBoolean((Boolean) value);
      case "integer" -> Literal.ofInt((Integer) value);
      case "long" -> Literal.ofLong((Long) value);
      case "date" -> Literal.ofDate((int) ((LocalDate) value).toEpochDay());
      // Delta reads an empty partition value as null.
      default -> value.equals("") ? Literal.ofNull(type) : Literal.ofString((String) value);
    };
  }
}
