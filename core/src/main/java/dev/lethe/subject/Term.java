package dev.lethe.subject;

/**
 * One form in which a table may hold a person's id or link. It never prints.
 *
 * @param kind a link's name, or nothing for the id
 */
public record Term(String type, String kind, String text) {
  @Override
  public String toString() {
    return "Term[hidden]";
  }
}
