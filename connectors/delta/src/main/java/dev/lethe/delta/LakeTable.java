package dev.lethe.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NumericNode;
import dev.lethe.contract.Contract;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.SnapshotBuilder;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import io.delta.kernel.exceptions.TableAlreadyExistsException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.hook.CheckpointHook;
import io.delta.kernel.internal.snapshot.LogSegment;
import io.delta.kernel.transaction.CreateTableTransactionBuilder;
import io.delta.kernel.transaction.DataLayoutSpec;
import io.delta.kernel.transaction.UpdateTableTransactionBuilder;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A folder that may hold a Delta table. One thread at a time may use an instance. */
public final class LakeTable {
  static final String ENGINE_INFO = "Lethe";

  private static final Logger LOG = LoggerFactory.getLogger(LakeTable.class);

  private final Place folder;
  private @Nullable Snapshot known;
  private Optional<Instant> knownWrittenAt = Optional.empty();

  public LakeTable(Place folder) {
    this.folder = folder;
  }

  public static LakeTable of(Deployment deployment, Contract contract) {
    return new LakeTable(CatalogPins.folder(deployment, contract));
  }

  public Store store() {
    return Store.of(folder);
  }

  Engine engine() {
    return Kernel.of(folder).engine();
  }

  public Place folder() {
    return folder;
  }

  public Place log() {
    return folder.resolve("_delta_log");
  }

  /** The newest snapshot; empty if there is no table. It costs little while nothing changes. */
  public Optional<Snapshot> latest() {
    if (known != null
        && !store().has(commitFile(known.getVersion() + 1))
        && knownWrittenAt.isPresent()
        && knownWrittenAt.equals(writtenAt(known.getVersion()))
        && isStillInLog(known)) {
      return Optional.of(known);
    }
    try {
      return Optional.of(remember(load(TableManager.loadSnapshot(folder.toString()))));
    } catch (TableNotFoundException absent) {
      return Optional.empty();
    } catch (RuntimeException failure) {
      throw TableFaults.ofLog(folder, failure);
    }
  }

  // A clean-up of the log, which goes oldest first, may have removed the files that it was read
  // from.
  private boolean isStillInLog(Snapshot snapshot) {
    LogSegment files = snapshot.getLogSegment();
    List<FileStatus> oldest =
        files.getCheckpoints().isEmpty() ? files.getDeltas() : files.getCheckpoints();
    return store().has(Kernel.place(folder, oldest.get(0).getPath()));
  }

  private Snapshot load(SnapshotBuilder builder) {
    Snapshot found = builder.build(engine());
    return UnreadTypes.withoutVoid(found.getMetadata())
        .map(readable -> Kernel.reinterpret(found, readable))
        .orElse(found);
  }

  public Snapshot require() {
    return latest().orElseThrow(() -> new Refusal("There is no Delta table at " + folder + "."));
  }

  public Snapshot at(long version) {
    return load(TableManager.loadSnapshot(folder.toString()).atVersion(version));
  }

  /** Whether anything of a log is here, even if it cannot be read. */
  public boolean hasTraces() {
    return !store().list(log()).isEmpty();
  }

  /** Creates the table, unless another process has just done so. */
  public void create(StructType schema, List<String> partitionBy, Map<String, String> properties) {
    CreateTableTransactionBuilder builder =
        TableManager.buildCreateTableTransaction(folder.toString(), schema, ENGINE_INFO)
            .withTableProperties(properties)
            .withMaxRetries(0);
    if (!partitionBy.isEmpty()) {
      builder =
          builder.withDataLayoutSpec(
              DataLayoutSpec.partitioned(partitionBy.stream().map(Column::new).toList()));
    }
    try {
      commit(builder.build(engine()), List.of());
    } catch (CommitConflict | TableAlreadyExistsException createdByAnother) {
      require();
    }
  }

  /** Commits new properties directly on a snapshot. Every other write in flight then fails. */
  public void setProperties(Snapshot on, Map<String, String> properties) {
    Transaction change =
        update(on, Operation.MANUAL_UPDATE).withTablePropertiesAdded(properties).build(engine());
    // Another program's checkpoints are its own: ours would leave out what Kernel does not know.
    commit(change, List.of(), TableMarks.of(DeltaSnapshot.of(on)).isPresent());
  }

  /** Like {@link #setProperties}, with a schema that has only gained columns. */
  void widen(Snapshot on, StructType schema, Map<String, String> properties) {
    // Kernel's own schema update wants column mapping, which would raise the table's protocol.
    Row metadata =
        on.getMetadata().withNewSchema(schema).withMergedConfiguration(properties).toRow();
    try {
      commit(
          update(on, Operation.MANUAL_UPDATE).build(engine()),
          List.of(SingleAction.createMetadataSingleAction(metadata)));
    } finally {
      known = null;
    }
  }

