package dev.lethe.keystore;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Refusal;
import dev.lethe.keys.KeyDatabase;
import dev.lethe.keys.KeyTables;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to a database, and connects afresh after any failure. */
final class SqlKeyDatabase implements KeyDatabase {
  private interface Attempt<T> {
    T run() throws SQLException, IOException;
  }

  private final Database database;
  private @Nullable Connection connection;
  private long connections;

  SqlKeyDatabase(Database database) {
    this.database = database;
  }

  @Override
  public String name() {
    return database.name();
  }

  @Override
  public long connections() {
    return connections;
  }

  @Override
  public boolean exists() {
    return attempt(() -> connect().isPresent());
  }

  @Override
  public void create(KeyTables.Head head, Consumer<KeyTables> fill) {
    attempt(
        () -> {
          database.create(
              fresh -> {
                SqlKeyTables tables = new SqlKeyTables(fresh);
                tables.create(head, database.clustered());
                fill.accept(tables);
              });
          return true;
        });
  }

  @Override
  public <T> T read(Function<KeyTables, T> work) {
    return onALiveConnection(() -> work.apply(new SqlKeyTables(connected())));
  }

  @Override
  public <T> T write(Function<KeyTables, T> work) {
    return onALiveConnection(
        () -> {
          Connection open = connected();
          open.setAutoCommit(false);
          SqlKeyTables tables = new SqlKeyTables(open);
          tables.lock();
          T result = work.apply(tables);
          open.commit();
          open.setAutoCommit(true);
          return result;
        });
  }

  // A server that has restarted fails the first call on each old connection.
  private <T> T onALiveConnection(Attempt<T> work) {
    if (connection == null) {
      return attempt(work);
    }
    return attempt(
        () -> {
          try {
            return work.run();
          } catch (SQLException | SqlKeyTables.Failed ended) {
            disconnect();
            return work.run();
          }
        });
  }

  private Optional<Connection> connect() throws SQLException, IOException {
    if (connection != null && !database.isInPlace()) {
      disconnect();
    }
    if (connection == null) {
      connection = database.connect().orElse(null);
      connections++;
    }
    return Optional.ofNullable(connection);
  }

  private Connection connected() throws SQLException, IOException {
    Optional<Connection> open = connect();
    if (open.isEmpty()) {
      throw new Refusal(
          "There is no store of person keys at "
              + name()
              + ". Check person_keys.store; if the store was lost, run 'lethe restore'.");
    }
    return open.get();
  }

  // Closing undoes an open transaction, and the next call connects afresh.
  private <T> T attempt(Attempt<T> work) {
    boolean done = false;
    try {
      T result = work.run();
      done = true;
      return result;
    } catch (SqlKeyTables.Failed failure) {
      throw unreachable(failure.sql);
    } catch (SQLException | IOException failure) {
      throw unreachable(failure);
    } finally {
      if (!done) {
        disconnect();
      }
    }
  }

  private Refusal unreachable(Exception failure) {
    String code =
        failure instanceof SQLException sql
            ? ", code " + requireNonNullElse(sql.getSQLState(), sql.getErrorCode())
            : "";
    return new Refusal(
        "The store of person keys at "
            + name()
            + " cannot be reached or written"
            + code
            + ". Check it, and the 'person_keys' settings",
        failure);
  }

  @Override
  public void disconnect() {
    try (Connection old = connection) {
      connection = null;
    } catch (SQLException alreadyBroken) {
      // Nothing of ours was left in it.
    }
  }
}
