package dev.lethe.folder;

import static java.util.stream.Collectors.joining;

import dev.lethe.digest.Hmac;
import dev.lethe.json.Json;
import dev.lethe.record.JsonRecords;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Files of JSON records. One that a rewrite has replaced stays until a purge. */
public final class MemoryFolder implements CopyFolder, OldFiles {
  private record File(Store.Item item, Instant firstWritten, List<String> records) {}

  private final Place place;
  private final Clock clock;
  private final Map<Place, File> live = new LinkedHashMap<>();

  /** By the id of the rewrite. */
  private final Map<String, File> replaced = new LinkedHashMap<>();

  public MemoryFolder(Place place, Clock clock) {
    this.place = place;
    this.clock = clock;
  }

  /** Adds a file of records, in JSON with single quotes. */
  public synchronized void land(String... records) {
    put(
        place.resolve(live.size() + ".jsonl"),
        clock.instant(),
        Stream.of(records).map(record -> record.replace('\'', '"')).toList());
  }

  private void put(Place file, Instant firstWritten, List<String> records) {
    long bytes = String.join("\n", records).length();
    Store.Item item = new Store.Item(file, Store.Kind.FILE, bytes, clock.instant());
    live.put(file, new File(item, firstWritten, records));
  }

  /** The text of the files that a reader sees. */
  public synchronized String text() {
    return textOf(live.values());
  }

  /** The same with the replaced files. */
  public synchronized String stored() {
    return text() + textOf(replaced.values());
  }

  /** Empty if the file is not one of these. */
  public synchronized Optional<List<String>> records(Store.Item item) {
    return Stream.concat(live.values().stream(), replaced.values().stream())
        .filter(file -> file.item().equals(item))
        .map(File::records)
        .findFirst();
  }

  private static String textOf(Collection<File> files) {
    return files.stream().flatMap(file -> file.records().stream()).collect(joining("\n"));
  }

  @Override
  public synchronized boolean exists() {
    return !live.isEmpty();
  }

  @Override
  public synchronized List<Store.Item> files() {
    return live.values().stream().map(File::item).toList();
  }

  @Override
  public synchronized Instant writtenAt(Store.Item file) {
    return live.get(file.place()).firstWritten();
  }

  @Override
  public String nameOf(Store.Item file) {
    return file.place().name();
  }

  @Override
  public synchronized void read(Store.Item file, RecordEditor reading) {
    edited(live.get(file.place()), reading);
  }

  private static List<String> edited(File file, RecordEditor editor) {
    List<String> kept = new ArrayList<>();
    for (String text : file.records()) {
      Map<String, Object> record = JsonRecords.read(text);
      if (editor.edit(record) != RecordEditor.Edit.DELETE) {
        kept.add(Json.write(record));
      }
    }
    return kept;
  }

  @Override
  public String tagOf(Store.Item file, Hmac key) {
    return key.hex(nameOf(file));
  }

  @Override
  public synchronized boolean rewrite(
      Store.Item file, RecordEditor reading, String rewriteId, BooleanSupplier goAhead) {
    File old = live.get(file.place());
    List<String> records = edited(old, reading);
    if (!goAhead.getAsBoolean()) {
      return false;
    }
    replaced.put(rewriteId, old);
    put(file.place(), old.firstWritten(), records);
    return true;
  }

  @Override
  public synchronized boolean wasCommitted(String rewriteId, Hmac key) {
    return replaced.containsKey(rewriteId);
  }

  @Override
  public OldFiles oldFiles() {
    return this;
  }

  @Override
  public synchronized List<Store.Item> replacedFiles() {
    return replaced.values().stream().map(File::item).toList();
  }

  @Override
  public Optional<String> purgeObstacle() {
    return Optional.empty();
  }

  @Override
  public Optional<String> oldVersions(Instant until) {
    return Optional.empty();
  }

  @Override
  public boolean carryOver() {
    return false;
  }

  @Override
  public synchronized void remove() {
    replaced.clear();
  }
}
