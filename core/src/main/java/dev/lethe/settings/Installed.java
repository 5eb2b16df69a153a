package dev.lethe.settings;

import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/** Finds what a connector on the class path offers through {@link ServiceLoader}. */
public final class Installed {
  private static final Map<Class<?>, Optional<?>> FOUND = new ConcurrentHashMap<>();

  private Installed() {}

  public static <T> T one(Class<T> service) {
    return find(service)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "No connector on the class path offers " + service.getName()));
  }

  public static <T> Optional<T> find(Class<T> service) {
    // On Spark's workers, a thread's own class loader may not know our jars.
    return FOUND
        .computeIfAbsent(
            service, same -> ServiceLoader.load(service, service.getClassLoader()).findFirst())
        .map(service::cast);
  }

  /** Puts a provider in the place of the class path's, as the tests do for a lake in memory. */
  public static <T> void replace(Class<T> service, T provider) {
    FOUND.put(service, Optional.of(provider));
  }
}
