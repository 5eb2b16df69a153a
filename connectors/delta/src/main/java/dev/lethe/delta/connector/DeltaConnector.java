package dev.lethe.delta.connector;

import dev.lethe.contract.Contract;
import dev.lethe.delta.CatalogPins;
import dev.lethe.delta.LakeFolders;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.OtherTables;
import dev.lethe.delta.ShallowClones;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Clones;
import dev.lethe.table.Connector;
import dev.lethe.table.Discovery;
import dev.lethe.table.Table;
import dev.lethe.table.TableFolders;
import java.util.Optional;

/** Delta Lake. Every table that a contract or a folder can name is taken for Delta's. */
public final class DeltaConnector implements Connector {
  @Override
  public Optional<Table> open(Deployment deployment, Contract contract) {
    return Optional.of(new DeltaTable(LakeTable.of(deployment, contract)));
  }

  @Override
  public Optional<Table> open(Place place) {
    return Optional.of(new DeltaTable(new LakeTable(place)));
  }

  @Override
  public boolean opensAnyPlace() {
    return true;
  }

  @Override
  public Discovery discover(Deployment deployment) {
    return OtherTables.of(deployment);
  }

  @Override
  public TableFolders under(Place root) {
    return LakeFolders.under(root);
  }

  @Override
  public Optional<Clones> clones(Deployment deployment) {
    return Optional.of(new ShallowClones(deployment));
  }

  @Override
  public void pin(Deployment deployment) {
    CatalogPins.pinAll(deployment);
  }
}
