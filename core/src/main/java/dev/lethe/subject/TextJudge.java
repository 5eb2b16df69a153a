package dev.lethe.subject;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.contract.Field;
import dev.lethe.settings.SubjectType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The part of a verdict that comes from a row's text: its mentions, and a record held as JSON. */
final class TextJudge {
  private final List<Field> columns;
  private final List<Identifiers> identifiers = new ArrayList<>();
  private final @Nullable JsonPayloads payloads;

  TextJudge(TableScope table, List<Field> columns, IdentifierForms terms) {
    boolean hasPayload =
        table.payload().isPresent() && columns.contains(table.textColumns().get(0));
    this.columns = columns;
    this.payloads = hasPayload ? new JsonPayloads(table.payload().orElseThrow(), terms) : null;
    for (Field column : columns) {
      List<SubjectType> types =
          table.subjectTypes().stream()
              .filter(type -> table.mentions(type).contains(column))
              .toList();
      identifiers.add(new Identifiers(types, terms));
    }
  }

  List<Field> columns() {
    return columns;
  }

  @Nullable Verdict judge(
      @Nullable Verdict byKeys,
      List<@Nullable Object> cells,
      @Nullable Instant rowTime,
      SubjectMatcher wanted) {
    if (columns.isEmpty()) {
      return byKeys;
    }
    Verdict start =
        requireNonNullElse(byKeys, new Verdict(Set.of(), Set.of(), Map.of(), false, Set.of()));
    Set<SubjectRef> subjects = new HashSet<>(start.subjects());
    Set<SubjectRef> stillFound = new HashSet<>(start.stillFound());
    Map<Field, String> newText = new HashMap<>();
    boolean delete = start.delete();
    for (int i = 0; i < columns.size(); i++) {
      if (cells.get(i) instanceof String old) {
        String text = old;
        if (i == 0 && payloads != null) {
          JsonPayloads.Erased erased = payloads.erase(old, rowTime, wanted);
          subjects.addAll(erased.subjects());
          stillFound.addAll(erased.stillFound());
          delete |= erased.text() == null;
          text = requireNonNullElse(erased.text(), old);
        }
        text = identifiers.get(i).cut(text, rowTime, wanted, subjects::add);
        Field column = columns.get(i);
        if (!text.equals(old)
            && start.erase().stream().noneMatch(field -> field.contains(column))) {
          newText.put(column, text);
        }
      }
    }
    return subjects.isEmpty()
        ? null
        : new Verdict(subjects, start.erase(), start.unlink(), delete, stillFound, newText);
  }

  /** A mention does not make a row somebody's, and a payload does. */
  boolean isAbout(List<@Nullable Object> cells, SubjectMatcher people) {
    return payloads != null && cells.get(0) instanceof String text && payloads.names(text, people);
  }

  boolean mayName(byte[] text, int start, int length, SubjectMatcher wanted) {
    return payloads != null
        || identifiers.stream()
            .anyMatch(
                ofColumn -> !ofColumn.find(text, start, length, Instant.MIN, wanted).isEmpty());
  }
}
