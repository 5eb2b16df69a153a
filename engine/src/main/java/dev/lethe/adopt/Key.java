package dev.lethe.adopt;

import static java.util.stream.Collectors.joining;

import dev.lethe.scan.ColumnNames;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import dev.lethe.subject.KeyParts;
import dev.lethe.text.Words;
import java.util.Collection;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * The columns by which rows could be found as the people's.
 *
 * @param kind what they hold. A street or a birth date stands after the columns of a name
 */
record Key(Fact.Kind kind, List<String> columns) {
  boolean isId() {
    return kind == Fact.Kind.ID;
  }

  /** How a link of this kind compares its values. */
  SubjectType.Match match() {
    return switch (kind) {
      case EMAIL -> SubjectType.Match.EMAIL;
      case PHONE -> SubjectType.Match.PHONE;
      case NAME, STREET, BIRTH_DATE -> SubjectType.Match.WORDS;
      case ID, DOCUMENT -> SubjectType.Match.EXACT;
    };
  }

  /** As the settings name some columns of a table together. */
  static String spell(String table, List<String> columns) {
    return columns.stream().map(column -> table + "." + column).collect(joining(KeyParts.BETWEEN));
  }

  /** Such as "email" or "name_and_street". */
  String linkName() {
    return (match() == SubjectType.Match.WORDS ? "name_and_" : "") + Words.of(kind);
  }

  String describe() {
    return String.join(KeyParts.BETWEEN, columns) + " (" + linkName() + (isId() ? ")" : " link)");
  }

  /** Whether rows have a plainer column of its kind, as email is beside seller_email. */
  boolean isOfASecondPerson(Collection<String> paths, SubjectType type) {
    String kind = StringUtils.substringAfterLast("_" + words(), '_');
    return !saysOwn(words(), type.name())
        && paths.stream()
            .anyMatch(path -> saysOwn(path, type.name()) && ColumnNames.words(path).endsWith(kind));
  }

  /**
   * Those of a record's paths whose names say that they are of the person whom this key finds. The
   * key's first word is theirs too, as in subscriber_email.
   */
  List<String> ownAmong(Collection<String> paths, SubjectType type) {
    String first = StringUtils.substringBefore(words(), '_');
    return paths.stream()
        .filter(path -> saysOwn(path, first) || saysOwn(path, type.name()))
        .toList();
  }

  private String words() {
    return ColumnNames.words(columns.get(columns.size() - 1));
  }

  private static boolean saysOwn(String path, String person) {
    return ColumnNames.saysOwn(path, person) || ColumnNames.saysOwnName(path, person);
  }
}
