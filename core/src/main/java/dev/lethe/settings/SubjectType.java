package dev.lethe.settings;

import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A kind of person, and the columns by which tables know one.
 *
 * @param owns columns, as {@code table.column}, that are this subject's in a shared row
 * @param unlink whether an erasure also replaces the id itself
 * @param mentions columns of free text, from which the person's identifiers are cut on any row
 * @param personKeys whether its encrypted columns get one key for each person
 * @param sameIds tables whose ids are this type's, whatever names their rows have
 */
public record SubjectType(
    String name,
    List<ColumnName> id,
    List<Link> links,
    List<ColumnName> owns,
    boolean unlink,
    List<ColumnName> mentions,
    boolean personKeys,
    List<ColumnName> sameIds) {

  public Optional<Link> link(String linkName) {
    return links.stream().filter(link -> link.name().equals(linkName)).findFirst();
  }

  /** A column as the settings name it: a path, or {@code table.path}. */
  public record ColumnName(String text, Location location) {
    public Mistake mistake(String problem) {
      return location.mistake(problem);
    }

    public boolean names(String table, String path) {
      return Stream.of(path, path.replace("`", ""))
          .anyMatch(
              spelt -> text.equalsIgnoreCase(spelt) || text.equalsIgnoreCase(table + "." + spelt));
    }
  }

  /**
   * Another value that identifies the same person, and the column to learn it from.
   *
   * @param keep whether it only leads to rows, as a ticket's number does, and is not itself erased
   */
  public record Link(
      String name, ColumnName from, List<ColumnName> columns, Match match, boolean keep) {}

  /** How two values of a link are compared. */
  public enum Match {
    EXACT,
    EMAIL,
    PHONE
  }
}
