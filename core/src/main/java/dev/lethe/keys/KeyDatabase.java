package dev.lethe.keys;

import java.util.function.Consumer;
import java.util.function.Function;

/** Where the {@link KeyTables} lie. One thread at a time may use it. */
public interface KeyDatabase {
  /** For messages. It holds no secret. */
  String name();

  boolean exists();

  /** Makes the store with these contents, whole or not at all. One that exists is left as it is. */
  void create(KeyTables.Head head, Consumer<KeyTables> fill);

  <T> T read(Function<KeyTables, T> work);

  /** Writers take turns. The work may run twice, also after its commit. */
  <T> T write(Function<KeyTables, T> work);

  /** Grows with each new connection, which may lead to an older copy of the store. */
  long connections();

  /** A later call connects again. */
  void disconnect();
}
