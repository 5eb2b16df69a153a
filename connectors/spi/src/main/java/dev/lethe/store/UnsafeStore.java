package dev.lethe.store;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import java.util.function.BiPredicate;

/** The storage let a second writer replace a file that had to be new. */
public final class UnsafeStore extends Refusal {
  private UnsafeStore(Place folder) {
    super(
        "The storage at "
            + folder
            + " lets one commit replace another, which would lose records. Use a local disk, or an"
            + " object store that honours If-None-Match.");
  }

  public static void probe(Store store, Place folder, BiPredicate<Place, String> create) {
    Place probe = folder.resolve(".probe-" + Hmac.randomHex() + ".tmp");
    boolean exclusive = create.test(probe, "first") && !create.test(probe, "second");
    store.destroy(probe);
    if (!exclusive) {
      throw new UnsafeStore(folder);
    }
  }
}
