package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.FileBounds;
import dev.lethe.subject.TableScope;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.StructField;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells which columns may be personal, by the names that they have in a table's log and files. */
final class LogColumns {
  private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");
  private static final Pattern KEYWORD =
      Pattern.compile(
          "(?i)and|or|not|is|in|null|true|false|predicate|actionType|update|delete|insert");

  private final TableScope scope;
  private final Map<String, String> byStoredName = new HashMap<>();

  LogColumns(TableScope scope, Snapshot snapshot) {
    this.scope = scope;
    for (StructField column : snapshot.getSchema().fields()) {
      byStoredName.put(ColumnMapping.getPhysicalName(column), column.getName());
    }
  }

  /** A column that the contract does not know, or that the table has dropped, may be personal. */
  boolean isHarmless(String stored) {
    return isHarmlessName(name(stored));
  }

  /** Whether the contract says that it is personal. */
  boolean isPersonal(String stored) {
    return scope.contract().field(name(stored)).filter(scope::isSensitive).isPresent();
  }

  /** Spark quotes no text in a predicate, so any other word than a harmless column's may be one. */
  boolean isHarmlessPredicate(String predicate) {
    return WORD.matcher(predicate)
        .results()
        .map(MatchResult::group)
        .allMatch(word -> KEYWORD.matcher(word).matches() || isHarmlessName(word));
  }

  /** Whether any value of a row passes a test, with its column's name if the table has it. */
  boolean anyValue(JsonNode row, BiPredicate<@Nullable String, String> test) {
    return row.propertyStream()
        .anyMatch(
            cell ->
                values(cell.getValue())
                    .anyMatch(value -> test.test(byStoredName.get(cell.getKey()), value)));
  }

  static Stream<String> values(JsonNode node) {
    return FileBounds.isValue(node)
        ? Stream.of(node.asText())
        : node.valueStream().flatMap(LogColumns::values);
  }

  private String name(String stored) {
    return byStoredName.getOrDefault(stored, stored);
  }

  private boolean isHarmlessName(String name) {
    return name.startsWith("_lethe_")
        || scope.contract().field(name).filter(field -> !scope.isSensitive(field)).isPresent();
  }
}
