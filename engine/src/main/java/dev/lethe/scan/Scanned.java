package dev.lethe.scan;

import static java.util.Objects.requireNonNull;

import dev.lethe.contract.FieldPath;
import dev.lethe.settings.Place;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table or topic after a scan.
 *
 * @param folder null for a topic
 * @param unique the top-level columns that had another value in each row of the sample
 * @param problem why it could not be read, if that is so
 */
public record Scanned(
    String name,
    @Nullable Place folder,
    @Nullable TableScope scope,
    List<Column> columns,
    Map<Column, Guess> personal,
    List<Column> unique,
    @Nullable String problem) {
  /** Whether the contract marks a column as personal, masks it, or has people found by it. */
  public boolean isDeclared(Column column) {
    if (scope == null) {
      return false;
    }
    String path = column.path().toLowerCase(Locale.ROOT);
    return Stream.of(
            scope
                .contract()
                .allFields()
                .filter(field -> field.personal() || field.masking().isPresent()),
            scope.textColumns().stream(),
            scope.keyColumns().stream().map(KeyColumn::field))
        .flatMap(fields -> fields)
        .map(field -> field.path().toLowerCase(Locale.ROOT))
        .anyMatch(
            declared ->
                path.matches(Pattern.quote(declared) + "([.\\[{].*)?")
                    || declared.startsWith(path + FieldPath.VALUE));
  }

  public List<Column> ofKind(Kind kind) {
    return columns.stream()
        .filter(
            column ->
                personal.containsKey(column) && requireNonNull(personal.get(column)).kind() == kind)
        .toList();
  }

  @Override
  public String toString() {
    return "Scanned[" + name + "]";
  }

  /** Whether the scan is as sure that a column is personal as a proof needs to be. */
  public boolean isSure(Column column) {
    Guess guess = personal.get(column);
    return guess != null && guess.confidence() >= ValueKinds.SURE;
  }
}
