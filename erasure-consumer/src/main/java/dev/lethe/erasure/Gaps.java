package dev.lethe.erasure;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.contract.Contract;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Outcome;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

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
    withoutContract(estate).forEach(folder -> gaps.add(new Outcome.Gap("no_contract", folder)));
    for (Contract.SideStore store : Contract.SideStore.values()) {
      gaps.add(new Outcome.Gap(Words.of(store), null));
    }
    gaps.add(new Outcome.Gap("exports", null));
    gaps.add(new Outcome.Gap("backups", null));
    return gaps;
  }

  private static List<String> withoutContract(Estate estate) {
    Set<Path> known = new HashSet<>(Set.of(Ledger.home(estate.settings())));
    for (TableScope table : estate.tables()) {
      try {
        known.add(estate.folder(table.contract()));
      } catch (Refusal noPath) {
        // Its own outcome says so, if it is in scope.

      }
    }
    List<String> found = new ArrayList<>();
    collect(estate.settings().lake(), estate.settings().lake(), known, found);
    return found.stream().sorted().toList();
  }

  // Partition folders are not entered: there are many, and their names hold data.
  private static void collect(Path lake, Path folder, Set<Path> known, List<String> found) {
    if (Files.isDirectory(folder.resolve("_delta_log")) && !known.contains(folder)) {
      found.add(lake.relativize(folder).toString());
    }
    for (String name : requireNonNullElse(folder.toFile().list(), new String[0])) {
      Path child = folder.resolve(name);
      boolean plain =
          !name.endsWith(".parquet")
              && !name.contains("=")
              && !name.equals("_delta_log")
              && !child.equals(lake.resolve("_lethe"));
      if (plain && lake.relativize(child).getNameCount() <= 12 && Files.isDirectory(child)) {
        collect(lake, child, known, found);
      }
    }
  }
}
