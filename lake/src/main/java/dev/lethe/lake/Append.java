package dev.lethe.lake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lethe.text.DurableFiles;
import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.types.DataType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** Rows that are written to files, and can be committed directly on one snapshot or not at all. */
public final class Append {
  private final LakeTable table;
  private final Transaction transaction;
  private final Snapshot on;
  private final List<String> statistics;
  private final List<Row> actions = new ArrayList<>();
  private final List<Path> files = new ArrayList<>();

  /** Writes the rows, with statistics for the named columns only. */
  public Append(
      LakeTable table,
      Snapshot on,
      List<Map<String, @Nullable Object>> rows,
      List<String> statistics) {
    this.table = table;
    this.transaction = LakeTable.update(on, Operation.WRITE).build(LakeTable.ENGINE);
    this.on = on;
    this.statistics = statistics;
    add(rows);
  }

  /** Writes more rows, to files of their own. */
  public void add(List<Map<String, @Nullable Object>> rows) {
    List<String> partitionBy = on.getPartitionColumnNames();
    try {
      for (List<Map<String, @Nullable Object>> part : partitions(rows, partitionBy)) {
        Map<String, Literal> values = new HashMap<>();
        partitionBy.forEach(
            name ->
                values.put(
                    name, literal(on.getSchema().get(name).getDataType(), part.get(0).get(name))));
        write(Vectors.batch(on.getSchema(), part), values);
      }
    } catch (IOException failure) {
      discard();
      throw new UncheckedIOException(failure);
    }
  }

  /** Takes a file out of the table in the same commit. */
  public void remove(TableScan.DataFile file) {
    actions.add(SingleAction.createRemoveFileSingleAction(file.removal()));
  }

  /** The number that the last commit for this application stored. */
  public static Optional<Long> progress(Snapshot snapshot, String application) {
    return snapshot.getLatestTransactionVersion(LakeTable.ENGINE, application);
  }

  /**
   * Commits the rows together with each application's progress. Throws {@link CommitConflict} if
   * the table has moved on. After any other failure the outcome is unknown: read the log.
   */
  public void commit(Map<String, Long> progress) {
    // One txn action each, because domain metadata would raise the protocol past other writers.
    progress.forEach((application, number) -> actions.add(progressAction(application, number)));
    try {
      table.commit(transaction, actions);
    } catch (CommitConflict conflict) {
      discard();
      throw conflict;
    }
  }

  static Row progressAction(String application, long number) {
    return SingleAction.createTxnSingleAction(
        new SetTransaction(application, number, Optional.empty()).toRow());
  }

  private void write(ColumnarBatch batch, Map<String, Literal> partition) throws IOException {
    Engine engine = LakeTable.ENGINE;
    Row state = transaction.getTransactionState(engine);
    DataWriteContext context = Transaction.getWriteContext(engine, state, partition);
    CloseableIterator<FilteredColumnarBatch> data =
        Transaction.transformLogicalData(
            engine,
            state,
            Vectors.iterator(List.of(new FilteredColumnarBatch(batch, Optional.empty()))),
            partition);
    // Kernel gives the folder as an encoded URI, and its own writer takes that for a plain path:
    // with
    // a space in the lake's name, the files would land in a sibling folder, outside the table.
    String folder =
        new org.apache.hadoop.fs.Path(URI.create(context.getTargetDirectory())).toString();
    // Not the context's columns: Kernel would keep statistics on personal ones too.
    List<Column> columns = statistics.stream().map(Column::new).toList();
    List<DataFileStatus> written =
        engine.getParquetHandler().writeParquetFiles(folder, data, columns).toInMemoryList();
    for (DataFileStatus status : written) {
      Path file = Path.of(new org.apache.hadoop.fs.Path(status.getPath()).toUri().getPath());
      files.add(file);
      DurableFiles.sync(file);
      DurableFiles.sync(requireNonNull(file.getParent()));
    }
    actions.addAll(
        Transaction.generateAppendActions(engine, state, Vectors.iterator(written), context)
            .toInMemoryList());
  }

  /** Removes what was written: it may hold someone who has been erased since. */
  public void discard() {
    files.forEach(file -> FileUtils.deleteQuietly(file.toFile()));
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
