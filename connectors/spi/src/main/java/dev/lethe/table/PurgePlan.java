package dev.lethe.table;

import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.util.List;

/**
 * What a purge does with the files that no kept version needs. A preview shows it.
 *
 * @param blocking those that are neither proven harmless nor ours to remove
 * @param searched harmless data files that no writer of the table would have put there
 */
public record PurgePlan(
    List<Store.Item> going, List<Store.Item> blocking, List<Store.Item> searched) {
  public List<Place> goingPlaces() {
    return going.stream().map(Store.Item::place).toList();
  }
}
