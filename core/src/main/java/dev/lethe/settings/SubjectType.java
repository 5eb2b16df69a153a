package dev.lethe.settings;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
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

  /** How many columns make up an id. */
  public int idParts() {
    return id.stream().mapToInt(name -> name.parts().size()).max().orElse(1);
  }

  /**
   * A column as the settings name it: a path, or {@code table.path}. A key joins several by " + ".
   */
  public record ColumnName(String text, Location location) {
    private static final Pattern PLUS_OUTSIDE_BACKTICKS =
        Pattern.compile("(?:^| )\\+(?: |$)(?=[^`]*+(?:`[^`]*+`[^`]*+)*+$)");

    public List<ColumnName> parts() {
      return text.indexOf('+') < 0
          ? List.of(this)
          : Splitter.on(PLUS_OUTSIDE_BACKTICKS)
              .trimResults()
              .splitToStream(text)
              .map(part -> new ColumnName(part, location))
              .toList();
    }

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
   * Another value that identifies the same person, and the columns to learn it from.
   *
   * @param keep whether it only leads to rows, as a ticket's number does, and is not itself erased
   */
  public record Link(
      String name, List<ColumnName> from, List<ColumnName> columns, Match match, boolean keep) {
    /** Its {@code from}, as one text. */
    public String sources() {
      return from.size() == 1
          ? from.get(0).text()
          : from.stream().map(ColumnName::text).collect(joining(", "));
    }

    public boolean isContact() {
      return match == Match.EMAIL || match == Match.PHONE;
    }

    /** Whether its values are put together, from several cells or from words. None is hashed. */
    public boolean isJoined() {
      return match == Match.WORDS || (match == Match.EXACT && from.get(0).parts().size() > 1);
    }
  }

  /** How two values of a link are compared. */
  public enum Match {
    EXACT,
    EMAIL,
    PHONE,
    /** By the words of all its cells, in their order. */
    WORDS
  }
}
