package dev.lethe.store;

import dev.lethe.settings.Place;

/** Opens logs of rows. A connector offers it through {@link java.util.ServiceLoader}. */
public interface RowLogs {
  RowLog open(Place folder);
}
