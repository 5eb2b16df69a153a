package dev.lethe.purge;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.search.ErasedWords;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.LogRepair;
import dev.lethe.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Finds the commits after an erasure in which another program's DELETE or UPDATE names the person.
 */
final class LaterPredicates {
  private final Table table;
  private final LogRepair log;
  private final Map<Pattern, ErasedWords> byColumn = new HashMap<>();

  LaterPredicates(
      Deployment deployment, TableScope scope, Table table, LogRepair log, SubjectMatcher people) {
    this.table = table;
    this.log = log;
    // An id that an erasure leaves in the rows may stay in the log too.
    scope.keyColumns().stream()
        .filter(
            key ->
                (key.isId() && key.type().unlink())
                    || scope.contract().erasure() == ErasureStrategy.DELETE
                    || scope.erasableBy(key.type()).stream()
                        .anyMatch(field -> field.contains(key.field())))
        .forEach(
            key ->
                byColumn.put(
                    Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(key.field().name()) + "(?!\\w)"),
                    new ErasedWords(deployment, people, List.of(key))));
  }

  OptionalLong lastAfter(long erased) {
    long newest = byColumn.isEmpty() ? erased : table.require().version();
    return LongStream.iterate(newest, version -> version > erased, version -> version - 1)
        .filter(version -> log.predicates(version).anyMatch(this::namesSomeone))
        .findFirst();
  }

  // Only beside the column's name, or 'year = 2025' would be the customer 2025 every night.
  private boolean namesSomeone(String predicate) {
    return byColumn.entrySet().stream()
        .anyMatch(
            column ->
                column.getKey().matcher(predicate).find() && column.getValue().occurIn(predicate));
  }
}
