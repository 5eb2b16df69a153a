package dev.lethe.registry;

import java.util.Set;

/** What a registry said of one id. */
sealed interface Lookup {
  record Found(WriterSchema schema, Set<String> encryptedFields) implements Lookup {}

  record Broken(String why) implements Lookup {}

  enum Absent implements Lookup {
    /** The schema or one of its references. A follower that lags says so of real ones too. */
    NOT_YET
  }
}
