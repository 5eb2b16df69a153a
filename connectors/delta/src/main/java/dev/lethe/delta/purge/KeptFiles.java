package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.StoredColumns;
import dev.lethe.delta.TableLog;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.table.OldData;
import dev.lethe.table.Split;
import io.delta.kernel.Snapshot;
import io.delta.kernel.exceptions.KernelEngineException;
import io.delta.kernel.exceptions.KernelException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/** The files that a table's versions need, from a first one up to a snapshot. */
final class KeptFiles implements OldData.KeptVersions {
  private final LakeTable table;
  private final Snapshot first;
  private final Snapshot last;
  private final Set<Place> kept = new HashSet<>();
  private final Set<Place> addedLater = new HashSet<>();

  /** The files that came and went after the first version, by the last version that had them. */
  private final Map<Long, Set<Place>> passing = new TreeMap<>();

  private boolean hidesRows;

  /** Starts at {@code from} or, where the log has moved past it, at the first readable version. */
  KeptFiles(LakeTable table, long from, Snapshot last) {
    TableLog log = new TableLog(table);
    this.table = table;
    this.last = last;
    long start = Math.max(from, log.lowestReadableVersion());
    this.first = start == last.getVersion() ? last : at(table, start);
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
    for (JsonNode action : table.requireActions(version)) {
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

  private static Snapshot at(LakeTable table, long version) {
    try {
      return table.at(version);
    } catch (KernelException | KernelEngineException gone) {
      throw new Refusal("The table's version " + version + " cannot be read", gone);
    }
  }

  @Override
  public boolean keeps(Place file) {
    return kept.contains(file);
  }

  @Override
  public boolean mayHold(BiPredicate<dev.lethe.table.Snapshot, List<Split>> holdsSomeone) {
    if (hidesRows
        || holdsSomeone.test(DeltaSnapshot.of(first), List.copyOf(TableScan.files(first)))) {
      return true;
    }
    for (Map.Entry<Long, Set<Place>> files : passing.entrySet()) {
      Snapshot then = at(table, files.getKey());
      List<Split> splits = new ArrayList<>(TableScan.files(then));
      splits.removeIf(file -> !files.getValue().contains(Listing.real(file.path())));
      if (holdsSomeone.test(DeltaSnapshot.of(then), splits)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean haveDroppedColumns() {
    return hasDroppedColumns(last, first);
  }

  // With column mapping, a column that was dropped stays in the files.
  static boolean hasDroppedColumns(Snapshot now, Snapshot version) {
    return WriterFeatures.mapsColumns(now)
        && TableScan.files(version).parallelStream()
            .anyMatch(file -> new StoredColumns(now, file.path()).hasOthers());
  }

  @Override
  public void requireCovers(Place folder) {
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
