package dev.lethe.purge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableLog;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Refusal;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.subject.SubjectMatcher;
import io.delta.kernel.Snapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The files that a table's versions need, from a first one up to a snapshot. */
final class KeptFiles {
  private final LakeTable table;
  private final Snapshot first;
  private final Set<Place> kept = new HashSet<>();
  private final Set<Place> addedLater = new HashSet<>();

  /** The files that came and went after the first version, by the last version that had them. */
  private final Map<Long, Set<Place>> passing = new TreeMap<>();

  private boolean hidesRows;

  /** Starts at {@code from} or, where the log has moved past it, at the first readable version. */
  KeptFiles(LakeTable table, long from, Snapshot last) {
    TableLog log = new TableLog(table);
    this.table = table;
    long start = Math.max(from, log.lowestReadableVersion());
    this.first = start == last.getVersion() ? last : table.at(start);
    for (TableScan.DataFile file : TableScan.files(first)) {
      kept.add(Listing.real(file.path()));
      file.vectorFile(table).map(Listing::real).ifPresent(kept::add);
      hidesRows |= file.hasDeletionVector();
    }
    for (long version = start + 1; version <= last.getVersion(); version++) {
      read(log, version);
    }
  }

  private void read(TableLog log, long version) {
    List<JsonNode> actions =
        table
            .actions(version)
            .orElseThrow(() -> new Refusal("The log has no commit " + version + "."));
    for (JsonNode action : actions) {
      if (action.hasNonNull("remove")) {
        Place file = Listing.real(log.resolve(action.at("/remove/path").asText()));
        if (addedLater.contains(file)) {
          passing.computeIfAbsent(version - 1, key -> new HashSet<>()).add(file);
        }
      } else if (action.hasNonNull("cdc")) {
        kept.add(Listing.real(log.resolve(action.at("/cdc/path").asText())));
      } else if (action.hasNonNull("add")) {
        Place file = Listing.real(log.resolve(action.at("/add/path").asText()));
        boolean isNew = kept.add(file);
        if (isNew) {
          addedLater.add(file);
        }
        if (action.get("add").hasNonNull("deletionVector")) {
          log.vectorFile(action.at("/add/deletionVector")).map(Listing::real).ifPresent(kept::add);
          hidesRows |= isNew;
        }
      }
    }
  }

  Snapshot first() {
    return first;
  }

  boolean keeps(Place file) {
    return kept.contains(file);
  }

  /** Whether any kept file could hold a wanted person, in a live row or behind a vector. */
  boolean mayHold(TableSearch search, SubjectMatcher wanted) {
    return hidesRows
        || !search.at(DeltaSnapshot.of(first)).unerased(wanted).isEmpty()
        || passing.entrySet().stream()
            .anyMatch(
                files -> {
                  Snapshot then = table.at(files.getKey());
                  return !search
                      .in(
                          DeltaSnapshot.of(then),
                          TableScan.files(then).stream()
                              .filter(file -> files.getValue().contains(Listing.real(file.path())))
                              .toList())
                      .unerased(wanted)
                      .isEmpty();
                });
  }

  /** The last check before files go: a mistake about paths must not cost a live file. */
  void requireCovers(Snapshot last, Place folder) {
    for (TableScan.DataFile file : TableScan.files(last)) {
      Place live = Listing.real(file.path());
      if (!kept.contains(live) || !table.store().has(live)) {
        throw new Refusal("A live file of the table is missing from its folder. Repair the table.");
      }
    }
    if (!kept.stream().allMatch(file -> file.startsWith(folder))) {
      throw new Refusal(
          "The table has files outside its folder, as a shallow clone does. Copy them in.");
    }
  }
}
