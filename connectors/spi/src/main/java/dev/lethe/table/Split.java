package dev.lethe.table;

import dev.lethe.settings.Place;

/**
 * Some of a table's rows, which never change: the unit of work for a thread or a cluster's task.
 * Its path can hold partition values, so it never prints. Splits are equal if their identities are.
 */
public interface Split {
  /** Equal only for splits that hold the very same live rows. */
  String identity();

  Place path();

  /** Its size in storage, or zero if that is not known. */
  default long bytes() {
    return 0;
  }

  /** When it joined the table, as the table has recorded it. */
  long addedAtMillis();
}
