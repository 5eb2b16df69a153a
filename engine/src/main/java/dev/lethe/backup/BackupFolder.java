package dev.lethe.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Iterables;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.WrappedKey;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.text.DurableFiles;
import dev.lethe.text.Words;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.io.function.Uncheck;

/**
 * One numbered backup. Each of its parts is a list of JSON lines, cut into files of a few
 * megabytes.
 */
final class BackupFolder {
  /** What a backup is made of. */
  enum Part {
    KEYS,
    LEDGER,
    SEALED,
    SUPPRESSIONS,
    RECEIPTS,
    PERSON_KEYS,
    ERASED_KEYS
  }

  /** A file that is saved as it is. */
  record Text(String name, String text) {}

  /** What the store of person keys has deleted for one request. */
  record Receipt(String receipt, long keys) {}

  private static final String PREFIX = "lethe-backup-";
  private static final String MANIFEST = "manifest.json";
  private static final int CHARACTERS_PER_FILE = 8 << 20;

  private final Place folder;
  private final Store store;
  private final Map<String, List<String>> hashes = new TreeMap<>();
  private final Map<Part, StringBuilder> unwritten = new EnumMap<>(Part.class);

  private BackupFolder(Place folder) {
    this.folder = folder;
    this.store = Store.of(folder);
  }

  /** Oldest first, whether they are whole or not. */
  private static List<BackupFolder> all(Place home) {
    return Store.of(home).list(home).stream()
        .map(Store.Item::place)
        .filter(place -> place.name().matches(PREFIX + "\\d{9}"))
        .sorted(Comparator.comparing(Place::name))
        .map(BackupFolder::new)
        .toList();
  }

  static Optional<BackupFolder> newest(Place home) {
    return all(home).stream()
        .filter(backup -> backup.store.has(backup.folder.resolve(MANIFEST)))
        .reduce((older, newer) -> newer);
  }

  /** Takes the next number. A backup that began later has a higher one, whatever the clocks say. */
  static BackupFolder begin(Place home) {
    while (true) {
      long last =
          all(home).stream()
              .mapToLong(backup -> Long.parseLong(backup.folder.name().substring(PREFIX.length())))
              .max()
              .orElse(0);
      Place next = home.resolve(String.format(Locale.ROOT, "%s%09d", PREFIX, last + 1));
      if (next.isLocal()) {
        Uncheck.get(
            () -> Files.createDirectories(next.path(), DurableFiles.permissions("rwx------")));
      }
      if (Store.of(next).create(next.resolve("claim"), Hmac.randomHex())) {
        return new BackupFolder(next);
      }
    }
  }

  Place place() {
    return folder;
  }

  void add(Part part, Object line) {
    StringBuilder text = unwritten.computeIfAbsent(part, same -> new StringBuilder());
    text.append(Json.write(line)).append('\n');
    if (text.length() > CHARACTERS_PER_FILE) {
      flush(part);
    }
  }

  private void flush(Part part) {
    if (!store.has(folder.resolve("claim"))) {
      throw new Refusal(
          "A backup that began later has replaced this one before it was whole. Run it again.");
    }
    String text = requireNonNull(unwritten.remove(part)).toString();
    List<String> files = hashes.computeIfAbsent(Words.of(part), same -> new ArrayList<>());
    store.create(file(part, files.size()), text);
    files.add(Hmac.sha256(text));
  }

  private Place file(Part part, int number) {
    return folder.resolve(Words.of(part) + "-" + number + ".jsonl");
  }

  /**
   * Makes it the backup, and removes those before it. They have ids and keys that may since have
   * gone.
   */
  Manifest finish(Function<Map<String, List<String>>, Manifest> describe) {
    List.copyOf(unwritten.keySet()).forEach(this::flush);
    Manifest manifest = describe.apply(hashes);
    store.create(folder.resolve(MANIFEST), Json.pretty(manifest) + "\n");
    String newest = newest(folder.parent()).orElseThrow().folder.name();
    all(folder.parent()).stream()
        .filter(backup -> backup.folder.name().compareTo(newest) < 0)
        .forEach(BackupFolder::discard);
    return manifest;
  }

  void discard() {
    store.destroy(folder.resolve(MANIFEST));
    store.destroy(folder);
  }

  Manifest manifest() {
    Manifest manifest =
        Json.read(
            store.read(folder.resolve(MANIFEST)).orElseThrow(this::damaged),
            Manifest.class,
            "The backup's manifest in " + folder);
    if (manifest.format() > Manifest.FORMAT) {
      throw new Refusal(
          "The backup in " + folder + " was written by a newer Lethe. Upgrade this one.");
    }
    return manifest;
  }

  /** Whether it has person keys that a store neither has nor knows to be deleted. */
  boolean hasKeysBeyond(PersonKeyStore keys) {
    return Iterables.any(
        files(Part.PERSON_KEYS, WrappedKey.class),
        saved -> !keys.read(tables -> tables.accountsFor(saved)));
  }

  void requireWhole() {
    for (Part part : Part.values()) {
      texts(part).forEach(text -> {});
    }
  }

  /** A part's lines, file by file. A file is read only when its turn comes. */
  <T> Iterable<List<T>> files(Part part, Class<T> type) {
    return Iterables.transform(
        texts(part),
        text -> text.lines().map(line -> Json.read(line, type, "A line of the backup")).toList());
  }

  <T> Iterable<T> lines(Part part, Class<T> type) {
    return Iterables.concat(files(part, type));
  }

  private Iterable<String> texts(Part part) {
    List<String> saved = manifest().parts().getOrDefault(Words.of(part), List.of());
    return Iterables.transform(
        ContiguousSet.closedOpen(0, saved.size()),
        number ->
            store
                .read(file(part, number))
                .filter(text -> Hmac.sha256(text).equals(saved.get(number)))
                .orElseThrow(this::damaged));
  }

  private Refusal damaged() {
    return new Refusal(
        "A file of the backup in "
            + folder
            + " is missing or was changed. Use another copy of it.");
  }
}
