package dev.lethe.store;

import java.util.ServiceLoader;

/** The stores on the class path. */
final class InstalledStores {
  // On Spark's workers, a thread's own class loader may not know our jars.
  static final Stores STORES =
      ServiceLoader.load(Stores.class, Stores.class.getClassLoader())
          .findFirst()
          .orElseThrow(
              () -> new IllegalStateException("Put lethe-connector-parquet on the class path."));

  private InstalledStores() {}
}
