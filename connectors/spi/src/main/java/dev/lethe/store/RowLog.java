package dev.lethe.store;

import dev.lethe.settings.Installed;
import dev.lethe.settings.Place;
import java.util.List;
import java.util.function.Consumer;

/** A table of numbered rows that only grows, one version at a time. It does not judge the rows. */
public interface RowLog {
  /** A number and three texts. */
  record Row(long sequence, String entry, String hash, String signature) {}

  /**
   * The rows that some versions added, in order, and the last of those versions: -1 if there is no
   * table.
   */
  record Tail(List<Row> rows, long version) {}

  static RowLog at(Place folder) {
    return Installed.one(RowLogs.class).open(folder);
  }

  /** Makes version 0, which has no rows, unless another writer has. */
  void create();

  /** Every row in the order of their numbers, with only some rows in memory at a time. */
  void forEach(Consumer<Row> action);

  /**
   * What has come since a version, at which the log had so many rows. It may repeat some of those.
   */
  Tail after(long version, long sequence);

  /** Whether a version's last row has this hash. */
  boolean endsWith(long version, String hash);

  /** Adds the rows as exactly this version. False if another writer has taken it. */
  boolean append(long version, List<Row> rows);
}
