package dev.lethe.keystore;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Consumer;

/** Where the store's tables lie. Both kinds take the same SQL. */
interface Database {

  /** For messages. It holds no secret. */
  String name();

  /** Empty if the store has not been made. */
  Optional<Connection> connect() throws SQLException, IOException;

  /** Whether the last connection still leads to the store. */
  boolean isInPlace() throws IOException;

  /** Makes the store whole or not at all, unless it exists. */
  void create(Consumer<Connection> fill) throws SQLException, IOException;

  /** What follows the definition of a table that is kept in the order of its key. */
  String clustered();
}
