package dev.lethe.delta;

import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.text.Words;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.exceptions.KernelEngineException;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads what a commit, a checkpoint or a sidecar says of files, whatever the table's features. */
public final class LogActions {
  private static final StructType FILE =
      new StructType()
          .add("path", StringType.STRING)
          .add("stats", StringType.STRING)
          .add(
              "deletionVector",
              new StructType()
                  .add("storageType", StringType.STRING)
                  .add("pathOrInlineDv", StringType.STRING));
  private static final StructType SCHEMA =
      new StructType()
          .add("add", FILE)
          .add("remove", FILE.add("deletionTimestamp", LongType.LONG))
          .add("cdc", new StructType().add("path", StringType.STRING))
          .add("sidecar", new StructType().add("path", StringType.STRING));

  /** In the order of the schema's columns. */
  public enum Kind {
    ADD,
    REMOVE,
    CDC,
    SIDECAR
  }

  /** Its path and statistics can hold values, so it never prints. */
  public record Action(
      Kind kind,
      Place file,
      Optional<Place> vector,
      long removedAtMillis,
      @Nullable String statistics) {
    /** The file, and that of its deletion vector. */
    public List<Place> files() {
      return vector.isEmpty() ? List.of(file) : List.of(file, vector.get());
    }

    @Override
    public String toString() {
      return "Action[hidden]";
    }
  }

  private LogActions() {}

  public static void read(Place table, Store.Item file, Consumer<Action> action) {
    Engine engine = Kernel.of(table).engine();
    CloseableIterator<FileStatus> one =
        Vectors.iterator(List.of(FileStatus.of(file.place().toString(), file.bytes(), 0)));
    try (CloseableIterator<ColumnarBatch> batches =
        file.place().name().endsWith(".json")
            ? engine.getJsonHandler().readJsonFiles(one, SCHEMA, Optional.empty())
            : engine
                .getParquetHandler()
                .readParquetFiles(one, SCHEMA, Optional.empty())
                .map(FileReadResult::getData)) {
      batches.forEachRemaining(batch -> read(table, batch, action));
    } catch (IOException | KernelEngineException | KernelException failure) {
      throw TableFaults.ofLog(table, failure);
    }
  }

  private static void read(Place table, ColumnarBatch batch, Consumer<Action> action) {
    for (Kind kind : Kind.values()) {
      ColumnVector column = batch.getColumnVector(SCHEMA.indexOf(Words.of(kind)));
      Place base = kind == Kind.SIDECAR ? table.resolve("_delta_log/_sidecars") : table;
      for (int row = 0; row < batch.getSize(); row++) {
        if (Vectors.read(column, row) instanceof Map<?, ?> fields
            && fields.get("path") instanceof String path) {
          Optional<Place> vector =
              fields.get("deletionvector") instanceof Map<?, ?> given
                  ? vectorFile(
                      table,
                      String.valueOf(given.get("storagetype")),
                      String.valueOf(given.get("pathorinlinedv")))
                  : Optional.empty();
          action.accept(
              new Action(
                  kind,
                  base.resolve(URI.create(path)),
                  vector,
                  fields.get("deletiontimestamp") instanceof Long time ? time : 0,
                  (String) fields.get("stats")));
        }
      }
    }
  }

  /** None for a deletion vector that stands in the log itself. */
  public static Optional<Place> vectorFile(Place table, String storageType, String pathOrInline) {
    DeletionVectorDescriptor vector =
        new DeletionVectorDescriptor(storageType, pathOrInline, Optional.empty(), 0, 0);
    return vector.isInline()
        ? Optional.empty()
        : Optional.of(Kernel.place(table, vector.getAbsolutePath(table.toString())));
  }
}
