package dev.lethe.delta;

import dev.lethe.contract.Contract;
import dev.lethe.fault.Mistake;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableLocator;
import dev.lethe.subject.TableScope;
import java.io.UncheckedIOException;
import java.util.Optional;

/**
 * Remembers the folder in which the eraser has found each table that goes by a catalog's name. A
 * name can be renamed or pointed elsewhere at any time, and an erasure that followed it would leave
 * the old folder unerased or unpurged.
 */
public final class CatalogPins {
  private static final int FORMAT = 1;

  private record Pin(int format, String folder) {}

  private CatalogPins() {}

  /**
   * The table's folder. Refuses while the table that was there before is still there, and no
   * contract leads to it.
   */
  public static Place folder(Deployment deployment, Contract contract) {
    Place folder = deployment.folder(contract);
    Place old =
        deployment.locator().goesByCatalogName(contract)
            ? pinned(deployment, contract).orElse(folder)
            : folder;
    if (old.equals(folder) || LakeFolders.ofContracts(deployment).contains(old) || !hasTable(old)) {
      return folder;
    }
    throw contract
        .location()
        .mistake(
            (deployment.locator().entry(contract).isEmpty()
                    ? "the catalog has no table "
                    : "the catalog has another folder for ")
                + TableLocator.nameIn(contract).orElseThrow()
                + ", and its table is still in "
                + old
                + ". If it was renamed, give the contract its new name. If it was replaced, give"
                + " the old folder a contract of its own, or delete it.");
  }

  public static void pinAll(Deployment deployment) {
    for (TableScope table : deployment.tables()) {
      Contract contract = table.contract();
      try {
        if (deployment.locator().goesByCatalogName(contract)) {
          Place folder = folder(deployment, contract);
          if (!pinned(deployment, contract).equals(Optional.of(folder)) && hasTable(folder)) {
            Place file = file(deployment, contract);
            Store.of(file).replace(file, Json.write(new Pin(FORMAT, folder.toString())));
          }
        }
      } catch (Mistake refused) {
        // The table's own outcome says so.
      }
    }
  }

  /** Refuses a name that leads to no table, since a hold on it could not follow the table. */
  public static void requireFound(Deployment deployment, Contract contract) {
    if (deployment.locator().goesByCatalogName(contract)
        && deployment.locator().entry(contract).isEmpty()
        && !hasTable(folder(deployment, contract))) {
      throw contract
          .location()
          .mistake(
              "the catalog has no table "
                  + TableLocator.nameIn(contract).orElseThrow()
                  + ". Give the contract the table's present name.");
    }
  }

  private static Optional<Place> pinned(Deployment deployment, Contract contract) {
    Place file = file(deployment, contract);
    Optional<Pin> pin =
        Store.of(file).read(file).map(text -> Json.read(text, Pin.class, file.toString()));
    if (pin.isPresent() && pin.get().format() != FORMAT) {
      throw new Refusal(file + " was written by a later release. Upgrade Lethe.");
    }
    return pin.map(
        found -> deployment.settings().lake().parse(found.folder(), contract.location()));
  }

  private static Place file(Deployment deployment, Contract contract) {
    return deployment.settings().lake().resolve("_lethe/catalog/" + contract.table() + ".json");
  }

  private static boolean hasTable(Place folder) {
    try {
      return new LakeTable(folder).hasTraces();
    } catch (UncheckedIOException unknown) {
      return true;
    }
  }
}
