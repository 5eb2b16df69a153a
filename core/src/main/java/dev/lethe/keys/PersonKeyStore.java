package dev.lethe.keys;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Suppliers;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.KeySettings;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The store of wrapped person keys. Writers take turns, and a write is durable when it returns. */
public final class PersonKeyStore implements AutoCloseable {
  private static final int PAGE = 5000;

  /** Statements that belong together. */
  public interface Work<T> {
    T run(KeyTables tables) throws SQLException;
  }

  private final Supplier<Database> database;
  private final WrappingKeys wrapping;
  private @Nullable Connection connection;
  private long connections;

  public PersonKeyStore(KeySettings settings) {
    // Most programs never use person keys, and need no connector for them.
    this.database = Suppliers.memoize(() -> KeyStores.installed().database(settings));
    this.wrapping = new WrappingKeys(settings);
  }

  public WrappingKeys wrapping() {
    return wrapping;
  }

  public String name() {
    return database.get().name();
  }

  /** Grows with each new connection, which may lead to an older copy of the store. */
  synchronized long connections() {
    return connections;
  }

  public synchronized boolean exists() {
    return attempt(() -> connect().isPresent());
  }

  /** Makes the store and its first wrapping key, unless they exist. Answers the store's id. */
  public synchronized String open() {
    // In this order: a store is made before its wrapping key.
    if (wrapping.generations().isEmpty() && !exists()) {
      create(new KeyTables.Head(KeyTables.FORMAT, Hmac.randomHex(), 0, 0), tables -> true);
    }
    KeyTables.Head head = read(KeyTables::head);
    if (head.generation() == 0) {
      wrapping.create(head.id(), 1);
      wrapping.get(head.id(), 1);
      write(
          tables -> {
            tables.advanceTo(1);
            return true;
          });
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
  public synchronized void create(KeyTables.Head head, Work<Boolean> fill) {
    attempt(
        () -> {
          database
              .get()
              .create(
                  fresh -> {
                    KeyTables tables = new KeyTables(fresh);
                    tables.create(head, database.get().clustered());
                    return fill.run(tables);
                  });
          return true;
        });
  }

  public synchronized <T> T read(Work<T> work) {
    return attempt(onALiveConnection(() -> work.run(new KeyTables(connected()))));
  }

  /** The work may run twice, also after its commit. */
  synchronized <T> T write(Work<T> work) {
    return attempt(
        onALiveConnection(
            () -> {
              Connection open = connected();
              open.setAutoCommit(false);
              KeyTables tables = new KeyTables(open);
              tables.lock();
              T result = work.run(tables);
              open.commit();
              open.setAutoCommit(true);
              return result;
            }));
  }

  // A server that has restarted fails the first call on each old connection.
  private <T> Attempt<T> onALiveConnection(Attempt<T> work) {
    return connection == null
        ? work
        : () -> {
          try {
            return work.run();
          } catch (SQLException ended) {
            close();
            return work.run();
          }
        };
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

  private static Map<PersonDigest, Long> ids(KeyTables tables, Set<PersonDigest> people)
      throws SQLException {
    return tables.find(people).stream().collect(toMap(WrappedKey::digest, WrappedKey::id));
  }

  private Optional<Connection> connect() throws SQLException, IOException {
    if (connection != null && !database.get().isInPlace()) {
      close();
    }
    if (connection == null) {
      connection = database.get().connect().orElse(null);
      connections++;
    }
    return Optional.ofNullable(connection);
  }

  private Connection connected() throws SQLException, IOException {
    return connect()
        .orElseThrow(
            () ->
                new Refusal(
                    "There is no store of person keys at "
                        + name()
                        + ". Check person_keys.store; if the store was lost, run 'lethe"
                        + " restore'."));
  }

  private interface Attempt<T> {
    T run() throws SQLException, IOException;
  }

  // Closing undoes an open transaction, and the next call connects afresh.
  private <T> T attempt(Attempt<T> work) {
    boolean done = false;
    try {
      T result = work.run();
      done = true;
      return result;
    } catch (SQLException | IOException failure) {
      String code =
          failure instanceof SQLException sql
              ? ", code " + requireNonNullElse(sql.getSQLState(), sql.getErrorCode())
              : "";
      throw new Refusal(
          "The store of person keys at "
              + name()
              + " cannot be reached or written"
              + code
              + ". Check it, and the 'person_keys' settings",
          failure);
    } finally {
      if (!done) {
        close();
      }
    }
  }

  /** A later call connects again. */
  @Override
  public synchronized void close() {
    try (Connection old = connection) {
      connection = null;
    } catch (SQLException alreadyBroken) {
      // Nothing of ours was left in it.
    }
  }
}
