package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.StoredColumns;
import dev.lethe.delta.TableLog;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.table.OldData;
import io.delta.kernel.Snapshot;
import io.delta.kernel.exceptions.KernelEngineException;
import io.delta.kernel.exceptions.KernelException;
import java.util.HashSet;
import java.util.Set;

/** The files that a table's versions need, from a first one up to a snapshot. */
final class KeptFiles implements OldData.KeptVersions {
  private final LakeTable table;
  private final Snapshot first;
  private final Snapshot last;
  private final Set<Place> kept = new HashSet<>();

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
      if (action.hasNonNull("cdc")) {
        kept.add(Listing.real(log.resolve(action.at("/cdc/path").asText())));
      } else if (action.hasNonNull("add")) {
        boolean isNew = kept.add(Listing.real(log.resolve(action.at("/add/path").asText())));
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
  public boolean hideData() {
    return hidesRows
        || TableScan.files(first).parallelStream().anyMatch(file -> hasDroppedColumns(last, file));
  }

  // With column mapping, a column that was dropped stays in the files.
  static boolean hasDroppedColumns(Snapshot now, TableScan.DataFile file) {
    return WriterFeatures.mapsColumns(now) && new StoredColumns(now, file.path()).hasOthers();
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
