package dev.lethe.adopt;

import static java.util.stream.Collectors.joining;

import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import dev.lethe.subject.KeyParts;
import dev.lethe.text.Words;
import java.util.List;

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
}
