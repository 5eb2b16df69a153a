package dev.lethe.profile;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.lethe.contract.Field;
import dev.lethe.record.Values;
import dev.lethe.scan.ColumnNames;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One plain value of a record. It never prints.
 *
 * @param column its path in the table or the file
 * @param inJson its further path, where that column holds JSON as text
 * @param name the last name on that way; none for the key of a map, which is a value of its own
 */
public record Cell(String column, String inJson, String name, Object value) {
  /** Words that say that a value is of somebody in a role, who need not be the record's person. */
  private static final Pattern ROLE =
      Pattern.compile(
          "recipient|receiver|sender|ship|shipping|delivery|bill|billing|gift|to|from|cc|bcc|by|emergency|kin|guardian"
              + "|parent|spouse|partner|child|friend|referr\\w*|agent|driver|courier|manager|staff|employee|rep|owner"
              + "|assignee|approver|reviewer|supplier|vendor|store|company|merchant|warehouse|hotel|doctor|guests?"
              + "|passengers?|beneficiary|payee|contacts");

  private static final LoadingCache<String, List<String>> ROLES =
      CacheBuilder.newBuilder()
          .maximumSize(10_000)
          .expireAfterWrite(Duration.ofMinutes(1))
          .build(CacheLoader.from(Cell::rolesIn));

  public String text() {
    return Values.text(value);
  }

  /** The role whose value this is by its name, such as "ship"; nothing for the person's own. */
  public String role(String subjectType) {
    return ROLES.getUnchecked(column + "." + inJson).stream()
        .filter(word -> !word.equalsIgnoreCase(subjectType))
        .findFirst()
        .orElse("");
  }

  private static List<String> rolesIn(String path) {
    return Stream.of(ColumnNames.words(path.replaceAll("[\\[\\]{}`]", "")).split("_"))
        .filter(word -> ROLE.matcher(word).matches())
        .map(word -> word.replaceFirst("p?ing$|s$", ""))
        .toList();
  }

  /** Whether this is a field's value, or a part of it. */
  public boolean isIn(Field field) {
    String path = field.path();
    return column.regionMatches(true, 0, path, 0, path.length())
        && (column.length() == path.length() || ".[{".indexOf(column.charAt(path.length())) >= 0);
  }

  @Override
  public String toString() {
    return "Cell[hidden]";
  }
}
