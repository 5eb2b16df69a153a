package dev.lethe.keeper;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.change.ChangeStamp.Tag;
import dev.lethe.change.KeySpelling;
import dev.lethe.change.SourcePosition;
import dev.lethe.delta.rewrite.KeyedRows;
import dev.lethe.table.Schema;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a mirror has under each of the source's keys that a batch names. */
final class MirrorSlots {
  /** A key as the batch has left it so far. With no row, the stamp is that of its deletion. */
  static final class Slot {
    /** The masked key, and then its spelling unless that is the canonical one. */
    final List<@Nullable Object> id;

    private final List<@Nullable Object> key;
    private final MirrorChange first;
    List<KeyedRows.Found> stored = List.of();
    @Nullable Map<String, @Nullable Object> row;
    ChangeStamp stamp = ChangeStamp.NONE;
    @Nullable Twins twins;
    boolean changed;

    private Slot(List<@Nullable Object> id, List<@Nullable Object> key, MirrorChange first) {
      this.id = id;
      this.key = key;
      this.first = first;
    }

    void put(@Nullable Map<String, @Nullable Object> newRow, ChangeStamp change) {
      stamp = change.following(stamp);
      row = newRow;
      changed = true;
      if (newRow == null) {
        twins = null;
      }
    }

    private void take(List<KeyedRows.Found> found) {
      stored = found;
      row = found.get(0).values();
      stamp = ChangeStamp.of(row);
      twins = Twins.of(stamp);
    }
  }

  private final KeyedRows rows;
  private final Map<List<@Nullable Object>, Slot> slots = new LinkedHashMap<>();
  private final Map<List<@Nullable Object>, List<KeyedRows.Found>> found = new HashMap<>();

  MirrorSlots(KeyedRows rows) {
    this.rows = rows;
  }

  Collection<Slot> all() {
    return slots.values();
  }

  /** Null for a row that lacks its key. */
  @Nullable Slot of(Map<String, @Nullable Object> row, ChangeStamp stamp) {
    return slots.get(id(rows.keyOf(row), stamp));
  }

  /** Whether any of the batch's masked keys stands for several of the source's. */
  boolean shareKeys() {
    Set<List<@Nullable Object>> seen = new HashSet<>();
    return all().stream()
        .anyMatch(
            slot ->
                !seen.add(slot.key)
                    || found.getOrDefault(slot.key, List.of()).size() > slot.stored.size());
  }

  void load(Snapshot on, Deletions deletions, List<MirrorChange> changes) {
    Set<List<@Nullable Object>> keys = new HashSet<>();
    Set<List<@Nullable Object>> created = new HashSet<>();
    for (MirrorChange change : changes) {
      List<@Nullable Object> key = rows.keyOf(change.row());
      add(key, change.stamp(), change, keys);
      change.movedTo().ifPresent(to -> add(rows.keyOf(to), ChangeStamp.of(to), change, keys));
      if (change.mayMakeTwins()) {
        created.add(key);
      }
    }
    boolean needsValues = changes.stream().anyMatch(MirrorChange::needsStoredValues);
    if (!needsValues) {
      found.putAll(rows.find(on, keys, List.of(ChangeColumns.POSITION, Schema.INGESTED_AT)));
    }
    found.putAll(
        rows.find(on, needsValues ? keys : possibleTwins(created), on.getSchema().fieldNames()));
    claimRows();
    changes.stream()
        .flatMap(change -> Stream.ofNullable(change.stamp().position()))
        .map(SourcePosition::lowest)
        .min(Comparator.naturalOrder())
        .map(
            lowest ->
                deletions.find(
                    all().stream().filter(slot -> slot.row == null).map(slot -> slot.id).toList(),
                    lowest))
        .ifPresent(
            deleted ->
                all().forEach(slot -> slot.stamp = deleted.getOrDefault(slot.id, slot.stamp)));
  }

  private Set<List<@Nullable Object>> possibleTwins(Set<List<@Nullable Object>> created) {
    Set<List<@Nullable Object>> keys = new HashSet<>();
    found.forEach(
        (key, stored) -> {
          if (created.contains(key)
              || stored.stream().anyMatch(row -> tag(row, Tag.TWINS) != null)) {
            keys.add(key);
          }
        });
    return keys;
  }

  private void add(
      List<@Nullable Object> key,
      ChangeStamp stamp,
      MirrorChange change,
      Set<List<@Nullable Object>> keys) {
    if (!key.contains(null)) {
      keys.add(key);
      slots.computeIfAbsent(id(key, stamp), id -> new Slot(id, key, change));
    }
  }

  /**
   * A row that was stored with no spelling belongs to the first key that has no row of its own and
   * is not new.
   */
  private void claimRows() {
    Set<List<@Nullable Object>> claimed = new HashSet<>();
    for (Slot slot : all()) {
      List<KeyedRows.Found> own = new ArrayList<>();
      List<KeyedRows.Found> unspelt = new ArrayList<>();
      for (KeyedRows.Found row : found.getOrDefault(slot.key, List.of())) {
        if (tag(row, Tag.SPELLING) == null) {
          unspelt.add(row);
        } else if (slot.id.equals(id(slot.key, ChangeStamp.of(row.values())))) {
          own.add(row);
        }
      }
      boolean meansUnspelt = !unspelt.isEmpty() && slot.first.stamp().get(Tag.SPELLING) == null;
      if (!own.isEmpty() && !meansUnspelt) {
        slot.take(own);
      } else if (!unspelt.isEmpty()
          && !isNewBeside(slot, unspelt.get(0))
          && claimed.add(slot.key)) {
        slot.take(unspelt);
      }
    }
  }

  private static boolean isNewBeside(Slot slot, KeyedRows.Found row) {
    return slot.first.creates()
        && slot.first.stamp().get(Tag.SPELLING) != null
        && ChangeStamp.of(row.values()).isBefore(slot.first.stamp());
  }

  private static @Nullable String tag(KeyedRows.Found row, Tag tag) {
    return ChangeStamp.of(row.values()).get(tag);
  }

  private static List<@Nullable Object> id(List<@Nullable Object> key, ChangeStamp stamp) {
    String spelling = requireNonNullElse(stamp.get(Tag.SPELLING), KeySpelling.CANONICAL);
    if (spelling.equals(KeySpelling.CANONICAL)) {
      return key;
    }
    List<@Nullable Object> id = new ArrayList<>(key);
    id.add(spelling);
    return id;
  }
}
