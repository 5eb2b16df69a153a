package dev.lethe.store;

import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/** Finds what a connector on the class path offers through {@link ServiceLoader}. */
public final class Installed {
  private static final Map<Class<?>, Object> FOUND = new ConcurrentHashMap<>();

  private Installed() {}

  public static <T> T one(Class<T> service) {
    return service.cast(FOUND.computeIfAbsent(service, Installed::load));
  }

  // On Spark's workers, a thread's own class loader may not know our jars.
  private static Object load(Class<?> service) {
    return ServiceLoader.load(service, service.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "No connector on the class path offers " + service.getName()));
  }
}
