package dev.lethe.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.internal.actions.Metadata;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Writes commits as JSON, with no engine. Kernel refuses to write to tables with column mapping or
 * constraints, and neither it nor Spark can be told to pass appends and nothing else.
 */
public final class LogWriter {
  private static final String TIME = "inCommitTimestamp";
  private static final Set<String> ACTIONS_OF_AN_APPEND = Set.of("commitInfo", "add", "txn");

  private final LakeTable table;

  public LogWriter(LakeTable table) {
    this.table = table;
  }

  /** Whether a commit only adds files, so that it leaves a rewrite of other files valid. */
  public static boolean isAppend(List<JsonNode> actions) {
    return actions.stream()
        .flatMap(JsonNode::propertyStream)
        .allMatch(
            action -> action.getValue().isNull() || ACTIONS_OF_AN_APPEND.contains(action.getKey()));
  }

  /** The action that a commit begins with. The label becomes its {@code userMetadata}. */
  public static ObjectNode info(Snapshot on, String operation, String label) {
    ObjectNode action = info(on.getVersion(), operation, label);
    if (WriterFeatures.isOn(on, "delta.enableInCommitTimestamps")) {
      action.withObjectProperty("commitInfo").put(TIME, 0L);
    }
    return action;
  }

  /** The same for a table that is known to have no features. */
  public static ObjectNode info(long readVersion, String operation, String label) {
    ObjectNode action = Json.object();
    action
        .putObject("commitInfo")
        .put("timestamp", System.currentTimeMillis())
        .put("operation", operation)
        .put("readVersion", readVersion)
        .put("isolationLevel", "Serializable")
        .put("isBlindAppend", false)
        .put("engineInfo", "Direct/Lethe")
        .put("userMetadata", label)
        .put("txnId", UUID.randomUUID().toString())
        .putObject("operationParameters");
    return action;
  }

  /** The action that adds a file, once that file would survive a crash. */
  public static ObjectNode addition(
      String encodedPath, Place file, JsonNode partition, String statistics) {
    Store.of(file).sync(file);
    Store.Item written = Store.of(file).file(file).orElseThrow();
    return Json.object()
        .set(
            "add",
            Json.object()
                .put("path", encodedPath)
                .put("size", written.bytes())
                .put("modificationTime", written.written().toEpochMilli())
                .put("dataChange", true)
                .put("stats", statistics)
                .set("partitionValues", partition));
  }

  /**
   * The action that removes an added file. It has no statistics, which may hold a person's values.
   */
  public static ObjectNode removal(ObjectNode old) {
    ObjectNode remove = old.deepCopy().retain("path", "partitionValues", "size", "deletionVector");
    if (remove.get("deletionVector") instanceof ObjectNode vector) {
      vector.properties().removeIf(member -> member.getValue().isNull());
    } else {
      remove.remove("deletionVector");
    }
    return Json.object()
        .set(
            "remove",
            remove
                .put("deletionTimestamp", System.currentTimeMillis())
                .put("dataChange", true)
                .put("extendedFileMetadata", true));
  }

  /** The action that sets table properties, and leaves all else as it is. */
  public static ObjectNode properties(Snapshot on, Map<String, String> properties) {
    Metadata stored =
        UnreadTypes.hidesVoid(on)
            ? TableManager.loadSnapshot(Kernel.folder(on).toString())
                .atVersion(on.getVersion())
                .build(Kernel.engine(on))
                .getMetadata()
            : on.getMetadata();
    ObjectNode metadata = json(stored.toRow());
    properties.forEach(metadata.withObject("/configuration")::put);
    return Json.object().set("metaData", metadata);
  }

  /** One of Kernel's actions, or a part of one, as the log has it. */
  static ObjectNode json(Row action) {
    return Json.read(JsonUtils.rowToJson(action), ObjectNode.class, "An action");
  }

  /** Commits at this version, or throws {@link CommitConflict}. */
  public void publishAt(long version, List<? extends JsonNode> actions) {
    if (!tryAt(version, actions)) {
      throw new CommitConflict();
    }
  }

  /**
   * Commits at the first free version from this one on, or throws {@link CommitConflict} if
   * anything but appends has taken those before it. Answers the version.
   */
  public long publishPastAppends(long lowest, List<? extends JsonNode> actions) {
    for (long version = lowest; ; version++) {
      Optional<List<JsonNode>> taken = table.actions(version);
      if (taken.isEmpty()) {
        if (tryAt(version, actions)) {
          return version;
        }
        taken = table.actions(version);
      }
      if (!isAppend(taken.orElseThrow(CommitConflict::new))) {
        throw new CommitConflict();
      }
    }
  }

  private boolean tryAt(long version, List<? extends JsonNode> actions) {
    if (actions.get(0).path("commitInfo") instanceof ObjectNode info && info.has(TIME)) {
      long before =
          table
              .committedAt(version - 1, table.actions(version - 1).orElseThrow(CommitConflict::new))
              .toEpochMilli();
      // Spark's own time stands where it can, since Spark remembers it.
      if (info.get(TIME).asLong() <= before) {
        info.put(TIME, Math.max(System.currentTimeMillis(), before + 1));
      }
    }
    return create(
        version,
        actions.stream().map(action -> Json.write(action) + "\n").collect(Collectors.joining()));
  }

  /** Creates a commit unless its version is, or ever was, taken. Answers whether it did. */
  boolean create(long version, String text) {
    if (isBelowCut(version) || !table.store().create(table.commitFile(version), text)) {
      return false;
    }
    if (isBelowCut(version)) {
      throw new UncheckedIOException(
          new IOException("The log was cut during a commit, so its outcome is unknown"));
    }
    return true;
  }

  // A writer that stalled across a cut of the log would create a removed commit again, which no
  // reader would ever see. A cut goes oldest first, so the commit before it is gone too.
  private boolean isBelowCut(long version) {
    boolean followsOne = version > 0 && table.store().has(table.commitFile(version - 1));
    return !followsOne && new TableLog(table).lastCheckpoint().orElse(-1L) > version;
  }
}
