package dev.lethe.store;

import dev.lethe.settings.Place;

/** Finds the store of a place. A connector offers it through {@link java.util.ServiceLoader}. */
public interface Stores {
  Store of(Place place);
}
