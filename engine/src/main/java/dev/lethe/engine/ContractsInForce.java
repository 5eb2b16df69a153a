package dev.lethe.engine;

import dev.lethe.json.Json;
import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What the active eraser works by, for others to compare with their own files. It lies in {@code
 * _lethe/eraser/v1-<epoch>}, so a deposed eraser cannot overwrite its successor's.
 *
 * @param digest the {@link Deployment#digest}
 * @param tables the names of the tables and folders
 */
public record ContractsInForce(String digest, List<String> tables) {
  public static ContractsInForce of(Deployment deployment) {
    return new ContractsInForce(
        deployment.digest(), deployment.tablesAndFolders().stream().map(TableScope::name).toList());
  }

  /** Empty for an eraser of an older version, and for one that is just taking over. */
  public static Optional<ContractsInForce> read(Settings settings, long epoch) {
    Place file = file(settings, epoch);
    return Store.of(file)
        .read(file)
        .map(json -> Json.read(json, ContractsInForce.class, file.shown()));
  }

  public void publish(Settings settings, long epoch) {
    Place file = file(settings, epoch);
    Store store = Store.of(file);
    store.replace(file, Json.write(this));
    for (Store.Item other : store.list(file.parent())) {
      String name = other.place().name();
      if (name.matches("v1-\\d{1,18}") && Long.parseLong(name.substring(3)) < epoch) {
        store.delete(other.place());
      }
    }
  }

  private static Place file(Settings settings, long epoch) {
    return Ledger.home(settings).resolve("eraser").resolve("v1-" + epoch);
  }

  /** The tables and folders of a deployment that the eraser does not know. */
  public List<String> lacks(Deployment written) {
    Set<String> known = Set.copyOf(tables);
    return of(written).tables().stream().filter(name -> !known.contains(name)).toList();
  }

  /** Says so if the eraser works by other contracts or subjects than these. */
  public Optional<String> difference(Deployment written) {
    if (digest.equals(written.digest())) {
      return Optional.empty();
    }
    List<String> lacking = lacks(written);
    return Optional.of(
        "The running eraser has not taken up these contracts and subjects"
            + (lacking.isEmpty() ? "" : ", so it does not cover " + String.join(", ", lacking))
            + ". If that lasts, see its log, and check that it has the same files.");
  }
}
