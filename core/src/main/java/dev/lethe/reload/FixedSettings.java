package dev.lethe.reload;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.CatalogSettings;
import dev.lethe.settings.KeySettings;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that a running app cannot change. */
final class FixedSettings {
  private record Key(String name, Function<Settings, @Nullable Object> value) {}

  /**
   * These say what the contracts refer to. New contracts with the old values would be half a
   * change: person keys, for one, would go to a store that is about to be left.
   */
  private static final List<Key> FOUNDATIONS =
      List.of(
          new Key("lake", all -> all.lake().toString()),
          new Key("keys", Settings::keys),
          new Key(
              "person_keys",
              all ->
                  List.of(
                      all.custody().folder(),
                      all.custody().wrapping(),
                      all.custody().database().map(KeySettings.Database::url))),
          new Key("existing_hashes", Settings::salt),
          new Key("topics", all -> all.topics().prefix()),
          new Key("catalog", all -> all.catalog().map(CatalogSettings::api)));

  private static final List<Key> OTHERS =
      List.of(
          new Key("state", Settings::state),
          new Key("s3", all -> all.lake().s3()),
          new Key("kafka", Settings::kafka),
          new Key("schema_registry", Settings::registry),
          new Key("spark", Settings::spark),
          new Key("topics", Settings::topics),
          new Key("monitoring", Settings::monitoring),
          new Key("desk", Settings::desk),
          new Key("person_keys", all -> all.custody().database()),
          new Key("kms", all -> all.custody().kms()),
          new Key("backup", all -> all.backup().map(Place::toString)),
          new Key("catalog", Settings::catalog));

  private FixedSettings() {}

  /** The names of those that differ. */
  static List<String> changed(Settings running, Settings written) {
    return changed(Stream.concat(FOUNDATIONS.stream(), OTHERS.stream()), running, written);
  }

  private static List<String> changed(Stream<Key> keys, Settings running, Settings written) {
    return keys.filter(
            key -> !Objects.equals(key.value().apply(running), key.value().apply(written)))
        .map(key -> "'" + key.name() + "'")
        .distinct()
        .toList();
  }

  /** The written settings, with the running values of those that cannot change. */
  static Settings keep(Settings running, Settings written) {
    List<String> moved = changed(FOUNDATIONS.stream(), running, written);
    if (!moved.isEmpty()) {
      throw new Refusal(
          "A change to "
              + String.join(", ", moved)
              + " needs a restart, and the contracts depend on it. Restart this app, or undo that"
              + " change.");
    }
    return new Settings(
        running.file(),
        written.contracts(),
        running.lake(),
        running.keys(),
        running.state(),
        running.kafka(),
        running.registry(),
        running.spark(),
        written.streams(),
        written.headers(),
        written.subjects(),
        running.salt(),
        running.topics(),
        written.erasure(),
        written.purge(),
        written.upkeep(),
        running.monitoring(),
        written.scale(),
        written.copies(),
        written.otherContracts(),
        running.desk(),
        running.custody(),
        running.backup(),
        running.catalog());
  }
}
