package dev.lethe.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.text.Json;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files in a table's {@code _delta_log}, for what Kernel does not tell about them. */
public final class TableLog {
  private static final Pattern VERSIONED = Pattern.compile("\\.?(\\d{20})\\..*");

  /** A checkpoint's memory of a removed file. Its path can hold partition values. */
  public record Tombstone(Place file, long removedAtMillis, boolean hasStatistics) {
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

  static Optional<Long> lastCheckpoint(Place log) {
    try {
      return Store.of(log)
          .read(log.resolve("_last_checkpoint"))
          .map(
              text -> Json.read(text, JsonNode.class, "_last_checkpoint").path("version").asLong());
    } catch (Refusal damaged) {
      return Optional.empty();
    }
  }

  public Optional<Long> lastCheckpoint() {
    return lastCheckpoint(table.log());
  }

  /** The lowest version that any file of the log describes. */
  public long lowestVersion() {
    return files().stream().mapToLong(LogFile::version).min().orElse(0);
  }

  /** The lowest version that can still be read. */
  public long lowestReadableVersion() {
    if (table.store().has(table.log().resolve(LakeTable.commitName(0)))) {
      return 0;
    }
    return files().stream()
        .filter(file -> file.name().matches("\\d+\\.checkpoint\\..*"))
        .mapToLong(LogFile::version)
        .min()
        .orElse(0);
  }

  /** Whether Lethe made every commit that the log still has, up to a version. */
  public boolean isAllOursUpTo(long version) {
    return files().stream()
        .filter(file -> file.version() <= version && file.name().matches("\\d{20}\\.json"))
        .allMatch(TableLog::isOurs);
  }

  private static boolean isOurs(LogFile commit) {
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(
                Store.of(commit.path()).open(commit.path()).orElseGet(InputStream::nullInputStream),
                UTF_8))) {
      JsonNode info =
          Json.read(requireNonNullElse(lines.readLine(), "{}"), JsonNode.class, "A commit")
              .path("commitInfo");
      return info.path("engineInfo").asText().endsWith("/" + LakeTable.ENGINE_INFO)
          || info.path("userMetadata").asText().startsWith("lethe ");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The file that an action's {@code path} names. */
  public Place resolve(String encoded) {
    return table.folder().resolve(URI.create(encoded));
  }

  /** The file of an action's {@code deletionVector}; none for one that stands in the log itself. */
  public Optional<Place> vectorFile(JsonNode vector) {
    return vectorFile(
        table,
        new DeletionVectorDescriptor(
            vector.path("storageType").asText(),
            vector.path("pathOrInlineDv").asText(),
            Optional.empty(),
            0,
            0));
  }

  static Optional<Place> vectorFile(LakeTable table, DeletionVectorDescriptor vector) {
    return vector.isInline()
        ? Optional.empty()
        : Optional.of(
            Kernel.place(table.folder(), vector.getAbsolutePath(table.folder().toString())));
  }

  /** The tombstones in every checkpoint and sidecar that the log has. */
  public List<Tombstone> tombstones() {
    StructType schema =
        new StructType()
            .add(
                "remove",
                new StructType()
                    .add("path", StringType.STRING)
                    .add("deletionTimestamp", LongType.LONG)
                    .add("stats", StringType.STRING));
    List<Tombstone> found = new ArrayList<>();
    for (Store.Item file :
        Stream.concat(list(table.log()), list(table.log().resolve("_sidecars"))).toList()) {
      String name = file.place().name();
      if (name.endsWith(".parquet") && !name.startsWith(".")) {
        FileStatus status = FileStatus.of(file.place().toString(), file.bytes(), 0);
        try (CloseableIterator<FileReadResult> batches =
            table
                .engine()
                .getParquetHandler()
                .readParquetFiles(Vectors.iterator(List.of(status)), schema, Optional.empty())) {
          batches.forEachRemaining(
              batch -> {
                for (int row = 0; row < batch.getData().getSize(); row++) {
                  if (Vectors.read(batch.getData().getColumnVector(0), row)
                          instanceof Map<?, ?> remove
                      && remove.get("path") instanceof String path) {
                    found.add(
                        new Tombstone(
                            resolve(path),
                            remove.get("deletiontimestamp") instanceof Long time ? time : 0,
                            remove.get("stats") != null));
                  }
                }
              });
        } catch (IOException failure) {
          throw new UncheckedIOException(failure);
        }
      }
    }
    return found;
  }

  /**
   * Removes all that describes versions below a checkpoint, oldest first, and the drafts and
   * sidecars from before it. Every write that began before the checkpoint must have ended.
   */
  public void cutBelow(long checkpoint) {
    if (files().stream()
            .noneMatch(
                file ->
                    file.version() == checkpoint && file.name().matches("\\d+\\.checkpoint\\..*"))
        || lastCheckpoint().orElse(-1L) < checkpoint) {
      throw new Refusal(
          "The log has no checkpoint at version " + checkpoint + ", so it is not cut.");
    }
    Instant committedAt =
        table
            .store()
            .file(table.log().resolve(LakeTable.commitName(checkpoint)))
            .map(Store.Item::written)
            .orElse(Instant.EPOCH);
    Stream<Store.Item> drafts =
        list(table.log()).filter(file -> file.place().name().matches("(?s).*\\.tmp(\\.crc)?"));
    Stream.concat(drafts, list(table.log().resolve("_sidecars")))
        .filter(old -> old.written().isBefore(committedAt))
        .forEach(old -> table.store().delete(old.place()));
    for (LogFile file : files()) {
      // A compacted log that starts at the checkpoint repeats that commit's removals.
      if (file.version() < checkpoint
          || (file.version() == checkpoint && file.name().contains(".compacted."))) {
        table.store().delete(file.path());
      }
    }
  }

  private List<LogFile> files() {
    List<LogFile> files = new ArrayList<>();
    for (Place path : list(table.log()).map(Store.Item::place).toList()) {
      Matcher name = VERSIONED.matcher(path.name());
      if (name.matches()) {
        files.add(new LogFile(Long.parseLong(name.group(1)), path));
      }
    }
    files.sort(Comparator.comparingLong(LogFile::version));
    return files;
  }

  private Stream<Store.Item> list(Place folder) {
    return table.store().list(folder).stream();
  }
}
