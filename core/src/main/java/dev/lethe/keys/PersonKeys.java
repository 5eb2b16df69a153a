package dev.lethe.keys;

import static java.util.Objects.requireNonNull;

import dev.lethe.settings.Settings;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts under people's own keys, and opens the ciphertexts of every layout. It reaches the store
 * only when it needs a person's key. Safe to share between threads.
 */
public final class PersonKeys {
  /** No key stays in memory for longer than this after the store last showed it to be undeleted. */
  public static final Duration LEASE = Duration.ofSeconds(3);

  private static final long RENEW_NANOS = LEASE.toNanos() / 3;

  private final Keys shared;
  private final PersonKeyStore store;
  private final KeyCache byDigest = new KeyCache();
  private final KeyCache byId = new KeyCache();
  private KeyTables.@Nullable Head leased;
  private long leasedAt;
  private long connection;

  public PersonKeys(Settings settings, Keys shared) {
    this.shared = shared;
    this.store = new PersonKeyStore(settings.custody());
  }

  /** Makes the store on first use, refuses one that cannot be used, and answers its id. */
  public synchronized String open() {
    String id = store.open();
    renew();
    return id;
  }

  /**
   * Fetches or makes these people's keys in one go. It always asks the store, so a record that was
   * read before this call never gets a key that was deleted before that.
   */
  public synchronized void prepare(Collection<PersonDigest> people) {
    renew();
    // In the order of the store's index, which is then read and written in one pass.
    List<PersonDigest> unknown =
        people.stream().filter(person -> !isInMemory(person)).sorted().distinct().toList();
    if (!unknown.isEmpty()) {
      fetch(unknown, false);
    }
  }

  public synchronized boolean isInMemory(PersonDigest person) {
    return byDigest.has(person.high(), person.low());
  }

  /**
   * Opening the value takes the key of each of the people.
   *
   * @param revive whether someone whose key was deleted gets a new one
   * @throws KeyErased if not, for such a person
   */
  public String encrypt(String text, List<PersonDigest> people, boolean revive) {
    List<KeyCache.Key> keys = new ArrayList<>(people.size());
    for (PersonDigest person : people) {
      keys.add(keyOf(person, revive));
    }
    return PersonCiphertext.encrypt(text, keys);
  }

  private synchronized KeyCache.Key keyOf(PersonDigest person, boolean revive) {
    renewIfDue();
    KeyCache.Key key = byDigest.get(person.high(), person.low());
    if (key == null || (key.isErased() && revive)) {
      key = fetch(List.of(person), revive).get(0);
    }
    if (key.isErased()) {
      throw new KeyErased();
    }
    return key;
  }

  /** Answers in the people's order. A new key gets into the cache only once it is durable. */
  private List<KeyCache.Key> fetch(List<PersonDigest> people, boolean revive) {
    List<KeyCache.Key> keys = store.write(tables -> findOrMake(tables, people, revive));
    forgetIfReconnected();
    for (int i = 0; i < keys.size(); i++) {
      byDigest.put(people.get(i).high(), people.get(i).low(), keys.get(i));
    }
    return keys;
  }

  private List<KeyCache.Key> findOrMake(
      KeyTables tables, List<PersonDigest> people, boolean revive) {
    KeyTables.Head head = tables.head();
    Map<PersonDigest, KeyCache.Key> known = new HashMap<>();
    for (WrappedKey found : tables.find(people)) {
      if (!found.isMarker() || !revive) {
        known.put(found.digest(), found.isMarker() ? KeyCache.Key.ERASED : unwrapped(head, found));
      }
    }
    int lacking = people.size() - known.size();
    ByteBuffer random =
        ByteBuffer.wrap(com.google.crypto.tink.subtle.Random.randBytes(32 * lacking));
    long firstId = WrappedKey.firstId(lacking);
    List<KeyCache.Key> keys = new ArrayList<>(people.size());
    List<WrappedKey> made = new ArrayList<>(lacking);
    for (PersonDigest person : people) {
      KeyCache.Key key = known.get(person);
      if (key == null) {
        key = new KeyCache.Key(firstId + made.size(), new byte[32]);
        random.get(key.secret());
        made.add(store.wrapping().wrap(head, person, key.id(), key.secret()));
      }
      keys.add(key);
    }
    tables.putDistinct(made);
    return keys;
  }

  private KeyCache.Key unwrapped(KeyTables.Head head, WrappedKey key) {
    return new KeyCache.Key(key.id(), store.wrapping().unwrap(head.id(), key));
  }

  /** Throws if the store cannot be reached: that must never pass for an erasure. */
  public Opened decrypt(String text) {
    if (!text.startsWith(PersonCiphertext.PREFIX)) {
      return new Opened(
          text.startsWith(Encryption.MARK) ? shared.encryption().decrypt(text).orElse(null) : null,
          false);
    }
    return PersonCiphertext.parse(text).map(this::decrypt).orElse(Opened.FOREIGN);
  }

  private Opened decrypt(PersonCiphertext ciphertext) {
    List<Long> ids = ciphertext.keyIds();
    List<KeyCache.Key> keys = ids.stream().flatMap(id -> keyWithId(id).stream()).toList();
    if (keys.stream().anyMatch(KeyCache.Key::isErased)) {
      return Opened.ERASED;
    }
    return keys.size() == ids.size() ? ciphertext.open(keys) : Opened.FOREIGN;
  }

  private synchronized Optional<KeyCache.Key> keyWithId(long id) {
    renewIfDue();
    Optional<KeyCache.Key> key = Optional.ofNullable(byId.get(id, 0));
    if (key.isEmpty()) {
      try {
        key = lookUp(id);
      } catch (WrappingKeys.Gone rolledMeanwhile) {
        key = lookUp(id);
      }
      key.ifPresent(found -> byId.put(id, 0, found));
    }
    return key;
  }

  private Optional<KeyCache.Key> lookUp(long id) {
    KeyTables.Head head = requireNonNull(leased);
    return store.read(
        tables -> {
          Optional<WrappedKey> found = tables.find(id).filter(key -> !key.isMarker());
          return found.isEmpty() && tables.isErased(id)
              ? Optional.of(KeyCache.Key.ERASED)
              : found.map(key -> unwrapped(head, key));
        });
  }

  private void renewIfDue() {
    if (leased == null || System.nanoTime() - leasedAt > RENEW_NANOS) {
      renew();
    }
  }

  private void renew() {
    long asked = System.nanoTime();
    KeyTables.Head head = store.read(KeyTables::head);
    if (leased == null) {
      endLeaseLater();
    }
    forgetIfReconnected();
    if (!head.equals(leased)) {
      forget();
    }
    leased = head;
    leasedAt = asked;
  }

  private void endLeaseLater() {
    CompletableFuture.delayedExecutor(RENEW_NANOS / 2, TimeUnit.NANOSECONDS)
        .execute(this::endLeaseIfIdle);
  }

  private synchronized void endLeaseIfIdle() {
    if (System.nanoTime() - leasedAt < LEASE.toNanos() - RENEW_NANOS / 2) {
      endLeaseLater();
    } else {
      forget();
      leased = null;
      store.close();
    }
  }

  // After a failover, the store may lack keys that it had confirmed.
  private void forgetIfReconnected() {
    if (connection != store.connections()) {
      forget();
      connection = store.connections();
    }
  }

  private void forget() {
    byDigest.clear();
    byId.clear();
    store.wrapping().forget();
  }
}
