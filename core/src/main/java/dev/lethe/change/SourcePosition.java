package dev.lethe.change;

import org.jspecify.annotations.Nullable;

/**
 * Where a change stands in its database's log. Its parts are hex of a fixed width, so its text
 * sorts as the changes were committed.
 *
 * @param epoch rises when a user says that the log has started anew
 * @param row tells apart the changes that share a place in the log
 * @param tombstonesDelete whether its topic shows a deletion only as a tombstone
 */
public record SourcePosition(
    String epoch, String commit, String change, String row, Kind kind, boolean tombstonesDelete) {
  private static final int SHORTEST = 56;

  /** The length of all but the commit and the change, which are equally wide. */
  private static final int REST = 16;

  /** The first letter of each is stored. */
  public enum Kind {
    COMMITTED,
    /**
     * All the statements of a compressed transaction share one place in a binlog, and each numbers
     * its rows from 0. So the changes at one place count in the order of their arrival.
     */
    BINLOG,
    /**
     * Postgres names the commit before a change, and a connector that has just started knows none.
     */
    UNPLACED,
    /** The same for a change that was redriven. */
    LATE,
    SNAPSHOT
  }

  /** Null for anything but the text of a position. */
  public static @Nullable SourcePosition parse(String text) {
    if (text.length() < SHORTEST) {
      return null;
    }
    int width = (text.length() - REST) / 2;
    int end = text.length();
    return new SourcePosition(
        text.substring(0, 4),
        text.substring(5, 5 + width),
        text.substring(6 + width, 6 + 2 * width),
        text.substring(end - 9, end - 3),
        switch (text.charAt(end - 2)) {
          case 's' -> Kind.SNAPSHOT;
          case 'b' -> Kind.BINLOG;
          case 'u' -> Kind.UNPLACED;
          case 'l' -> Kind.LATE;
          default -> Kind.COMMITTED;
        },
        text.endsWith("t"));
  }

  public String text() {
    return String.join("-", epoch, commit, change, row)
        + "-"
        + Character.toLowerCase(kind.name().charAt(0))
        + (tombstonesDelete ? 't' : 'd');
  }

  /** Whether a change from here is older than what stands in the table from there. */
  public boolean isBefore(SourcePosition stored) {
    if (!epoch.equals(stored.epoch)) {
      return epoch.compareTo(stored.epoch) < 0;
    }
    if (kind == Kind.UNPLACED && stored.kind == Kind.SNAPSHOT) {
      // The first transaction after a snapshot may have begun before it, and is not in it.
      return false;
    }
    if (kind == Kind.SNAPSHOT
        || stored.kind == Kind.SNAPSHOT
        || kind == Kind.BINLOG
        || stored.kind == Kind.BINLOG) {
      return highest().compareTo(stored.highest()) < 0;
    }
    // A row's lock keeps its own changes in order, so they need no commit to be compared.
    int byCommit =
        kind == Kind.COMMITTED && stored.kind == Kind.COMMITTED
            ? commit.compareTo(stored.commit)
            : 0;
    return byCommit != 0 ? byCommit < 0 : (change + row).compareTo(stored.change + stored.row) < 0;
  }

  public boolean isSamePlaceAs(@Nullable SourcePosition other) {
    return other != null
        && epoch.equals(other.epoch)
        && change.equals(other.change)
        && row.equals(other.row);
  }

  /** A change that no commit places, once it is known to have come after a snapshot. */
  public SourcePosition after(SourcePosition snapshot) {
    return kind == Kind.UNPLACED
            && epoch.equals(snapshot.epoch)
            && highest().compareTo(snapshot.highest()) < 0
        ? new SourcePosition(epoch, snapshot.change, change, row, kind, tombstonesDelete)
        : this;
  }

  /** A position is before no other whose highest is below its own lowest. */
  public String lowest() {
    return epoch + (commit.compareTo(change) < 0 ? commit : change);
  }

  public String highest() {
    return epoch + (commit.compareTo(change) < 0 ? change : commit);
  }
}