  /** Whether the table can have no feature beyond those of Delta's first protocols. */
  public static boolean hasBaseProtocol(Snapshot snapshot) {
    return ((SnapshotImpl) snapshot).getProtocol().getMinWriterVersion() <= 2;
  }

  /** Delta's id for the table, which tells it from another that is put in the same folder. */
  public static String id(Snapshot snapshot) {
    return snapshot.getMetadata().getId();
  }

  /** When a commit was made, as it says itself or else as its file does. */
  public Instant committedAt(long version, List<JsonNode> actions) {
    for (JsonNode action : actions) {
      for (String time : List.of("inCommitTimestamp", "timestamp")) {
        if (action.path("commitInfo").path(time) instanceof NumericNode millis) {
          return Instant.ofEpochMilli(millis.asLong());
        }
      }
    }
    return writtenAt(version).orElse(Instant.EPOCH);
  }

  /** The actions of one commit; empty if the log does not have it. */
  public Optional<List<JsonNode>> actions(long version) {
    return store().read(commitFile(version)).map(this::parse);
  }

  List<JsonNode> parse(String commit) {
    return commit
        .lines()
        .filter(line -> !line.isBlank())
        .map(line -> Json.read(line, JsonNode.class, "A commit of " + folder))
        .toList();
  }

  public List<JsonNode> requireActions(long version) {
    return actions(version)
        .orElseThrow(() -> new Refusal("The log has no commit " + version + "."));
  }

  // Kernel's retry must be off: it would commit a stale batch after a rival's.
  static UpdateTableTransactionBuilder update(Snapshot on, Operation operation) {
    if (UnreadTypes.hidesVoid(on)) {
      throw new UnsupportedOperationException("Kernel cannot write a table with a void column");
    }
    return on.buildUpdateTableTransaction(ENGINE_INFO, operation).withMaxRetries(0);
  }

  void commit(Transaction transaction, List<Row> actions) {
    commit(transaction, actions, true);
  }

  private void commit(Transaction transaction, List<Row> actions, boolean mayCheckpoint) {
    TransactionCommitResult result;
    try {
      result =
          transaction.commit(
              engine(), CloseableIterable.inMemoryIterable(Vectors.iterator(actions)));
    } catch (RuntimeException failure) {
      boolean lostRace =
          Faults.find(failure, ConcurrentWriteException.class).isPresent()
              || Faults.find(failure, FileAlreadyExistsException.class).isPresent();
      throw lostRace ? new CommitConflict() : failure;
    }
    result.getPostCommitSnapshot().ifPresent(this::remember);
    result.getPostCommitHooks().stream()
        .filter(
            hook ->
                mayCheckpoint
                    && hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT
                    && new TableLog(this).isWorthACheckpoint(result.getVersion()))
        .forEach(this::checkpoint);
  }

  /** Removes files that were never committed: they may hold someone who has been erased since. */
  public void discard(Collection<Place> files) {
    for (Place file : files) {
      try {
        store().destroy(file);
      } catch (UncheckedIOException failure) {
        LOG.warn(
            "An uncommitted file stays in {} until a purge or a vacuum: {}",
            folder,
            Faults.describe(failure));
      }
    }
  }

  /** For a commit that Kernel has not made. */
  void checkpointIfDue(Snapshot before, long version) {
    if (version % TableConfig.CHECKPOINT_INTERVAL.fromMetadata(before.getMetadata()) == 0
        && new TableLog(this).isWorthACheckpoint(version)) {
      checkpoint(
          new CheckpointHook(new io.delta.kernel.internal.fs.Path(before.getPath()), version));
    }
  }

  private void checkpoint(PostCommitHook hook) {
    known = null;
    try {
      hook.threadSafeInvoke(engine());
    } catch (IOException | RuntimeException failure) {
      LOG.warn(
          "No checkpoint was written for {}; a later commit tries again: {}",
          folder,
          Faults.describe(failure));
    }
  }

  private Snapshot remember(Snapshot snapshot) {
    known = snapshot;
    knownWrittenAt = writtenAt(snapshot.getVersion());
    return snapshot;
  }

  /**
   * When the storage says that a commit was written. It tells a table from one put in its place.
   */
  public Optional<Instant> writtenAt(long version) {
    return store().file(commitFile(version)).map(Store.Item::written);
  }

  public Place commitFile(long version) {
    return log().resolve(String.format(Locale.ROOT, "%020d.json", version));
  }
}
