package dev.lethe.table;

import dev.lethe.contract.Contract;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import java.util.List;
import java.util.Optional;

/** A kind of table. It is installed by a line in {@code META-INF/services}. */
public interface Connector {
  /** The table that a contract names, which need not exist yet. Empty if it is of another kind. */
  Optional<Table> open(Deployment deployment, Contract contract);

  /** The same for a table that is known by its place alone. */
  Optional<Table> open(Place place);

  /** Whether it takes every folder for its own, and so is asked last. */
  default boolean opensAnyPlace() {
    return false;
  }

  Discovery discover(Deployment deployment);

  /** The tables that can be told by their folders, which not every kind can. */
  default TableFolders under(Place root) {
    return new TableFolders(List.of(), List.of());
  }

  /** Empty if tables of this kind never use files in other folders. */
  default Optional<Clones> clones(Deployment deployment) {
    return Optional.empty();
  }

  /** Remembers where the tables lie that go by a catalog's name, before any of them is changed. */
  default void pin(Deployment deployment) {}
}
