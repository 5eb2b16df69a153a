package dev.lethe.keeper;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lethe.change.ChangeStamp;
import dev.lethe.delta.Append;
import dev.lethe.delta.LakeTable;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.sink.RowKey;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Where in the source's log a mirror's rows were deleted, by keyed digest, and where its tables
 * were truncated and last read whole. The files are written before the table's commit, and count
 * only once that commit has named the newest of them.
 */
final class Deletions {
  private static final String PROGRESS = "lethe/deletions/1";
  private static final int FORMAT = 2;
  private static final int MOST_PER_FILE = 100_000;
  private static final int DIGEST_LENGTH = 32;

  /**
   * A file's number is the table's version times this, plus a random part that keeps rivals apart.
   */
  private static final long NUMBERS_PER_VERSION = 1_000_000;

  /** Far longer than a connector replays, or a raw topic keeps a record by default. */
  private static final Duration MEMORY = Duration.ofDays(30);

  private record Part(long number, int count, String highest, Instant newest) {}

  /**
   * The first line of a file. Each further line is a digest and a stamp.
   *
   * @param truncation only in format 1
   */
  private record Contents(
      int format,
      @Nullable String truncation,
      @Nullable List<String> truncations,
      Snapshots.@Nullable Newest snapshot,
      List<Part> parts) {}

  private final LakeTable table;
  private final Snapshot on;
  private final Clock clock;
  private final Place folder;
  private final Hmac key;
  private final List<Part> parts = new ArrayList<>();
  private final Map<String, String> added = new HashMap<>();
  private final Map<String, ChangeStamp> truncations = new TreeMap<>();
  private Snapshots snapshots;
  private Snapshots.@Nullable Newest storedSnapshot;
  private boolean changed;

  Deletions(Deployment deployment, LakeTable table, Snapshot on, Clock clock) {
    this.clock = clock;
    this.snapshots = new Snapshots(null, clock);
    this.table = table;
    this.on = on;
    this.folder = MirrorStop.folder(deployment, on);
    this.key = deployment.keys().suppression();
    Append.progress(on, PROGRESS)
        .flatMap(number -> lines(number).findFirst())
        .map(line -> Json.read(line, Contents.class, "A file of " + folder))
        .ifPresent(this::open);
  }

  private void open(Contents contents) {
    if (contents.format() > FORMAT) {
      throw new Refusal("A newer Lethe has written " + folder + ". Upgrade this one.");
    }
    parts.addAll(contents.parts());
    Stream.concat(
            Stream.ofNullable(contents.truncation()),
            Stream.ofNullable(contents.truncations()).flatMap(List::stream))
        .map(ChangeStamp::parse)
        .forEach(truncation -> truncations.put(origin(truncation), truncation));
    storedSnapshot = contents.snapshot();
    snapshots = new Snapshots(storedSnapshot, clock);
  }

  Snapshots snapshots() {
    return snapshots;
  }

  /** The newest truncation of a change's own table, and the newest that named no table. */
  Stream<ChangeStamp> truncationsOf(ChangeStamp change) {
    return truncations.isEmpty()
        ? Stream.empty()
        : Stream.of("", origin(change)).flatMap(name -> Stream.ofNullable(truncations.get(name)));
  }

  boolean hasTruncation(ChangeStamp truncation) {
    return truncation.position() != null
        && truncationsOf(truncation)
            .anyMatch(known -> truncation.position().equals(known.position()));
  }

  private static String origin(ChangeStamp stamp) {
    return requireNonNullElse(stamp.get(ChangeStamp.Tag.ORIGIN), "");
  }

  /** Only a replay reads any file: {@code lowest} is otherwise past all that they hold. */
  Map<List<@Nullable Object>, ChangeStamp> find(List<List<@Nullable Object>> keys, String lowest) {
    Map<List<@Nullable Object>, ChangeStamp> found = new HashMap<>();
    List<Part> relevant =
        parts.stream().filter(part -> part.highest().compareTo(lowest) >= 0).toList();
    if (!relevant.isEmpty() && !keys.isEmpty()) {
      Map<String, List<@Nullable Object>> byDigest =
          keys.stream().collect(toMap(this::digest, row -> row));
      relevant.forEach(
          part ->
              read(
                  part,
                  (digest, position) ->
                      Optional.ofNullable(byDigest.get(digest))
                          .ifPresent(row -> found.put(row, ChangeStamp.parse(position)))));
    }
    return found;
  }

