package dev.lethe.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.settings.Place;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Recognises the checkpoints of Spark's streams within a folder, whatever they are called, and the
 * log that its file sink keeps. Lethe never changes or removes any of their files.
 */
public final class StreamCheckpoints {
  /** The way out for a file of one that is not harmless. */
  public static final String ADVICE =
      "Do not delete a stream's checkpoint: the stream would lose its place. Stop the stream, move"
          + " the whole checkpoint out of this folder, and start the stream with the new"
          + " checkpointLocation. Lethe does not erase from a stream's state.";

  public static final String SINK_LOG = "_spark_metadata";

  private static final int MOST_BYTES = 64 << 20;
  private static final Pattern PART =
      Pattern.compile("offsets|commits|sources|state|__tmp_path_dir|\\.{0,2}metadata(\\..*)?");
  private static final Pattern BATCH = Pattern.compile("\\.?\\d{1,19}(\\.compact)?(\\..*\\.tmp)?");
  private static final Pattern METADATA =
      Pattern.compile("(?s)\\{\"id\":\"\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\".*");
  private static final Pattern VERSIONED = Pattern.compile("(?s)\0?v\\d{1,3}(\n.*)?");
  private static final Pattern POSITION = Pattern.compile("\0?v\\d+|[{\\[].*|-?\\d*");
  private static final Pattern TEXT_VALUE = Pattern.compile(":\"([^\"]*+)\"");

  private final Place folder;
  private final Map<Place, Boolean> roots = new ConcurrentHashMap<>();

  public StreamCheckpoints(Place folder) {
    this.folder = folder;
  }

  /** Whether a file or a folder is a part of a checkpoint. */
  public boolean contain(Place place) {
    return partOf(place).isPresent();
  }

  /** Whether a file is of a checkpoint's state, in which a stream keeps rows. */
  public boolean isState(Place file) {
    return partOf(file).filter("state"::equals).isPresent();
  }

  /** Whether a part has only positions, settings and checksums, and names nobody. */
  public boolean isHarmless(Store.Item file, Predicate<String> namesSomeone) {
    Optional<String> part = partOf(file.place());
    String name = file.place().name();
    if (part.isEmpty() || file.kind() != Store.Kind.FILE) {
      return false;
    }
    if (file.bytes() == 0 || (name.endsWith(".crc") && read(file.place(), 4).equals("crc\0"))) {
      return true;
    }
    if (part.get().equals("state")) {
      return folder.wayTo(file.place()).matches("(?s).*/_metadata/(schema|metadata)");
    }
    if (file.bytes() > MOST_BYTES) {
      return false;
    }
    String text = read(file.place(), MOST_BYTES);
    // A draft that has gone meanwhile reads as empty.
    return text.isEmpty()
        || ((VERSIONED.matcher(text).matches() || METADATA.matcher(text).matches())
            && text.lines().allMatch(line -> POSITION.matcher(line).matches())
            && TEXT_VALUE
                .matcher(text)
                .results()
                // Settings and dates have small numbers, which are nobody's id there.
                .map(value -> value.group(1).replaceAll("(?<![^/=])\\d{1,4}(?![^/])", ""))
                .map(value -> value.replaceFirst("(/[^/]*)\\.\\w{1,8}$", "$1"))
                .noneMatch(namesSomeone));
  }

  private Optional<String> partOf(Place place) {
    for (Place part = place;
        part.startsWith(folder) && !part.equals(folder);
        part = part.parent()) {
      if (part.name().equals(SINK_LOG)
          || (PART.matcher(part.name()).matches()
              && roots.computeIfAbsent(part.parent(), StreamCheckpoints::isRoot))) {
        return Optional.of(part.name());
      }
    }
    return Optional.empty();
  }

  private static boolean isRoot(Place candidate) {
    Store store = Store.of(candidate);
    return store
            .file(candidate.resolve("metadata"))
            .filter(file -> file.kind() == Store.Kind.FILE)
            .filter(file -> METADATA.matcher(read(file.place(), 64)).matches())
            .isPresent()
        || store.list(candidate.resolve("offsets")).stream()
            .filter(
                file ->
                    file.kind() == Store.Kind.FILE && BATCH.matcher(file.place().name()).matches())
            .anyMatch(file -> VERSIONED.matcher(read(file.place(), 8)).matches());
  }

  private static String read(Place file, int most) {
    try (InputStream bytes = Store.of(file).open(file).orElseGet(InputStream::nullInputStream)) {
      return new String(bytes.readNBytes(most), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
