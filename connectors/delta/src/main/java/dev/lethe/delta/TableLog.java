package dev.lethe.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files in a table's {@code _delta_log}, for what Kernel does not tell about them. */
public final class TableLog {
  private static final Pattern VERSIONED = Pattern.compile("\\.?(\\d{20})\\..*");
  private static final int ACTIONS_PER_COMMIT = 500;

  /** A checkpoint's memory of a removed file. Its path can hold partition values. */
  public record Tombstone(Place file, long removedAtMillis) {
    @Override
    public String toString() {
      return "Tombstone[hidden]";
    }
  }

  private record LogFile(long version, Place path) {
    String name() {
      return path.name();
    }
  }

  private final LakeTable table;

  public TableLog(LakeTable table) {
    this.table = table;
  }

  public Optional<Long> lastCheckpoint() {
    return lastCheckpointNote().map(last -> last.path("version").asLong());
  }

  /**
   * A checkpoint's cost grows with the files that it lists, so a large table gets one less often.
   */
  boolean isWorthACheckpoint(long version) {
    JsonNode last = lastCheckpointNote().orElse(Json.object());
    long commitsSince = version - last.path("version").asLong();
    return commitsSince < 0 || commitsSince >= last.path("size").asLong() / ACTIONS_PER_COMMIT;
  }

  private Optional<JsonNode> lastCheckpointNote() {
    try {
      return table
          .store()
          .read(table.log().resolve("_last_checkpoint"))
          .map(text -> Json.read(text, JsonNode.class, "_last_checkpoint"));
    } catch (Refusal damaged) {
      return Optional.empty();
    }
  }

  /** The lowest version that any file of the log describes. */
  public long lowestVersion() {
    return files().stream().mapToLong(LogFile::version).min().orElse(0);
  }

  /** The lowest version that can still be read. */
  public long lowestReadableVersion() {
    if (table.store().has(table.commitFile(0))) {
      return 0;
    }
    return files().stream()
        .filter(file -> file.name().matches("\\d+\\.checkpoint\\..*"))
        .mapToLong(LogFile::version)
        .min()
        .orElse(0);
  }

  /** The file that an action's {@code path} names. */
  public Place resolve(String encoded) {
    return table.folder().resolve(URI.create(encoded));
  }

  public List<Place> filesAddedBy(List<JsonNode> actions) {
    return actions.stream()
        .filter(action -> action.hasNonNull("add"))
        .map(action -> resolve(action.at("/add/path").asText()))
        .toList();
  }

  /** The file of an action's {@code deletionVector}; none for one that stands in the log itself. */
  public Optional<Place> vectorFile(JsonNode vector) {
    return LogActions.vectorFile(
        table.folder(),
        vector.path("storageType").asText(),
        vector.path("pathOrInlineDv").asText());
  }

  /** The tombstones in every checkpoint that the log has. */
  public List<Tombstone> tombstones() {
    LogFolder log = new LogFolder(table.folder());
    Set<Tombstone> found = new LinkedHashSet<>();
    for (Store.Item checkpoint : log.checkpoints()) {
      log.read(
          checkpoint,
          action -> {
            if (action.kind() == LogActions.Kind.REMOVE) {
              for (Place file : action.files()) {
                found.add(new Tombstone(file, action.removedAtMillis()));
              }
            }
          });
    }
    return List.copyOf(found);
  }

  /**
   * Removes all that describes versions below a checkpoint, oldest first, and then the sidecars
   * that only those had. Every write that began before the checkpoint must have ended.
   */
  public void cutBelow(long checkpoint) {
    LogFolder log = new LogFolder(table.folder());
    List<Store.Item> staying =
        log.checkpoints().stream().filter(file -> LogFolder.version(file) >= checkpoint).toList();
    requireWhole(log, checkpoint);
    // One that no checkpoint names may belong to a checkpoint that is being written.
    List<Store.Item> unnamed = log.sidecarsOutside(log.checkpoints());
    List<Store.Item> sidecars =
        log.sidecarsOutside(staying).stream()
            .filter(sidecar -> !unnamed.contains(sidecar) || log.isStale(sidecar))
            .toList();
    for (LogFile file : files()) {
      // A compacted log that starts at the checkpoint repeats that commit's removals.
      if (file.version() < checkpoint
          || (file.version() == checkpoint && file.name().contains(".compacted."))) {
        table.store().delete(file.path());
      }
    }
    for (Store.Item sidecar : sidecars) {
      table.store().delete(sidecar.place());
      table.store().delete(LogFolder.twinOf(sidecar.place()));
    }
  }

  // After the cut, the table opens from this checkpoint or not at all.
  private void requireWhole(LogFolder log, long version) {
    if (!log.hasWholeCheckpoint(version) || lastCheckpoint().orElse(-1L) < version) {
      throw new Refusal(
          "The log has no whole checkpoint at version " + version + ", so it is not cut.");
    }
    log.checkpointAt(version).forEach(part -> log.read(part, action -> {}));
    Map<String, String> properties = table.require().getTableProperties();
    long protectedBelow =
        Long.parseLong(
            properties.getOrDefault("delta.requireCheckpointProtectionBeforeVersion", "0"));
    if (version < protectedBelow) {
      throw new Refusal(
          "The feature checkpointProtection forbids a cut below version "
              + protectedBelow
              + ". Drop that feature.");
    }
  }

  private List<LogFile> files() {
    List<LogFile> files = new ArrayList<>();
    for (Store.Item item : table.store().list(table.log())) {
      Matcher name = VERSIONED.matcher(item.place().name());
      if (name.matches()) {
        files.add(new LogFile(Long.parseLong(name.group(1)), item.place()));
      }
    }
    files.sort(Comparator.comparingLong(LogFile::version));
    return files;
  }
}
