package dev.lethe.delta.connector;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.OtherTables;
import dev.lethe.settings.Place;
import dev.lethe.table.Compute;
import dev.lethe.table.History;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.table.TableWriter;
import java.util.Optional;

/** A Delta table, as the engine sees it. */
public record DeltaTable(LakeTable lake) implements Table {
  @Override
  public Place place() {
    return lake.folder();
  }

  @Override
  public Optional<Snapshot> current() {
    return lake.latest().map(DeltaSnapshot::of);
  }

  @Override
  public boolean hasTraces() {
    return lake.hasTraces();
  }

  @Override
  public Snapshot require() {
    return DeltaSnapshot.of(lake.require());
  }

  @Override
  public Optional<Snapshot> currentForProof(boolean mustExist) {
    return OtherTables.open(place(), mustExist).map(DeltaSnapshot::of);
  }

  @Override
  public Snapshot at(long version) {
    return DeltaSnapshot.of(lake.at(version));
  }

  @Override
  public History history() {
    return new DeltaHistory(lake);
  }

  @Override
  public TableWriter writer(Compute compute) {
    return new DeltaWriter(lake, compute);
  }
}
