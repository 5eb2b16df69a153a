package dev.lethe.table;

import dev.lethe.contract.Contract;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Tables that lie in memory, on which the engine's rules are tested. */
public final class MemoryConnector implements Connector {
  private final Map<Place, MemoryTable> tables = new ConcurrentHashMap<>();
  private final Clock clock;

  public MemoryConnector() {
    this(Clock.systemUTC());
  }

  public MemoryConnector(Clock clock) {
    this.clock = clock;
  }

  /** Creates the table of a contract, with the columns that Lethe's own writer would give it. */
  public MemoryTable create(Deployment deployment, String name) {
    Mounts.mount(deployment, this);
    Contract contract = deployment.table(name).contract();
    return table(deployment.folder(contract)).create(Schemas.of(contract));
  }

  public MemoryTable table(Place place) {
    return tables.computeIfAbsent(place, same -> new MemoryTable(place, clock));
  }

  @Override
  public Optional<Table> open(Deployment deployment, Contract contract) {
    return open(deployment.folder(contract));
  }

  @Override
  public Optional<Table> open(Place place) {
    return Optional.of(table(place));
  }

  @Override
  public Discovery discover(Deployment deployment) {
    Place lake = deployment.settings().lake();
    Map<Place, String> others = new LinkedHashMap<>();
    under(lake).tables().forEach(place -> others.put(place, TableFolders.nameOf(lake, place)));
    deployment.tables().forEach(table -> deployment.findPlace(table).ifPresent(others::remove));
    return new Discovery(others, Map.of(), List.of());
  }

  @Override
  public TableFolders under(Place root) {
    return new TableFolders(
        tables.values().stream()
            .filter(table -> table.hasTraces() && table.place().startsWith(root))
            .map(Table::place)
            .toList(),
        List.of());
  }
}
