package dev.lethe.delta.purge;

import static java.util.stream.Collectors.toSet;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LooseFiles;
import dev.lethe.delta.TableFaults;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.fault.Refusal;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Compute;
import dev.lethe.table.OldData;
import dev.lethe.table.Snapshot;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.jspecify.annotations.Nullable;

/** The files in a Delta table's folder that its newest version does not need. */
public final class DeltaOldData implements OldData {
  private final LakeTable table;
  private final TableScope scope;
  private final Compute compute;
  private final Map<Long, LooseFiles> looseFiles = new HashMap<>();

  public DeltaOldData(LakeTable table, TableScope scope, Compute compute) {
    this.table = table;
    this.scope = scope;
    this.compute = compute;
  }

  @Override
  public KeptVersions versions(long from, Snapshot last) {
    return new KeptFiles(table, from, DeltaSnapshot.kernel(last));
  }

  @Override
  public Inventory list(Judge judge) {
    return new OrphanFileClassifier(scope, table, judge);
  }

  @Override
  public List<Store.Item> formerFiles(Snapshot now) {
    Set<Place> whole =
        TableScan.files(DeltaSnapshot.kernel(now)).stream()
            .filter(file -> !file.hasDeletionVector())
            .map(file -> Listing.real(file.path()))
            .collect(toSet());
    Listing listing = Listing.forReading(table.folder());
    return listing.items().stream()
        .filter(file -> listing.isDeltas(file.place()) && !whole.contains(file.place()))
        .filter(file -> !file.place().name().matches("(?s).*\\.(crc|bin)"))
        .toList();
  }

  @Override
  public LooseFile open(Snapshot snapshot, Store.Item file) {
    return looseFiles
        .computeIfAbsent(
            snapshot.version(), version -> new LooseFiles(DeltaSnapshot.kernel(snapshot)))
        .open(file);
  }

  @Override
  public boolean anyValue(
      Snapshot snapshot, Store.Item file, BiPredicate<@Nullable String, String> test) {
    LogColumns columns = new LogColumns(scope, DeltaSnapshot.kernel(snapshot));
    AtomicBoolean found = new AtomicBoolean();
    try (ParquetFileReader reader = ParquetFiles.open(file.place())) {
      ParquetFiles.forEachRow(
          reader, row -> found.set(found.get() || columns.anyValue(ParquetRows.asJson(row), test)));
    } catch (IOException | RuntimeException failure) {
      throw TableFaults.ofFile(table.folder(), file.place(), failure);
    }
    return found.get();
  }

  @Override
  public List<Store.Item> hidingFiles(Snapshot snapshot) {
    io.delta.kernel.Snapshot now = DeltaSnapshot.kernel(snapshot);
    return TableScan.files(now).parallelStream()
        .filter(file -> file.hasDeletionVector() || KeptFiles.hasDroppedColumns(now, file))
        .flatMap(file -> Store.of(file.path()).file(Listing.real(file.path())).stream())
        .toList();
  }

  @Override
  public Snapshot dropHiddenData(Snapshot on) {
    SparkWrites.of(compute).dropHiddenData(table.folder(), on.version() + 1);
    Snapshot after = DeltaSnapshot.of(table.require());
    if (hasDroppedColumns(after)) {
      throw new Refusal(
          "The table's files still have a column that was dropped, and REORG does not remove it."
              + " Rewrite the table, as with INSERT OVERWRITE.");
    }
    return after;
  }

  private static boolean hasDroppedColumns(Snapshot snapshot) {
    io.delta.kernel.Snapshot now = DeltaSnapshot.kernel(snapshot);
    return TableScan.files(now).parallelStream()
        .anyMatch(file -> KeptFiles.hasDroppedColumns(now, file));
  }
}
