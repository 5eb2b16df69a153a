package dev.lethe.keystore;

import static java.util.Objects.requireNonNull;

import dev.lethe.settings.KeySettings;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import org.postgresql.Driver;

/** Tables in PostgreSQL, which several machines share. */
record PostgresDatabase(KeySettings.Database settings) implements Database {
  /** Every writer takes one lock, so a process that stalls must not keep it. */
  private static final String SESSION =
      "SET idle_in_transaction_session_timeout = '10s'; SELECT set_config('synchronous_commit',"
          + " 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

  private static final long CREATION_LOCK = 0x6c65746865L;

  @Override
  public String name() {
    return settings.url().replaceFirst("\\?.*", "");
  }

  @Override
  public Optional<Connection> connect() throws SQLException {
    Connection connection = open();
    boolean usable = false;
    try (Statement statement = connection.createStatement()) {
      statement.execute(SESSION);
      usable = exists(statement);
      return usable ? Optional.of(connection) : Optional.empty();
    } finally {
      if (!usable) {
        connection.close();
      }
    }
  }

  private Connection open() throws SQLException {
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "ApplicationName",
            "lethe",
            "connectTimeout",
            "10",
            "socketTimeout",
            "60",
            "reWriteBatchedInserts",
            "true",
            "targetServerType",
            "primary"));
    settings.user().ifPresent(user -> properties.put("user", user));
    settings.password().ifPresent(password -> properties.put("password", password));
    return requireNonNull(new Driver().connect(settings.url(), properties));
  }

  private static boolean exists(Statement statement) throws SQLException {
    try (ResultSet found =
        statement.executeQuery(
            "SELECT 1 FROM pg_class WHERE relname = 'lethe_key_store' AND"
                + " pg_table_is_visible(oid)")) {
      return found.next();
    }
  }

  @Override
  public boolean isInPlace() {
    return true;
  }

  @Override
  public void create(Consumer<Connection> fill) throws SQLException {
    try (Connection connection = open();
        Statement statement = connection.createStatement()) {
      // The lock ends with the connection. A transaction that begins after it sees a rival's
      // tables.
      statement.execute(
          "SET synchronous_commit = on; SELECT pg_advisory_lock(" + CREATION_LOCK + ")");
      connection.setAutoCommit(false);
      if (!exists(statement)) {
        fill.accept(connection);
      }
      connection.commit();
    }
  }

  @Override
  public String clustered() {
    return "";
  }
}
