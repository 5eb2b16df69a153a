package dev.lethe.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What lies in a table's folder, apart from its log. Paths can hold partition values. */
public final class Listing {
  private static final Pattern TABLE_FILE =
      Pattern.compile("(?s)\\.?(.*\\.parquet(#\\d+)?|deletion_vector_.*\\.bin)(\\.crc)?");

  private final boolean isForRemoval;
  private final Store store;
  private final Place folder;
  private final StreamCheckpoints checkpoints;

  /** Data, change and vector files, with their checksums and unfinished drafts. */
  private final Map<Place, Store.Item> tableFiles = new LinkedHashMap<>();

  private final List<Store.Item> others = new ArrayList<>();
  private final List<Place> folders = new ArrayList<>();

  private Listing(Place tableFolder, boolean isForRemoval) {
    this.isForRemoval = isForRemoval;
    this.store = Store.of(tableFolder);
    this.folder = real(tableFolder);
    this.checkpoints = new StreamCheckpoints(folder);
    collect(folder);
  }

  public static Listing of(Place tableFolder) {
    return new Listing(tableFolder, true);
  }

  /** For a reader, which passes over the inner tables and the links that stop a removal. */
  public static Listing forReading(Place tableFolder) {
    return new Listing(tableFolder, false);
  }

  /** A path as a listing has it, even if the file itself is gone. */
  public static Place real(Place place) {
    return place.isLocal() ? Store.of(place).real(place) : place;
  }

  public Place folder() {
    return folder;
  }

  /** The files that Delta did not write, which are never removed. */
  public List<Place> others() {
    return others.stream().map(Store.Item::place).toList();
  }

  /** Every file, whoever wrote it. */
  public List<Store.Item> items() {
    return Stream.concat(tableFiles.values().stream(), others.stream()).toList();
  }

  /** Whether a file's name and place are such as Delta's writers give. */
  public boolean isDeltas(Place file) {
    return tableFiles.containsKey(file);
  }

  private void collect(Place from) {
    List<Store.Item> items = new ArrayList<>(store.list(from));
    if (items.removeIf(item -> item.place().name().equals("_delta_log")) && !from.equals(folder)) {
      stopRemoval("Another Delta table lies inside this table's folder. Move it out.");
      return;
    }
    for (Store.Item item : items) {
      Place child = item.place();
      if (item.kind() == Store.Kind.FOLDER) {
        collect(child);
        // A stream makes its folders once, and then expects them.
        if (!checkpoints.contain(child)) {
          folders.add(child);
        }
      } else if (item.kind() == Store.Kind.LINK) {
        stopRemoval(
            "The table's folder has a symbolic link, behind which old files could stay. Replace"
                + " it.");
      } else if (!checkpoints.contain(child) && isTableFile(folder, child)) {
        tableFiles.put(child, item);
      } else {
        others.add(item);
      }
    }
  }

  private void stopRemoval(String why) {
    if (isForRemoval) {
      throw new Refusal(why);
    }
  }

  /** Whether a file in a table's folder, outside its log, is such as Delta's writers leave. */
  public static boolean isTableFile(Place folder, Place file) {
    String path = folder.wayTo(file);
    if (path.matches("(?s)(.*/)?_temporary/.*")) {
      return true;
    }
    // Delta keeps out of hidden folders, so users keep things of their own there.
    if (path.matches("(?s)(.*/)?(?!_change_data/)[._][^/=]*/.*")) {
      return false;
    }
    if (TABLE_FILE.matcher(file.name()).matches()) {
      return true;
    }
    // A table that was converted from Hive's layout has data files with no suffix.
    return Store.of(file)
        .open(file)
        .map(bytes -> startsAsParquet(bytes) && !path.matches("(?s)(.*/)?[._][^/]*"))
        .orElse(true);
  }

  private static boolean startsAsParquet(InputStream bytes) {
    try (bytes) {
      return new String(bytes.readNBytes(4), UTF_8).equals("PAR1");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The listed files that are not needed, nor the checksum of one that is. */
  public List<Place> dead(Predicate<Place> needed) {
    return tableFiles.keySet().stream()
        .filter(file -> !needed.test(file) && !needed.test(checksummed(file)))
        .toList();
  }

  private static Place checksummed(Place twin) {
    return twin.sibling(twin.name().replaceFirst("(?s)^\\.(.*)\\.crc$", "$1"));
  }

  /** The start of time for a file that was not listed. */
  public Instant writtenAt(Place file) {
    return Optional.ofNullable(tableFiles.get(file)).map(Store.Item::written).orElse(Instant.EPOCH);
  }

  public long bytes(List<Place> files) {
    return files.stream().mapToLong(file -> requireNonNull(tableFiles.get(file)).bytes()).sum();
  }

  /** A partition's folder has its value for a name. Children come before their parents. */
  public void removeEmptyFolders() {
    folders.forEach(store::delete);
  }
}
