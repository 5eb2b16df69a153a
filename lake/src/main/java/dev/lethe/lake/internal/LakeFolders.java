package dev.lethe.lake.internal;

import static java.util.stream.Collectors.toSet;

import dev.lethe.fault.Mistake;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The Delta tables under a lake, with a contract or without, and the folders that cannot be listed.
 */
public record LakeFolders(List<Place> tables, List<Place> unlisted) {
  private static final int DEEPEST = 12;

  public static LakeFolders under(Place lake) {
    LakeFolders found = new LakeFolders(new ArrayList<>(), new ArrayList<>());
    found.collect(lake, lake);
    return found;
  }

  /** The contracts' tables, less those whose path cannot be worked out. */
  public static Set<Place> ofContracts(Estate estate) {
    return estate.tables().stream().flatMap(table -> of(estate, table).stream()).collect(toSet());
  }

  /**
   * Empty where the contract leads nowhere, which the table's own outcome says. An outage of the
   * catalog throws.
   */
  public static Optional<Place> of(Estate estate, TableScope table) {
    try {
      return Optional.of(estate.folder(table.contract()));
    } catch (Mistake noPath) {
      return Optional.empty();
    }
  }

  // Partition folders are not entered: there are many, and their names hold data.
  private void collect(Place lake, Place folder) {
    List<Store.Item> children;
    try {
      children = Store.of(folder).list(folder);
    } catch (UncheckedIOException failure) {
      unlisted.add(folder);
      return;
    }
    for (Store.Item item : children) {
      Place child = item.place();
      if (child.name().equals("_delta_log")) {
        tables.add(folder);
      } else if (item.kind() != Store.Kind.FILE
          && !child.name().contains("=")
          && !child.equals(lake.resolve("_lethe"))
          && child.path().getNameCount() - lake.path().getNameCount() <= DEEPEST) {
        collect(lake, child);
      }
    }
  }
}
