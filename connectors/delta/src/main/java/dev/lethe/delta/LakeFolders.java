package dev.lethe.delta;

import static java.util.stream.Collectors.toSet;

import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.table.TableFolders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Walks a lake for its Delta tables, with a contract or without. */
public final class LakeFolders {
  private static final int DEEPEST = 64;

  private LakeFolders() {}

  public static TableFolders under(Place lake) {
    TableFolders found = new TableFolders(new ArrayList<>(), new ArrayList<>());
    collect(lake, lake, new HashSet<>(Set.of(Listing.real(lake))), found);
    return found;
  }

  /** The contracts' tables, less those whose path cannot be worked out. */
  public static Set<Place> ofContracts(Deployment deployment) {
    return deployment.tables().stream()
        .flatMap(table -> deployment.findPlace(table).stream())
        .collect(toSet());
  }

  private static void collect(Place lake, Place folder, Set<Place> linked, TableFolders found) {
    List<Store.Item> children;
    try {
      children = Store.of(folder).list(folder);
    } catch (UncheckedIOException failure) {
      // Only root may list the one that a volume has from the start.
      if (!folder.name().equals("lost+found")) {
        found.unlisted().add(folder);
      }
      return;
    }
    List<Store.Item> folders =
        children.stream().filter(item -> item.kind() != Store.Kind.FILE).toList();
    boolean isTable = folders.stream().anyMatch(item -> item.place().name().equals("_delta_log"));
    if (isTable) {
      found.tables().add(folder);
    }
    for (Store.Item item : folders) {
      Place child = item.place();
      // A table's own partition folders are not entered, since there are many.
      if (child.name().equals("_delta_log")
          || (isTable && child.name().contains("="))
          || child.equals(lake.resolve("_lethe"))
          || !leadsSomewhereNew(item, linked)) {
        continue;
      }
      if (child.path().getNameCount() - lake.path().getNameCount() > DEEPEST
          || (item.kind() == Store.Kind.LINK && !Files.exists(child.path()))) {
        // The link may lead to a volume that this host has not mounted.
        found.unlisted().add(child);
      } else {
        collect(lake, child, linked, found);
      }
    }
  }

  /** {@code linked} has the lake, and the targets of the links that were followed. */
  private static boolean leadsSomewhereNew(Store.Item item, Set<Place> linked) {
    Place link = item.place();
    if (item.kind() != Store.Kind.LINK) {
      return linked.size() == 1 || !linked.contains(Listing.real(link));
    }
    Place target;
    try {
      Place written =
          Listing.real(link.parent()).resolve(Files.readSymbolicLink(link.path()).toString());
      target = Listing.real(Files.exists(link.path()) ? link : written);
    } catch (IOException replacedMeanwhile) {
      return true;
    }
    return linked.stream().noneMatch(target::startsWith) && linked.add(target);
  }
}
