package dev.lethe.catalog;

import dev.lethe.settings.Place;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The catalog's temporary credentials for the tables that this process has resolved. It is one list
 * for the process, since Hadoop shares one client between all the tables of a bucket.
 */
public final class VendedCredentials {
  private static final Duration MARGIN = Duration.ofMinutes(2);
  private static final Duration ASK_AGAIN = Duration.ofMinutes(1);
  private static final Map<Place, VendedCredentials> BY_FOLDER = new ConcurrentHashMap<>();

  /** They never print. */
  public record Aws(
      String accessKey, String secretKey, String sessionToken, boolean mayWrite, Instant expires) {
    @Override
    public String toString() {
      return "Aws[hidden]";
    }
  }

  private final String tableId;
  private final Supplier<Optional<Aws>> source;
  private Optional<Aws> current = Optional.empty();
  private Instant renewAt = Instant.MIN;

  private VendedCredentials(String tableId, Supplier<Optional<Aws>> source) {
    this.tableId = tableId;
    this.source = source;
  }

  /**
   * The source is asked only when the table is read, and answers nothing if the catalog gives none.
   */
  static void offer(Place folder, String tableId, Supplier<Optional<Aws>> source) {
    BY_FOLDER.compute(
        folder,
        (same, old) ->
            old != null && old.tableId.equals(tableId)
                ? old
                : new VendedCredentials(tableId, source));
  }

  /** Those of the table that an object lies in. */
  public static Optional<Aws> of(String bucket, Path object) {
    return Stream.iterate(object, Objects::nonNull, Path::getParent)
        .map(folder -> BY_FOLDER.get(new Place(bucket, folder, Map.of())))
        .filter(Objects::nonNull)
        .findFirst()
        .flatMap(VendedCredentials::get);
  }

  private synchronized Optional<Aws> get() {
    Instant now = Instant.now();
    if (!now.isBefore(renewAt)) {
      current = source.get();
      renewAt = current.map(given -> given.expires().minus(MARGIN)).orElse(now.plus(ASK_AGAIN));
    }
    return current;
  }
}
