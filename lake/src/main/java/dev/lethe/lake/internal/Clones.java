package dev.lethe.lake.internal;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.Listing;
import dev.lethe.lake.TableScan;
import dev.lethe.settings.Place;
import dev.lethe.subject.Estate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Finds the tables that use files in other tables' folders, as shallow clones do. It looks once.
 */
public final class Clones {
  private final Estate estate;
  private @Nullable Map<Place, Set<Place>> borrowed;

  public Clones(Estate estate) {
    this.estate = estate;
  }

  /** The other tables that would lose one of these files, as the user knows them. */
  public List<String> using(Collection<Place> files) {
    Place lake = estate.settings().lake();
    return files.isEmpty()
        ? List.of()
        : borrowed().entrySet().stream()
            .filter(clone -> files.stream().anyMatch(clone.getValue()::contains))
            .map(
                clone ->
                    clone.getKey().startsWith(lake)
                        ? lake.wayTo(clone.getKey())
                        : clone.getKey().toString())
            .sorted()
            .toList();
  }

  public static String note(List<String> clones) {
    return "Old files of the table are in use by "
        + String.join(", ", clones)
        + ", as by a shallow clone. Delete the clone, or give it files of its own.";
  }

  private Map<Place, Set<Place>> borrowed() {
    if (borrowed == null) {
      Set<Place> tables = new HashSet<>(OtherTables.of(estate).delta().keySet());
      tables.addAll(LakeFolders.ofContracts(estate));
      borrowed = tables.parallelStream().collect(toMap(table -> table, Clones::outside));
      borrowed.values().removeIf(Set::isEmpty);
    }
    return borrowed;
  }

  private static Set<Place> outside(Place folder) {
    Place real = Listing.real(folder);
    return used(folder).stream()
        .filter(file -> !file.startsWith(folder))
        .map(Listing::real)
        .filter(file -> !file.startsWith(real))
        .collect(toSet());
  }

  private static List<Place> used(Place folder) {
    LakeTable table = new LakeTable(folder);
    try {
      return table.latest().stream()
          .flatMap(snapshot -> TableScan.files(snapshot).stream())
          .flatMap(file -> Stream.concat(Stream.of(file.path()), file.vectorFile(table).stream()))
          .toList();
    } catch (Refusal unreadable) {
      return everAdded(folder);
    }
  }

  // A table whose features Kernel refuses can be a clone all the same.
  private static List<Place> everAdded(Place folder) {
    List<Place> files = new ArrayList<>();
    Consumer<LogActions.Action> note =
        action -> {
          files.add(action.file());
          action.vector().ifPresent(files::add);
        };
    try {
      LogFolder log = new LogFolder(folder);
      log.commits().forEach(commit -> log.read(commit, note));
      log.readOldestCheckpoint(note);
    } catch (RuntimeException damaged) {
      // Nobody can open it, and it must not stop every other table's purge.
      LoggerFactory.getLogger(Clones.class)
          .warn("{} may use other tables' files: {}", folder, Faults.describe(damaged));
    }
    return files;
  }
}
