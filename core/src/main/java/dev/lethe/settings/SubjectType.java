package dev.lethe.settings;

import dev.lethe.fault.Location;
import java.util.List;
import java.util.stream.Stream;

/**
 * A kind of person, and the columns by which tables know one.
 *
 * @param owns columns, as {@code table.column}, that are this subject's in a shared row
 * @param unlink whether an erasure also replaces the id itself
 */
public record SubjectType(
    String name, List<ColumnName> id, List<Link> links, List<ColumnName> owns, boolean unlink) {

  /** A column as the settings name it: a path, or {@code table.path}. */
  public record ColumnName(String text, Location location) {
    public boolean names(String table, String path) {
      return Stream.of(path, path.replace("`", ""))
          .anyMatch(
              spelt -> text.equalsIgnoreCase(spelt) || text.equalsIgnoreCase(table + "." + spelt));
    }
  }

  /** Another value that identifies the same person, and the column to learn it from. */
  public record Link(String name, ColumnName from, List<ColumnName> columns, Match match) {}

  /** How two values of a link are compared. */
  public enum Match {
    EXACT,
    EMAIL,
    PHONE
  }
}
