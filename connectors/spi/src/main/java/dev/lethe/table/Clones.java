package dev.lethe.table;

import dev.lethe.settings.Place;
import java.util.Collection;
import java.util.Optional;

/**
 * Finds the tables that use files in other tables' folders, as shallow clones do. It looks once.
 */
public interface Clones {
  /** Why files must stay: for a clone that was found, or for one that may lie out of sight. */
  record Obstacle(boolean isFound, String note) {}

  /** Empty only if every table was seen, and none would lose one of these files. */
  Optional<Obstacle> against(Collection<Place> files);
}
