package dev.lethe.text;

import dev.lethe.fault.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's three-part name in a catalog. */
public record CatalogName(String catalog, String schema, String table) {
  private static final Pattern PART =
      Pattern.compile("\\s*+(?:`((?:[^`]++|``)++)`|([^.`\\s]++))\\s*+");

  public static CatalogName parse(String text, Location at) {
    List<String> parts = parts(text, at);
    if (parts.size() != 3) {
      throw at.mistake(
          "a table in the catalog is named table:CATALOG.SCHEMA.TABLE. Give all three parts.");
    }
    return new CatalogName(parts.get(0), parts.get(1), parts.get(2));
  }

  /** The names between the dots, without their backticks. */
  public static List<String> parts(String text, Location at) {
    if (text.matches("(?s).*\\{\\w+}.*")) {
      throw at.mistake("the name has a placeholder with no value. Define it in _system.yaml.");
    }
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(text);
    int next = -1;
    while (part.region(next + 1, text.length()).lookingAt()) {
      parts.add(part.group(1) == null ? part.group(2) : part.group(1).replace("``", "`"));
      next = part.end();
      if (next == text.length()
          && parts.stream().allMatch(name -> name.matches("[^./\\p{Cntrl}]{1,255}"))) {
        return parts;
      }
      if (!text.startsWith(".", next)) {
        break;
      }
    }
    throw at.mistake(
        "this must be names with dots between them, each in backticks if need be. A name takes up"
            + " to 255 characters, and no dot or slash.");
  }

  @Override
  public String toString() {
    return catalog + "." + schema + "." + table;
  }
}
