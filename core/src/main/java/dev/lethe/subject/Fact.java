package dev.lethe.subject;

import java.util.List;

/**
 * One value of a person's profile. It never prints.
 *
 * @param type the person's subject type
 * @param value a name has the given name first, and a date is in ISO 8601
 * @param columns where it was read, as {@code table.column}. A name may come from several
 * @param isSure false if it may be somebody else's. That is worth a search, but no row is erased by
 *     it
 */
public record Fact(
    String type,
    SubjectRef subject,
    Kind kind,
    String value,
    List<String> columns,
    boolean isSure) {
  /** What a value is. The names are published, in lower case. */
  public enum Kind {
    ID,
    EMAIL,
    PHONE,
    DOCUMENT,
    NAME,
    STREET,
    BIRTH_DATE;

    public boolean isContact() {
      return this == EMAIL || this == PHONE;
    }
  }

  public static Fact id(String type, SubjectRef subject, String id) {
    return new Fact(type, subject, Kind.ID, id, List.of(), true);
  }

  /** Whether a search can know them by it. A street or a date counts only beside a full name. */
  public boolean isTelling() {
    return kind.isContact()
        || kind == Kind.DOCUMENT
        || (kind == Kind.NAME && Phrases.of(value).size() > 1);
  }

  @Override
  public String toString() {
    return "Fact[" + kind + "]";
  }
}
