package dev.lethe.proof;

import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Walks folders for their files. It keeps only the listings of the folders that it is in. */
final class FolderWalk {
  private static final int DEEPEST = 64;

  /** Is shown what a walk meets, with the way to it. */
  interface Visitor {
    default boolean enters(Store.Item folder) {
      return true;
    }

    /** A file, or an empty folder, whose name may still be somebody's. */
    void meet(Store.Item item, String way);

    void cannotList(String way);
  }

  private final Set<Place> skipped = new HashSet<>();
  private final Set<Place> walked = ConcurrentHashMap.newKeySet();
  private final List<Place> contracts;

  /** {@code searchedApart} are the real places of tables and copies. */
  FolderWalk(Settings settings, Collection<Place> searchedApart) {
    Place lake = Listing.real(settings.lake());
    Stream.of(
            settings.file(),
            settings.keys(),
            settings.state(),
            settings.custody().folder(),
            settings.custody().wrapping())
        .map(Place::of)
        .map(Listing::real)
        .forEach(skipped::add);

    skipped.add(Listing.real(Ledger.home(settings)));
    walked.addAll(skipped.stream().filter(own -> !lake.startsWith(own)).toList());
    walked.addAll(searchedApart);
    walked.add(lake);
    skipped.addAll(walked);
    this.contracts =
        Stream.concat(Stream.of(settings.contracts()), settings.otherContracts().stream())
            .map(Place::of)
            .map(Listing::real)
            .toList();
  }

  /** It keeps out of Lethe's own files, and of what is searched apart. */
  void walk(Place root, Visitor visitor) {
    Place real = Listing.real(root);
    enter(new Store.Item(real, Store.Kind.FOLDER, 0, Instant.EPOCH), "", visitor);
  }

  private void enter(Store.Item folder, String way, Visitor visitor) {
    List<Store.Item> children;
    try {
      children = Store.of(folder.place()).list(folder.place());
    } catch (UncheckedIOException failure) {
      // Only root may list the one that a volume has from the start.
      if (!folder.place().name().equals("lost+found")) {
        visitor.cannotList(way);
      }
      return;
    }
    if (children.isEmpty() && !way.isEmpty()) {
      visitor.meet(new Store.Item(folder.place(), Store.Kind.FOLDER, 0, folder.written()), way);
    }
    for (Store.Item child : children) {
      String further = (way.isEmpty() ? "" : way + "/") + child.place().name();
      Store.Item item =
          child.kind() == Store.Kind.LINK ? behind(child.place()).orElse(null) : child;
      if (item == null || skipped.contains(item.place()) || isContract(item.place())) {
        continue;
      }
      if (item.kind() != Store.Kind.FOLDER) {
        visitor.meet(item, further);
      } else if (StringUtils.countMatches(further, '/') >= DEEPEST) {
        visitor.cannotList(further);
      } else if (visitor.enters(item)) {
        enter(item, further, visitor);
      }
    }
  }

  /** Empty if a walk gets there anyway. The search for tables reports a link that leads nowhere. */
  private Optional<Store.Item> behind(Place link) {
    Place target = Listing.real(link);
    return walked.stream().noneMatch(target::startsWith) && walked.add(target)
        ? Store.of(target).file(target)
        : Optional.empty();
  }

  private boolean isContract(Place file) {
    return (file.name().endsWith(".yaml") || file.name().endsWith(".yml"))
        && contracts.stream().anyMatch(file::startsWith);
  }
}