  void add(List<@Nullable Object> row, ChangeStamp stamp) {
    ChangeStamp kept =
        stamp.with(ChangeStamp.Tag.ORIGIN, null).with(ChangeStamp.Tag.SPELLING, null);
    added.put(digest(row), requireNonNull(kept.text()));
    changed = true;
  }

  void truncate(ChangeStamp stamp) {
    truncations.put(origin(stamp), stamp.following(truncations.getOrDefault(origin(stamp), stamp)));
    changed = true;
  }

  /** Writes what has changed, and answers the progress that the table's commit must have. */
  Map<String, Long> write() {
    changed |= !Objects.equals(snapshots.newest(), storedSnapshot);
    if (!changed) {
      return Map.of();
    }
    Instant now = clock.instant();
    parts.removeIf(part -> part.newest().isBefore(now.minus(MEMORY)));
    // Each file is at least twice the next, so there are few, and an entry is copied few times.
    while (!parts.isEmpty()) {
      Part last = parts.get(parts.size() - 1);
      if (last.count() > 2 * added.size() || last.count() + added.size() > MOST_PER_FILE) {
        break;
      }
      read(last, added::putIfAbsent);
      parts.remove(last);
    }
    long number =
        (on.getVersion() + 1) * NUMBERS_PER_VERSION
            + ThreadLocalRandom.current().nextLong(NUMBERS_PER_VERSION);
    String highest =
        added.values().stream()
            .map(text -> requireNonNull(ChangeStamp.parse(text).position()).highest())
            .max(Comparator.naturalOrder())
            .orElse("");
    parts.add(new Part(number, added.size(), highest, now));
    List<String> truncated =
        truncations.values().stream().map(stamp -> requireNonNull(stamp.text())).toList();
    Contents contents = new Contents(FORMAT, null, truncated, snapshots.newest(), parts);
    StringBuilder text = new StringBuilder(Json.write(contents)).append('\n');
    added.forEach(
        (digest, position) -> text.append(digest).append(' ').append(position).append('\n'));
    if (!Store.of(folder).create(file(number), text.toString())) {
      throw new CommitConflict();
    }
    return Map.of(PROGRESS, number);
  }

  /** After the commit: removes the files that it has replaced, and those of commits that failed. */
  void tidy() {
    if (changed) {
      Set<Place> live = parts.stream().map(part -> file(part.number())).collect(toSet());
      String later = file((on.getVersion() + 2) * NUMBERS_PER_VERSION).name();
      Store.of(folder).list(folder).stream()
          .map(Store.Item::place)
          .filter(
              file ->
                  file.name().matches("\\d{20}")
                      && file.name().compareTo(later) < 0
                      && !live.contains(file))
          .forEach(Store.of(folder)::delete);
    }
  }

  private void read(Part part, BiConsumer<String, String> entry) {
    lines(part.number())
        .skip(1)
        .forEach(
            line ->
                entry.accept(line.substring(0, DIGEST_LENGTH), line.substring(DIGEST_LENGTH + 1)));
  }

  private Stream<String> lines(long number) {
    Optional<String> text = Store.of(folder).read(file(number));
    if (text.isEmpty()) {
      if (table.require().getVersion() > on.getVersion()) {
        throw new CommitConflict();
      }
      LoggerFactory.getLogger(Deletions.class)
          .warn(
              "{} is gone, so a connector's replay could revive rows that were deleted. Back that"
                  + " folder up together with the tables.",
              file(number));
      changed = true;
    }
    return text.orElse("").lines();
  }

  private Place file(long number) {
    return folder.resolve(String.format(Locale.ROOT, "%020d", number));
  }

  private String digest(List<@Nullable Object> row) {
    return key.hex("\0deletion\0" + folder.name() + RowKey.text(row)).substring(0, DIGEST_LENGTH);
  }
}
