package dev.lethe.profile;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Encryption;
import dev.lethe.keys.PersonCiphertext;
import dev.lethe.keys.PersonDigest;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps all that is known of a request's people until its purge has ended. Files are only ever
 * added, so a stale eraser cannot replace what its successor learnt with less.
 *
 * <p>Each file has a key of its own, under the sealing key. Where people have keys of their own, it
 * is also under a key of the request's in their store, which a roll destroys for every backup.
 */
public final class SealedProfiles {
  private static final Logger LOG = LoggerFactory.getLogger(SealedProfiles.class);
  private static final int FORMAT = 1;
  private static final String FILE = "profile-";

  /** An empty file, which stays until the request's key has left the store. */
  private static final String KEY_IN_STORE = "key-in-store";

  /** It repeats the sealed ids, which are removed once the request is applied. */
  public record Contents(int format, SealedIds.Contents ids, Set<Fact> facts) {
    public Contents(SealedIds.Contents ids, Set<Fact> facts) {
      this(FORMAT, ids, facts);
    }
  }

  private final Deployment deployment;
  private final Place home;
  private final Store store;

  public SealedProfiles(Deployment deployment) {
    this.deployment = deployment;
    this.home = Ledger.home(deployment.settings()).resolve("profiles");
    this.store = Store.of(home);
  }

  /** Whether a request with this status may still need its profile. */
  public static boolean isKeptAt(Status status) {
    return status.isPending() || status == Status.APPLIED;
  }

  public void add(Event.Accepted request, Contents contents) {
    Place folder = folder(request);
    String key = Encryption.newKey();
    try {
      String wrapped = key;
      if (deployment.settings().subject(request.subjectType()).personKeys()) {
        store.create(folder.resolve(KEY_IN_STORE), "");
        deployment.personKeys().open();
        wrapped = deployment.personKeys().encrypt(key, List.of(keyName(folder)), true);
      }
      store.create(
          folder.resolve(FILE + Hmac.randomHex()),
          deployment.keys().sealing().encrypt(wrapped)
              + "\n"
              + Encryption.withKey(key).encrypt(Json.write(contents)));
    } catch (UncheckedIOException failure) {
      throw new Refusal("A profile cannot be sealed in " + home, failure);
    }
  }

  /**
   * Empty if there is none, or none that can ever be opened again. It refuses only while the lake
   * or the store of keys cannot be reached.
   */
  public Optional<Contents> open(Event.Accepted request) {
    Place folder = folder(request);
    try {
      return store.list(folder).stream()
          .filter(file -> file.place().name().startsWith(FILE))
          .flatMap(file -> store.read(file.place()).flatMap(text -> unseal(text, request)).stream())
          .reduce(SealedProfiles::merge);
    } catch (Refusal | UncheckedIOException failure) {
      throw new Refusal(
          "The sealed profile cannot be read. "
              + Faults.describe(failure)
              + " If that cannot be mended, remove "
              + folder
              + ", and the request goes on without it.");
    }
  }

  private Optional<Contents> unseal(String text, Event.Accepted request) {
    Optional<String> json =
        SealedIds.unseal(deployment, StringUtils.substringBefore(text, '\n'))
            .map(
                key ->
                    key.startsWith(PersonCiphertext.PREFIX)
                        ? deployment.personKeys().decrypt(key).value()
                        : key)
            .flatMap(
                key -> Encryption.withKey(key).decrypt(StringUtils.substringAfter(text, '\n')));
    if (json.isEmpty()) {
      LOG.warn(
          "A sealed profile of {} is damaged, or its key is gone. The request goes on without it.",
          request.requestId());
    }
    return json.map(SealedProfiles::parse);
  }

  private static Contents parse(String json) {
    Contents contents = Json.read(json, Contents.class, "A sealed profile");
    if (contents.format > FORMAT) {
      throw new Refusal("It was sealed by a newer Lethe. Upgrade this one.");
    }
    return contents;
  }

  private static Contents merge(Contents one, Contents other) {
    return new Contents(
        one.ids.with(other.ids.links()), Set.copyOf(Sets.union(one.facts, other.facts)));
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
      if (!store.has(folder.resolve(KEY_IN_STORE)) || deletedKey(folder)) {
        store.destroy(folder);
      } else {
        store.list(folder).stream()
            .map(Store.Item::place)
            .filter(file -> file.name().startsWith(FILE))
            .forEach(store::destroy);
      }
    } catch (UncheckedIOException failure) {
      throw new Refusal("The sealed profile in " + folder + " cannot be removed", failure);
    }
  }

  private boolean deletedKey(Place folder) {
    try (PersonKeyStore keys = new PersonKeyStore(deployment.settings().custody())) {
      deleteKey(keys, folder);
      return true;
    } catch (Refusal outage) {
      LOG.warn("A profile's key is not deleted yet. {}", Faults.describe(outage));
      return false;
    }
  }

  /** For a key that an older copy of the store has brought back. */
  public void deleteKey(PersonKeyStore keys, Event.Accepted request) {
    deleteKey(keys, folder(request));
  }

  private void deleteKey(PersonKeyStore keys, Place folder) {
    if (hasKey(keys, folder)) {
      keys.delete(Set.of(keyName(folder)), "profiles", 0, () -> {});
    }
  }

  /**
   * While the store has it, a roll would wrap it again, and copies of the profile would still open.
   */
  public boolean hasKey(PersonKeyStore keys, Event.Accepted request) {
    return hasKey(keys, folder(request));
  }

  private static boolean hasKey(PersonKeyStore keys, Place folder) {
    return keys.read(tables -> tables.find(List.of(keyName(folder)))).stream()
        .anyMatch(key -> !key.isMarker());
  }

  private static PersonDigest keyName(Place folder) {
    return PersonDigest.of(HexFormat.of().parseHex(Hmac.sha256("profile\0" + folder.name())));
  }

  private Place folder(Event.Accepted request) {
    return home.resolve(request.fingerprint());
  }
}
