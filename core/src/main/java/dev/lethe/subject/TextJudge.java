package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.lethe.contract.Field;
import dev.lethe.settings.SubjectType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The part of a verdict that comes from a row's text: its mentions, and a record held as JSON. */
final class TextJudge {
  private final List<Field> columns;
  private final List<Identifiers> identifiers = new ArrayList<>();

  /** For each column, the names of the subject types that it is a mention of. */
  private final List<Set<String>> types = new ArrayList<>();

  private final @Nullable JsonPayloads payloads;

  TextJudge(TableScope table, List<Field> columns, IdentifierForms terms) {
    boolean hasPayload =
        table.payload().isPresent() && columns.contains(table.textColumns().get(0));
    this.columns = columns;
    this.payloads = hasPayload ? new JsonPayloads(table.payload().orElseThrow(), terms) : null;
    for (Field column : columns) {
      List<SubjectType> mentioned =
          table.subjectTypes().stream()
              .filter(type -> table.mentions(type).contains(column))
              .toList();
      identifiers.add(new Identifiers(mentioned, terms));
      types.add(mentioned.stream().map(SubjectType::name).collect(toSet()));
    }
  }

  List<Field> columns() {
    return columns;
  }

  /**
   * {@code owners} are those by whose id or link the row goes, even if it has no personal field.
   */
  @Nullable Verdict judge(
      @Nullable Verdict byKeys,
      Supplier<Set<SubjectRef>> owners,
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
    boolean delete = start.delete();
    List<String> texts = new ArrayList<>();
    cells
        .subList(0, columns.size())
        .forEach(cell -> texts.add(cell instanceof String text ? text : ""));
    if (payloads != null && cells.get(0) instanceof String payload) {
      JsonPayloads.Erased erased = payloads.erase(payload, rowTime, wanted);
      subjects.addAll(erased.subjects());
      stillFound.addAll(erased.stillFound());
      delete |= erased.text() == null;
      texts.set(0, requireNonNullElse(erased.text(), payload));
    }
    if (!wanted.profiles().isEmpty()) {
      cutProfiles(texts, rowTime, wanted, Sets.union(Set.copyOf(subjects), owners.get()), subjects);
    }
    Map<Field, String> newText = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Field column = columns.get(i);
      String text = identifiers.get(i).cut(texts.get(i), rowTime, wanted, subjects::add);
      if (cells.get(i) instanceof String old
          && !text.equals(old)
          && start.erase().stream().noneMatch(field -> field.contains(column))) {
        newText.put(column, text);
      }
    }
    return subjects.isEmpty()
        ? null
        : new Verdict(subjects, start.erase(), start.unlink(), delete, stillFound, newText);
  }

  /**
   * Cuts names, streets and the like for the people whom the row is about, and adds those whom its
   * texts tell from any namesake. Half a name goes only in the person's own row, or as a whole
   * cell.
   */
  private void cutProfiles(
      List<String> texts,
      @Nullable Instant rowTime,
      SubjectMatcher wanted,
      Set<SubjectRef> own,
      Set<SubjectRef> subjects) {
    List<List<Trace>> traces = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      byte[] text = texts.get(i).getBytes(UTF_8);
      Set<String> ofTypes = types.get(i);
      traces.add(identifiers.get(i).traces(text, rowTime, wanted, hit -> true));
      List<Trace> identifying = List.copyOf(traces.get(i));
      // An address has the name in it too, and takes no word beside it along.
      wanted.profiles().only(fact -> ofTypes.contains(fact.type())).find(text).stream()
          .filter(trace -> identifying.stream().noneMatch(trace::overlaps))
          .forEach(traces.get(i)::add);
    }
    traces.stream()
        .flatMap(List::stream)
        .collect(groupingBy(Trace::subject))
        .forEach(
            (subject, found) ->
                subjects.addAll(Trace.identify(found) ? Set.of(subject) : Set.of()));
    for (int i = 0; i < columns.size(); i++) {
      byte[] text = texts.get(i).getBytes(UTF_8);
      traces
          .get(i)
          .removeIf(
              trace ->
                  !Sets.union(own, subjects).contains(trace.subject()) || stays(trace, text, own));
      traces.get(i).forEach(trace -> subjects.add(trace.subject()));
      texts.set(i, Identifiers.cut(text, traces.get(i)));
    }
  }

  // A short id stays, as it does in its own column, and so does a word such as "will" or "may".
  private static boolean stays(Trace trace, byte[] text, Set<SubjectRef> own) {
    if (trace.isPartOfAName() && !trace.fills()) {
      String word = new String(text, trace.from(), trace.to() - trace.from(), UTF_8);
      return !own.contains(trace.subject()) || !Character.isUpperCase(word.charAt(0));
    }
    return trace.kind() == Fact.Kind.ID && trace.weight() != Trace.Weight.ALONE;
  }

  /** A mention does not make a row somebody's, and a payload does. */
  boolean isAbout(List<@Nullable Object> cells, SubjectMatcher people) {
    return payloads != null && cells.get(0) instanceof String text && payloads.names(text, people);
  }

  boolean mayName(byte[] text, int start, int length, SubjectMatcher wanted) {
    return payloads != null
        || wanted.profiles().mayOccurIn(text, start, length)
        || identifiers.stream()
            .anyMatch(
                ofColumn -> !ofColumn.find(text, start, length, Instant.MIN, wanted).isEmpty());
  }
}
