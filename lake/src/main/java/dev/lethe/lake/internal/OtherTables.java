package dev.lethe.lake.internal;

import dev.lethe.catalog.internal.CatalogTable;
import dev.lethe.catalog.internal.UnityCatalog;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import dev.lethe.lake.Listing;
import dev.lethe.settings.Place;
import dev.lethe.subject.Estate;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Every table that a deployment can see and no contract leads to: under the lake, and in the
 * catalog.
 *
 * @param delta their names, by their folders. A table goes by its name in the catalog if it has one
 * @param unlisted why a place cannot be listed or reached, by its name
 * @param otherFormats the catalog's tables that are not Delta's
 */
public record OtherTables(
    Map<Place, String> delta, Map<String, String> unlisted, List<String> otherFormats) {
  public static OtherTables of(Estate estate) {
    Place lake = estate.settings().lake();
    OtherTables found = new OtherTables(new LinkedHashMap<>(), new TreeMap<>(), new ArrayList<>());
    Set<Place> seen =
        LakeFolders.ofContracts(estate).stream()
            .map(Listing::real)
            .collect(Collectors.toCollection(HashSet::new));
    estate
        .locator()
        .catalog()
        .ifPresent(catalog -> found.addListed(catalog, estate.settings().file(), seen));
    LakeFolders under = LakeFolders.under(lake);
    under.tables().stream()
        .filter(folder -> seen.add(Listing.real(folder)))
        .forEach(folder -> found.delta.put(folder, lake.wayTo(folder)));
    under
        .unlisted()
        .forEach(
            folder -> found.unlisted.put(lake.wayTo(folder) + "/", "The folder cannot be listed."));
    return found;
  }

  private void addListed(UnityCatalog catalog, Path settings, Set<Place> seen) {
    for (CatalogTable table :
        catalog.tables((place, denied) -> unlisted.put(place, Faults.describe(denied)))) {
      if (table.isDelta()) {
        add(catalog, table, settings, seen);
      } else {
        otherFormats.add(table.name().toString());
      }
    }
  }

  private void add(UnityCatalog catalog, CatalogTable table, Path settings, Set<Place> seen) {
    try {
      Place folder = catalog.folder(table, new Location(settings, 1));
      if (seen.add(Listing.real(folder))) {
        delta.put(folder, table.name().toString());
      }
    } catch (Mistake otherStorage) {
      unlisted.put(table.name().toString(), "It lies in storage that Lethe cannot use.");
    }
  }
}
