package dev.lethe.delta;

import dev.lethe.catalog.CatalogTable;
import dev.lethe.catalog.UnityCatalog;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Discovery;
import dev.lethe.table.TableFolders;
import io.delta.kernel.Snapshot;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Every table that a deployment can see and no contract leads to: under the lake, and in the
 * catalog.
 */
public final class OtherTables {
  private static final String UNLISTED =
      "The folder cannot be listed. Check its permissions, that a symbolic link leads somewhere,"
          + " and that it is at most 64 levels deep.";
  private static final String WITHHELD =
      "The catalog does not say where it lies. Let the owner of catalog.token read it.";

  private OtherTables() {}

  public static Discovery of(Deployment deployment) {
    Place lake = deployment.settings().lake();
    Discovery found = new Discovery(new LinkedHashMap<>(), new TreeMap<>(), new ArrayList<>());
    Set<Place> seen =
        LakeFolders.ofContracts(deployment).stream()
            .map(Listing::real)
            .collect(Collectors.toCollection(HashSet::new));
    deployment
        .locator()
        .catalog()
        .ifPresent(catalog -> addListed(found, catalog, deployment.settings().file(), seen));
    addDenied(found, deployment);
    TableFolders under = LakeFolders.under(lake);
    for (Place folder : under.tables()) {
      if (seen.add(Listing.real(folder))) {
        found.tables().put(folder, TableFolders.nameOf(lake, folder));
      }
    }
    under
        .unlisted()
        .forEach(folder -> found.unlisted().put(TableFolders.nameOf(lake, folder) + "/", UNLISTED));
    return found;
  }

  // The catalog need not list a table that it refuses to show.
  private static void addDenied(Discovery found, Deployment deployment) {
    for (TableScope table : deployment.tables()) {
      deployment
          .locator()
          .denial(table.contract())
          .ifPresent(why -> found.unlisted().put(table.name(), why));
    }
  }

  /** The newest snapshot of a table that may have no contract. Empty only if there is no table. */
  public static Optional<Snapshot> open(Place folder, boolean mustExist) {
    Optional<Snapshot> snapshot = new LakeTable(folder).latest();
    if (snapshot.isEmpty()) {
      // Hadoop takes a log that it may not list for one that is absent.
      LogFolder log = new LogFolder(folder);
      if (mustExist || !log.commits().isEmpty() || !log.checkpoints().isEmpty()) {
        throw new Refusal("This host finds no Delta table in its folder.");
      }
    }
    return snapshot;
  }

  private static void addListed(
      Discovery found, UnityCatalog catalog, Path settings, Set<Place> seen) {
    for (CatalogTable table :
        catalog.tables((place, denied) -> found.unlisted().put(place, Faults.describe(denied)))) {
      if (table.isDelta()) {
        add(found, catalog, table, settings, seen);
      } else if (table.isWithheld()) {
        found.unlisted().put(table.name().toString(), WITHHELD);
      } else {
        found.otherFormats().add(table.name().toString());
      }
    }
  }

  private static void add(
      Discovery found, UnityCatalog catalog, CatalogTable table, Path settings, Set<Place> seen) {
    try {
      Place folder = catalog.folder(table, new Location(settings, 1));
      if (seen.add(Listing.real(folder))) {
        found.tables().put(folder, table.name().toString());
      }
    } catch (Mistake otherStorage) {
      found.unlisted().put(table.name().toString(), "It lies in storage that Lethe cannot use.");
    }
  }
}
