package dev.lethe.purge;

import dev.lethe.search.ErasedWords;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Recognises people's ids and links in the predicate of a DELETE or an UPDATE. */
final class KeyedPredicates {
  private final Map<Pattern, ErasedWords> byColumn = new HashMap<>();

  KeyedPredicates(Deployment deployment, List<KeyColumn> keys, SubjectMatcher people) {
    for (KeyColumn key : keys) {
      byColumn.put(
          Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(key.field().name()) + "(?!\\w)"),
          new ErasedWords(deployment, people, List.of(key)));
    }
  }

  // Only beside the column's name, or 'year = 2025' would be the customer 2025 every night.
  boolean namesSomeone(String predicate) {
    return byColumn.entrySet().stream()
        .anyMatch(
            column ->
                column.getKey().matcher(predicate).find() && column.getValue().occurIn(predicate));
  }
}
