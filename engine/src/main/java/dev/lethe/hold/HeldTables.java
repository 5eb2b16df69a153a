package dev.lethe.hold;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Tells which tables the holds cover. A hold follows its table's name, folder and id, and covers
 * its copies.
 */
public final class HeldTables {
  private final Deployment deployment;
  private final Holds holds;
  private final Map<String, Optional<String>> ids = new ConcurrentHashMap<>();

  public HeldTables(Deployment deployment, Holds holds) {
    this.deployment = deployment;
    this.holds = holds;
  }

  public boolean covers(String table) {
    return holds.coversTable(table)
        || deployment
            .findTable(table)
            .or(() -> deployment.findFolder(table))
            .filter(
                found ->
                    onTables().anyMatch(hold -> covers(hold, found))
                        || deployment.copiesSharing(found).stream()
                            .anyMatch(copy -> copy.copyOf().filter(this::covers).isPresent()))
            .isPresent();
  }

  /** The contracts whose tables one hold covers. */
  public List<TableScope> under(Event.HoldPlaced hold) {
    return hold.table() == null
        ? List.of()
        : deployment.tablesAndFolders().stream().filter(table -> covers(hold, table)).toList();
  }

  /** The holds on tables that no contract leads to any more. */
  public List<Event.HoldPlaced> lost() {
    return onTables().filter(hold -> under(hold).isEmpty()).toList();
  }

  public static String lostNote(Event.HoldPlaced hold) {
    return "The hold "
        + hold.holdId()
        + " is on "
        + hold.table()
        + ", and no contract leads to that table now, so it protects nothing. Place a hold on the"
        + " table under its new name, then release this one.";
  }

  /** The hold with as much of its table's identity as can be had now. */
  public Event.HoldPlaced pinned(Event.HoldPlaced hold) {
    if (hold.tableId() != null) {
      return hold;
    }
    Place lake = deployment.settings().lake();
    return under(hold).stream()
        .findFirst()
        .flatMap(
            table ->
                deployment
                    .findPlace(table)
                    .map(
                        folder ->
                            hold.withTable(
                                requireNonNullElse(
                                    hold.folder(),
                                    folder.startsWith(lake)
                                        ? lake.wayTo(folder)
                                        : folder.toString()),
                                id(table).orElse(null))))
        .orElse(hold);
  }

  private Stream<Event.HoldPlaced> onTables() {
    return holds.active().stream().map(Holds.Hold::placed).filter(hold -> hold.table() != null);
  }

  private boolean covers(Event.HoldPlaced hold, TableScope table) {
    return table.name().equalsIgnoreCase(hold.table())
        || deployment.findPlace(table).filter(folder -> isAt(hold, folder)).isPresent()
        || (hold.tableId() != null && id(table).filter(hold.tableId()::equals).isPresent());
  }

  // A hold from before folders were recorded has only the name, which a folder bears by default.
  private boolean isAt(Event.HoldPlaced hold, Place folder) {
    String recorded = hold.folder();
    if (recorded == null) {
      return folder.name().equals(hold.table()) && deployment.findTable(folder.name()).isEmpty();
    }
    return recorded.equals(folder.toString())
        || Listing.real(deployment.settings().lake().resolve(recorded))
            .equals(Listing.real(folder));
  }

  private Optional<String> id(TableScope table) {
    try {
      return ids.computeIfAbsent(
          table.name(),
          name -> Connectors.open(deployment, table).current().map(Snapshot::tableId));
    } catch (Refusal unreadable) {
      // Nothing can change a table that cannot be read, and the next question reads it again.
      return Optional.empty();
    }
  }
}
