package dev.lethe.profile;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Encryption;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps all that is known of a request's people until its purge has ended. Each request has a key
 * of its own, which no backup of Lethe's takes. Files are only ever added, so a stale eraser cannot
 * replace what its successor learnt with less.
 */
public final class SealedProfiles {
  private static final int FORMAT = 1;
  private static final String KEY = "key";

  /** It repeats the sealed ids, which are removed once the request is applied. */
  public record Contents(int format, SealedIds.Contents ids, Set<Fact> facts) {
    public Contents(SealedIds.Contents ids, Set<Fact> facts) {
      this(FORMAT, ids, facts);
    }
  }

  private final Place home;
  private final Store store;
  private final Keys keys;

  public SealedProfiles(Deployment deployment) {
    this.home = Ledger.home(deployment.settings()).resolve("profiles");
    this.store = Store.of(home);
    this.keys = deployment.keys();
  }

  /** Whether a request with this status may still need its profile. */
  public static boolean isKeptAt(Status status) {
    return status.isPending() || status == Status.APPLIED;
  }

  public void add(Event.Accepted request, Contents contents) {
    Place folder = folder(request);
    try {
      store.create(folder.resolve(KEY), keys.sealing().encrypt(Encryption.newKey()));
      store.create(
          folder.resolve("profile-" + Hmac.randomHex()),
          key(folder).orElseThrow().encrypt(Json.write(contents)));
    } catch (UncheckedIOException failure) {
      throw new Refusal("A profile cannot be sealed in " + home, failure);
    }
  }

  /** Empty if there is none, or its key has been destroyed. */
  public Optional<Contents> open(Event.Accepted request) {
    Place folder = folder(request);
    try {
      return key(folder)
          .flatMap(
              key ->
                  store.list(folder).stream()
                      .filter(file -> file.place().name().startsWith("profile-"))
                      .flatMap(file -> store.read(file.place()).flatMap(key::decrypt).stream())
                      .map(SealedProfiles::parse)
                      .reduce(SealedProfiles::merge));
    } catch (UncheckedIOException failure) {
      throw new Refusal("The sealed profile in " + folder + " cannot be read", failure);
    }
  }

  private static Contents parse(String json) {
    Contents contents = Json.read(json, Contents.class, "A sealed profile");
    if (contents.format > FORMAT) {
      throw new Refusal("The profile was sealed by a newer Lethe. Upgrade this one.");
    }
    return contents;
  }

  private static Contents merge(Contents one, Contents other) {
    return new Contents(
        one.ids.with(other.ids.links()), Set.copyOf(Sets.union(one.facts, other.facts)));
  }

  private Optional<Encryption> key(Place folder) {
    return store
        .read(folder.resolve(KEY))
        .map(
            wrapped ->
                keys.sealing()
                    .decrypt(wrapped)
                    .orElseThrow(
                        () ->
                            new Refusal(
                                "The profile was sealed under another key. Restore sealing.key from"
                                    + " your backup.")))
        .map(Encryption::withKey);
  }

  public void destroy(Event.Accepted request) {
    destroy(folder(request));
  }

  /**
   * Destroys what a crash has left behind. A profile is sealed only once the ledger has its
   * request.
   */
  public void sweep(Supplier<List<Event.Accepted>> needed) {
    List<Store.Item> folders = store.list(home);
    Set<Place> kept = needed.get().stream().map(this::folder).collect(toSet());
    folders.stream()
        .map(Store.Item::place)
        .filter(folder -> !kept.contains(folder))
        .forEach(this::destroy);
  }

  private void destroy(Place folder) {
    try {
      store.destroy(folder);
    } catch (UncheckedIOException failure) {
      throw new Refusal("The sealed profile in " + folder + " cannot be removed", failure);
    }
  }

  private Place folder(Event.Accepted request) {
    return home.resolve(request.fingerprint());
  }
}
