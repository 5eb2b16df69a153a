package dev.lethe.eraser;

import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How far the requests topic has been read, kept in the lake. Kafka forgets an idle group's offsets
 * about as soon as the records, and nothing would then show that some were never read.
 */
final class RequestCursor {
  private static final int FORMAT = 1;

  private record Stored(int format, Map<Integer, Long> next) {}

  private final Place file;

  RequestCursor(Settings settings, String topicId) {
    this.file = Ledger.home(settings).resolve("inbox").resolve(topicId + ".json");
  }

  /** The next offset of each partition. Empty if no eraser has noted any for this topic. */
  Optional<Map<Integer, Long>> read() {
    Optional<Stored> stored =
        Store.of(file).read(file).map(json -> Json.read(json, Stored.class, file.toString()));
    if (stored.filter(found -> found.format() > FORMAT).isPresent()) {
      throw new Refusal(file + " was written by a newer Lethe. Upgrade this one.");
    }
    return stored.map(Stored::next);
  }

  void write(Map<Integer, Long> next) {
    Store.of(file).replace(file, Json.write(new Stored(FORMAT, new TreeMap<>(next))));
  }
}
