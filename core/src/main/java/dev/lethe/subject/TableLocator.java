package dev.lethe.subject;

import dev.lethe.catalog.CatalogTable;
import dev.lethe.catalog.UnityCatalog;
import dev.lethe.contract.Contract;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import dev.lethe.settings.CatalogSettings;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.settings.Variables;
import dev.lethe.text.Backticks;
import dev.lethe.text.CatalogName;
import java.util.Optional;

/**
 * From a contract to its table's folder: by the catalog where that has its name, and else by the
 * lake's layout.
 */
public final class TableLocator {
  private final Settings settings;
  private final Optional<UnityCatalog> catalog;

  public TableLocator(Settings settings) {
    this.settings = settings;
    this.catalog = settings.catalog().map(given -> new UnityCatalog(given, settings.lake()));
  }

  public Optional<UnityCatalog> catalog() {
    return catalog;
  }

  /** Whether the catalog is asked where the contract's table is. */
  public boolean goesByCatalogName(Contract contract) {
    return catalog.isPresent() && contract.governance().name().isPresent();
  }

  /** The name that a contract gives. It counts only where there is a catalog. */
  public static Optional<CatalogName> nameIn(Contract contract) {
    return contract
        .governance()
        .name()
        .map(name -> CatalogName.parse(expanded(name), name.location()));
  }

  private static String expanded(Contract.Address address) {
    return Variables.expand(address.text(), address.location(), System::getenv);
  }

  /** That name, or else the one under which Lethe would register the table. */
  public Optional<CatalogName> nameOf(Contract contract) {
    Optional<String> schema = settings.catalog().flatMap(CatalogSettings::defaultSchema);
    Optional<String> whole = schema.map(name -> name + "." + Backticks.around(contract.table()));
    return nameIn(contract)
        .or(() -> whole.map(name -> CatalogName.parse(name, contract.location())));
  }

  /** Empty without a catalog or a name, and where the catalog lacks that name. */
  public Optional<CatalogTable> entry(Contract contract) {
    try {
      return catalog.flatMap(found -> nameIn(contract).flatMap(found::find));
    } catch (UnityCatalog.Denied denied) {
      throw contract.governance().name().orElseThrow().location().mistake(Faults.describe(denied));
    }
  }

  /** Why the catalog refuses to show a contract's table, if it does. */
  public Optional<String> denial(Contract contract) {
    try {
      catalog.ifPresent(found -> nameIn(contract).ifPresent(found::find));
      return Optional.empty();
    } catch (UnityCatalog.Denied denied) {
      return Optional.of(Faults.describe(denied));
    } catch (Mistake noName) {
      return Optional.empty();
    }
  }

  /** A {@link Mistake} is about this table alone. Any other refusal is an outage of the catalog. */
  public Place folder(Contract contract) {
    Optional<CatalogTable> entry = entry(contract);
    if (entry.isPresent()) {
      return folder(entry.get(), contract.governance().name().orElseThrow().location());
    }
    // Without a catalog, an ODCS contract's name stays the folder that it has always been.
    if (contract.address().isEmpty() || goesByCatalogName(contract)) {
      return settings.lake().resolve(contract.domain()).resolve(contract.table());
    }
    Location at = contract.address().get().location();
    String text = expanded(contract.address().get());
    if (text.matches("(?s).*\\{\\w+}.*")) {
      throw at.mistake(
          "the table's path has a placeholder with no value. Define it in _system.yaml.");
    }
    Place folder = settings.lake().parse(text, at);
    // Listing is slow, and managed tables lie in such folders alone.
    if (folder.toString().matches(".*/tables/[0-9a-f-]{36}")) {
      catalog.flatMap(found -> found.managedAt(folder, at)).ifPresent(table -> folder(table, at));
    }
    return folder;
  }

  /** Refuses a table whose name under {@code default_schema} is another table's. */
  public void requireOwnName(Contract contract) {
    Location at = contract.location();
    CatalogTable entry =
        catalog.flatMap(found -> nameOf(contract).flatMap(found::find)).orElse(null);
    if (entry != null
        && !(entry.isDelta()
            && settings.lake().parse(entry.location(), at).equals(folder(contract)))) {
      throw at.mistake(
          entry.name()
              + " is another table in the catalog. Choose another catalog.default_schema, or give"
              + " this contract a name of its own.");
    }
  }

  private Place folder(CatalogTable table, Location at) {
    if (!table.isDelta()) {
      throw at.mistake(
          table.name() + " is no Delta table in the catalog. Name the table that has its rows.");
    }
    // Such a table may get commits that its folder does not show yet.
    if (!table.kind().equals("EXTERNAL")) {
      throw at.mistake(
          table.name()
              + " is a managed table: the catalog owns its files and commits, and Lethe cannot"
              + " commit or purge through it. Erase with the catalog's own engine, or make it an"
              + " external table.");
    }
    return catalog.orElseThrow().folder(table, at);
  }
}
