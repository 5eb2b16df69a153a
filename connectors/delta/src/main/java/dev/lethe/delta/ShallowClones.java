package dev.lethe.delta;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Clones;
import dev.lethe.table.Discovery;
import dev.lethe.table.TableFolders;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the tables that use files in other tables' folders, as shallow clones do. It looks once.
 */
public final class ShallowClones implements Clones {
  private static final int MOST_NAMED = 5;

  /** By the names of tables and places: the files that they borrow, and why they cannot be seen. */
  private record Survey(Map<String, Set<Place>> borrowed, Map<String, String> unseen) {}

  private final Deployment deployment;
  private final Supplier<Survey> survey = Suppliers.memoize(this::survey);

  public ShallowClones(Deployment deployment) {
    this.deployment = deployment;
  }

  @Override
  public Optional<Obstacle> against(Collection<Place> files) {
    if (files.isEmpty()) {
      return Optional.empty();
    }
    List<String> users = using(files);
    if (!users.isEmpty()) {
      return Optional.of(
          new Obstacle(
              true,
              "Files that would go are in use by "
                  + String.join(", ", users)
                  + ", as by a shallow clone. Have its owner give it files of its own, or drop"
                  + " it."));
    }
    Map<String, String> unseen = survey.get().unseen();
    return unseen.isEmpty() ? Optional.empty() : Optional.of(new Obstacle(false, note(unseen)));
  }

  private List<String> using(Collection<Place> files) {
    return survey.get().borrowed().entrySet().stream()
        .filter(clone -> files.stream().anyMatch(clone.getValue()::contains))
        .map(Map.Entry::getKey)
        .toList();
  }

  private String note(Map<String, String> unseen) {
    return "The files stay, since a shallow clone that Lethe cannot see may use them."
        + " It cannot look into "
        + Words.count(unseen.size(), "place")
        + ". "
        + unseen.entrySet().stream()
            .limit(MOST_NAMED)
            .map(place -> place.getKey() + ": " + place.getValue())
            .collect(joining(" "))
        + " Let Lethe read them, or move them out of the lake."
        + (deployment.settings().catalog().isPresent()
            ? " To leave out a part of the catalog that has no clones, set catalog.search."
            : "");
  }

  private Survey survey() {
    Place lake = deployment.settings().lake();
    Discovery others = OtherTables.of(deployment);
    Survey found =
        new Survey(new ConcurrentSkipListMap<>(), new ConcurrentSkipListMap<>(others.unlisted()));
    Set<Place> tables = new HashSet<>(others.tables().keySet());
    tables.addAll(LakeFolders.ofContracts(deployment));
    tables.parallelStream()
        .forEach(
            table -> {
              String name = TableFolders.nameOf(lake, table);
              // Only the catalog can list such a table. Its storage may not be mounted here.
              boolean mustExist = others.tables().containsKey(table) && !table.startsWith(lake);
              try {
                Set<Place> files = outside(table, mustExist);
                if (!files.isEmpty()) {
                  found.borrowed().merge(name, files, Sets::union);
                }
              } catch (RuntimeException unreadable) {
                Interrupted.rethrow(unreadable);
                found.unseen().put(name, Faults.describe(unreadable));
              }
            });
    return found;
  }

  private static Set<Place> outside(Place folder, boolean mustExist) {
    Place real = Listing.real(folder);
    return used(folder, mustExist).stream()
        .filter(file -> !file.startsWith(folder))
        .map(Listing::real)
        .filter(file -> !file.startsWith(real))
        .collect(toSet());
  }

  private static List<Place> used(Place folder, boolean mustExist) {
    LakeTable table = new LakeTable(folder);
    try {
      return OtherTables.open(folder, mustExist).stream()
          .flatMap(snapshot -> TableScan.files(snapshot).stream())
          .flatMap(file -> Stream.concat(Stream.of(file.path()), file.vectorFile(table).stream()))
          .toList();
    } catch (Refusal unreadable) {
      return everAdded(folder).orElseThrow(() -> unreadable);
    }
  }

  // A table whose features Kernel refuses can be a clone all the same. Empty if its log has a gap.
  private static Optional<List<Place>> everAdded(Place folder) {
    LogFolder log = new LogFolder(folder);
    long checkpoint = log.checkpoints().stream().mapToLong(LogFolder::version).min().orElse(-1);
    long[] later =
        log.commits().stream()
            .mapToLong(LogFolder::version)
            .filter(one -> one > checkpoint)
            .toArray();
    if (later.length == 0 ? checkpoint < 0 : later[later.length - 1] - checkpoint != later.length) {
      return Optional.empty();
    }
    List<Place> files = new ArrayList<>();
    Consumer<LogActions.Action> note = action -> files.addAll(action.files());
    log.commits().forEach(commit -> log.read(commit, note));
    log.readOldestCheckpoint(note);
    return Optional.of(files);
  }
}
