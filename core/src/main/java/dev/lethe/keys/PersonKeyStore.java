package dev.lethe.keys;

import static java.util.stream.Collectors.toMap;

import dev.lethe.digest.Hmac;
import dev.lethe.settings.KeySettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The store of wrapped person keys. Writers take turns, and a write is durable when it returns. */
public final class PersonKeyStore implements AutoCloseable {
  private static final int PAGE = 5000;

  private final KeySettings settings;
  private final WrappingKeys wrapping;
  private @Nullable KeyDatabase database;

  public PersonKeyStore(KeySettings settings) {
    this.settings = settings;
    this.wrapping = new WrappingKeys(settings);
  }

  // Most programs never use person keys, and need no connector for them.
  private synchronized KeyDatabase database() {
    if (database == null) {
      database = KeyStores.installed().database(settings);
    }
    return database;
  }

  public WrappingKeys wrapping() {
    return wrapping;
  }

  public String name() {
    return database().name();
  }

  /** Grows with each new connection, which may lead to an older copy of the store. */
  synchronized long connections() {
    return database().connections();
  }

  public synchronized boolean exists() {
    return database().exists();
  }

  /** Makes the store and its first wrapping key, unless they exist. Answers the store's id. */
  public synchronized String open() {
    // In this order: a store is made before its wrapping key.
    if (wrapping.generations().isEmpty() && !exists()) {
      create(new KeyTables.Head(KeyTables.FORMAT, Hmac.randomHex(), 0, 0), tables -> {});
    }
    KeyTables.Head head = read(KeyTables::head);
    if (head.generation() == 0) {
      wrapping.create(head.id(), 1);
      wrapping.get(head.id(), 1);
      advanceTo(1);
    }
    head = read(KeyTables::head);
    // A roll may end between the two.
    if (!wrapping.generations().contains(head.generation())) {
      head = read(KeyTables::head);
    }
    wrapping.get(head.id(), head.generation());
    return head.id();
  }

  /** Makes the store with these contents, whole or not at all. One that exists is left as it is. */
  public synchronized void create(KeyTables.Head head, Consumer<KeyTables> fill) {
    database().create(head, fill);
  }

  public synchronized <T> T read(Function<KeyTables, T> work) {
    return database().read(work);
  }

  /** The work may run twice, also after its commit. */
  synchronized <T> T write(Function<KeyTables, T> work) {
    return database().write(work);
  }

  /** From now on, new keys lie under this wrapping key or a later one. */
  void advanceTo(int generation) {
    write(
        tables -> {
          tables.advanceTo(generation);
          return true;
        });
  }

  /** Passes on all keys and markers, a page at a time. */
  public void forEachPage(Consumer<List<WrappedKey>> action) {
    for (List<WrappedKey> page = pageAfter(Long.MIN_VALUE);
        !page.isEmpty();
        page = pageAfter(page.get(page.size() - 1).id())) {
      action.accept(page);
    }
  }

  private List<WrappedKey> pageAfter(long id) {
    return read(tables -> tables.after(id, PAGE));
  }

  /**
   * Replaces the people's keys by markers, and answers how many keys the receipt now counts.
   *
   * @param counted what the ledger says of the receipt, which an older copy of the store has lost
   * @param confirm throws if the deletion is no longer wanted. Only keys that were there before it
   *     was asked are deleted, so a caller that stalls cannot delete one that was made after a
   *     lift.
   */
  public long delete(Set<PersonDigest> people, String receipt, long counted, Runnable confirm) {
    while (true) {
      Map<PersonDigest, Long> seen = read(tables -> ids(tables, people));
      confirm.run();
      Optional<Long> total =
          write(
              tables -> {
                if (!ids(tables, people).equals(seen)) {
                  return Optional.empty();
                }
                List<Long> live = seen.values().stream().filter(id -> id < 0).toList();
                long keys = Math.max(counted, tables.receipt(receipt) + live.size());
                tables.put(people.stream().map(WrappedKey::marker).toList());
                tables.noteErased(live);
                if (keys > 0) {
                  tables.putReceipt(receipt, keys);
                }
                return Optional.of(keys);
              });
      if (total.isPresent()) {
        return total.get();
      }
    }
  }

  private static Map<PersonDigest, Long> ids(KeyTables tables, Set<PersonDigest> people) {
    return tables.find(people).stream().collect(toMap(WrappedKey::digest, WrappedKey::id));
  }

  /** A later call connects again. */
  @Override
  public synchronized void close() {
    if (database != null) {
      database.disconnect();
    }
  }
}
