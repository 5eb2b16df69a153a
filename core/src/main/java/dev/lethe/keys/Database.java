package dev.lethe.keys;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Where the store's tables lie. Both kinds take the same SQL. */
public interface Database {
  /** Statements that belong together. */
  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  /** For messages. It holds no secret. */
  String name();

  /** Empty if the store has not been made. */
  Optional<Connection> connect() throws SQLException, IOException;

  /** Whether the last connection still leads to the store. */
  boolean isInPlace() throws IOException;

  /** Makes the store whole or not at all, unless it exists. */
  void create(Work<Boolean> fill) throws SQLException, IOException;

  /** What follows the definition of a table that is kept in the order of its key. */
  String clustered();
}
