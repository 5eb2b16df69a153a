package dev.lethe.erasure;

import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Outcome;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Lists the places that an erasure does not reach. */
final class Gaps {
  private Gaps() {}

  static Outcome.Gap linkUnknown(String table) {
    return new Outcome.Gap("link_unknown", table);
  }

  /** Those that are the same for every request. */
  static List<Outcome.Gap> of(Estate estate) {
    List<Outcome.Gap> gaps = new ArrayList<>();
    estate.tables().stream()
        .filter(table -> table.hasPersonalFields() && table.subjectTypes().isEmpty())
        .forEach(table -> gaps.add(new Outcome.Gap("no_subject", table.name())));
    gaps.addAll(withoutContract(estate));
    Stream.of("quarantine", "landing", "exports", "backups")
        .forEach(kind -> gaps.add(new Outcome.Gap(kind, null)));
    return gaps;
  }

  private static List<Outcome.Gap> withoutContract(Estate estate) {
    Set<Place> known = new HashSet<>(Set.of(Ledger.home(estate.settings())));
    for (TableScope table : estate.tables()) {
      try {
        known.add(estate.folder(table.contract()));
      } catch (Refusal noPath) {
        // Its own outcome says so, if it is in scope.

      }
    }
    List<Outcome.Gap> found = new ArrayList<>();
    collect(estate.settings().lake(), estate.settings().lake(), known, found);
    return found.stream().sorted(Comparator.comparing(Outcome.Gap::name)).toList();
  }

  // Partition folders are not entered: there are many, and their names hold data.
  private static void collect(Place lake, Place folder, Set<Place> known, List<Outcome.Gap> found) {
    List<Store.Item> children;
    try {
      children = Store.of(folder).list(folder);
    } catch (UncheckedIOException failure) {
      found.add(new Outcome.Gap("unlisted", lake.wayTo(folder) + "/"));
      return;
    }
    for (Store.Item item : children) {
      Place child = item.place();
      if (child.name().equals("_delta_log")) {
        if (!known.contains(folder)) {
          found.add(new Outcome.Gap("no_contract", lake.wayTo(folder)));
        }
      } else if (item.kind() != Store.Kind.FILE
          && !child.name().contains("=")
          && !child.equals(lake.resolve("_lethe"))
          && child.path().getNameCount() - lake.path().getNameCount() <= 12) {
        collect(lake, child, known, found);
      }
    }
  }
}
