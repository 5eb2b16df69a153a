package dev.lethe.delta;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import io.delta.kernel.Snapshot;
import java.util.List;
import java.util.Optional;

/**
 * Finds readers that go by a list of a table's files other than its log. After a rewrite they would
 * still see the old rows, and a purge or a vacuum would remove the files from under them.
 */
public final class OtherReaders {
  static final String UNIFORM = "delta.universalFormat.enabledFormats";
  public static final String MANIFESTS = "delta.compatibility.symlinkFormatManifest.enabled";

  private static final String MANIFEST_FOLDER = "_symlink_format_manifest";

  private OtherReaders() {}

  /** Throws before any row is changed or any file is removed. */
  public static void requireNone(Snapshot snapshot) {
    Optional<String> obstacle = obstacle(snapshot);
    if (obstacle.isPresent()) {
      throw new Refusal(obstacle.get());
    }
  }

  /** Who they are, and the way out. */
  public static Optional<String> obstacle(Snapshot snapshot) {
    Place folder = Kernel.folder(snapshot);
    if (hasUniForm(snapshot)) {
      return Optional.of(
          "The table has UniForm, and Lethe cannot bring its Iceberg or Hudi metadata up to date,"
              + " so their readers would keep the old rows. Unset "
              + UNIFORM
              + ", and "
              + movingAway("metadata or .hoodie"));
    }
    if (list(folder, "metadata").stream()
        .anyMatch(item -> item.place().name().contains(".metadata.json"))) {
      return Optional.of(staleMetadata("Iceberg", "metadata"));
    }
    if (Store.of(folder).has(folder.resolve(".hoodie").resolve("hoodie.properties"))) {
      return Optional.of(staleMetadata("Hudi", ".hoodie"));
    }
    // With the property on, Spark makes our commits, and writes the manifests after each.
    if (!WriterFeatures.isOn(snapshot, MANIFESTS) && !list(folder, MANIFEST_FOLDER).isEmpty()) {
      return Optional.of(
          "The table has symlink manifests that no commit brings up to date, so their readers"
              + " would keep the old rows. Set "
              + MANIFESTS
              + " to true, or remove the folder "
              + MANIFEST_FOLDER
              + " if nothing reads it.");
    }
    return Optional.empty();
  }

  /**
   * Refuses a table that promises other readers each commit, where the sink would break that
   * promise. Only its upserts can go through Spark, which writes manifests.
   */
  public static void requireNoneToTell(Snapshot snapshot, String table, boolean upserted) {
    if (hasUniForm(snapshot) || (!upserted && WriterFeatures.isOn(snapshot, MANIFESTS))) {
      throw new Refusal(
          table
              + " has "
              + (hasUniForm(snapshot) ? UNIFORM : MANIFESTS)
              + " set, and the readers that it serves would not see the sink's rows. Unset it, or"
              + " stream into a new table.");
    }
  }

  static boolean hasUniForm(Snapshot snapshot) {
    return !snapshot.getTableProperties().getOrDefault(UNIFORM, "").isBlank();
  }

  private static String staleMetadata(String format, String name) {
    return "The table's folder has "
        + format
        + " metadata, as UniForm and XTable write it. Lethe cannot bring that up to date, so its"
        + " readers would keep the old rows. Stop the program that writes it, and "
        + movingAway(name);
  }

  private static String movingAway(String name) {
    return "move the folder "
        + name
        + " away. After the purge, have it made afresh and delete the old one, whose statistics can"
        + " hold personal values.";
  }

  private static List<Store.Item> list(Place folder, String name) {
    return Store.of(folder).list(folder.resolve(name));
  }
}
