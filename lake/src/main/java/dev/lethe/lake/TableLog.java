package dev.lethe.lake;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Refusal;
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
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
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
  public record Tombstone(Path file, long removedAtMillis, boolean hasStatistics) {
    @Override
    public String toString() {
      return "Tombstone[hidden]";
    }
  }

  private record LogFile(long version, Path path) {
    String name() {
      return String.valueOf(path.getFileName());
    }
  }

  private final LakeTable table;

  public TableLog(LakeTable table) {
    this.table = table;
  }

  static Optional<Long> lastCheckpoint(Path log) {
    try {
      return Optional.of(
          Json.read(
                  Files.readString(log.resolve("_last_checkpoint")),
                  JsonNode.class,
                  "_last_checkpoint")
              .path("version")
              .asLong());
    } catch (IOException | Refusal absent) {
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
    if (Files.exists(table.log().resolve(LakeTable.commitName(0)))) {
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
    try (BufferedReader lines = Files.newBufferedReader(commit.path())) {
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
  public Path resolve(String encoded) {
    return table.folder().resolve(URI.create(encoded).getPath()).normalize();
  }

  /** The file of an action's {@code deletionVector}; none for one that stands in the log itself. */
  public Optional<Path> vectorFile(JsonNode vector) {
    return vectorFile(
        table,
        new DeletionVectorDescriptor(
            vector.path("storageType").asText(),
            vector.path("pathOrInlineDv").asText(),
            Optional.empty(),
            0,
            0));
  }

  static Optional<Path> vectorFile(LakeTable table, DeletionVectorDescriptor vector) {
    return vector.isInline()
        ? Optional.empty()
        : Optional.of(
            Path.of(
                new org.apache.hadoop.fs.Path(vector.getAbsolutePath(table.folder().toString()))
                    .toUri()
                    .getPath()));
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
    for (Path file :
        Stream.concat(
                files().stream().map(LogFile::path),
                list(table.log().resolve("_sidecars")).stream())
            .toList()) {
      if (file.toString().endsWith(".parquet")) {
        FileStatus status = FileStatus.of(file.toString(), file.toFile().length(), 0);
        try (CloseableIterator<FileReadResult> batches =
            LakeTable.ENGINE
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
  public void cutBelow(long checkpoint) throws IOException {
    if (files().stream()
            .noneMatch(
                file ->
                    file.version() == checkpoint && file.name().matches("\\d+\\.checkpoint\\..*"))
        || lastCheckpoint().orElse(-1L) < checkpoint) {
      throw new Refusal(
          "The log has no checkpoint at version " + checkpoint + ", so it is not cut.");
    }
    long committedAt =
        table.log().resolve(LakeTable.commitName(checkpoint)).toFile().lastModified();
    Stream<Path> drafts =
        list(table.log()).stream().filter(file -> file.toString().matches("(?s).*\\.tmp(\\.crc)?"));
    for (Path old :
        Stream.concat(drafts, list(table.log().resolve("_sidecars")).stream()).toList()) {
      if (old.toFile().lastModified() < committedAt) {
        Files.deleteIfExists(old);
      }
    }
    for (LogFile file : files()) {
      // A compacted log that starts at the checkpoint repeats that commit's removals.
      if (file.version() < checkpoint
          || (file.version() == checkpoint && file.name().contains(".compacted."))) {
        Files.deleteIfExists(file.path());
      }
    }
  }

  private List<LogFile> files() {
    List<LogFile> files = new ArrayList<>();
    for (Path path : list(table.log())) {
      Matcher name = VERSIONED.matcher(String.valueOf(path.getFileName()));
      if (name.matches()) {
        files.add(new LogFile(Long.parseLong(name.group(1)), path));
      }
    }
    files.sort(Comparator.comparingLong(LogFile::version));
    return files;
  }

  private static List<Path> list(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
