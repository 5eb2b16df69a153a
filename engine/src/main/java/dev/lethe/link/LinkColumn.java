package dev.lethe.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.profile.Cell;
import dev.lethe.profile.Records;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.Term;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column that holds values of a link, and the search of its rows for some of them. */
final class LinkColumn {

  private final IdentifierForms terms;
  private final SubjectType.Link link;
  private final KeyColumn key;
  private final FieldPath path;
  private final Function<Map<String, @Nullable Object>, @Nullable Object> whole;

  LinkColumn(IdentifierForms terms, SubjectType.Link link, KeyColumn key) {
    this.terms = terms;
    this.link = link;
    this.key = key;
    this.path = key.field().steps().folded();
    this.whole = key.reader();
  }

  KeyColumn key() {
    return key;
  }

  boolean isIn(Snapshot snapshot) {
    return key.parts().stream().map(Field::steps).allMatch(snapshot.schema()::has);
  }

  /** As they are stored. A list has several. */
  Stream<Object> values(Map<String, @Nullable Object> row) {
    if (key.isJoined()) {
      return Stream.ofNullable(whole.apply(row));
    }
    return path.valuesIn(row)
        .flatMap(
            value ->
                value instanceof List<?> list
                    ? list.stream().filter(Objects::nonNull)
                    : Stream.of(value));
  }

  <T> Search<T> search(Collection<T> wanted, Function<T, String> text) {
    Map<Term, List<T>> byTerm = new HashMap<>();
    for (T one : wanted) {
      terms
          .ofLink(key.type(), link, text.apply(one))
          .forEach(term -> byTerm.computeIfAbsent(term, same -> new ArrayList<>()).add(one));
    }
    return new Search<>(byTerm);
  }

  /** Looks for some values, also within a cell of JSON, where a profile may have found them. */
  final class Search<T> {
    private final Map<Term, List<T>> wanted;
    private final SubjectMatcher hints;

    private Search(Map<Term, List<T>> wanted) {
      this.wanted = wanted;
      this.hints = SubjectMatcher.of(Maps.transformValues(wanted, any -> List.of()));
    }

    List<T> in(Map<String, @Nullable Object> row) {
      return values(row).flatMap(this::in).toList();
    }

    private Stream<T> in(Object stored) {
      Stream<Object> values =
          link.isContact()
                  && stored instanceof String text
                  && (text.startsWith("{") || text.startsWith("["))
              ? Records.in(text, null).stream().flatMap(List::stream).map(Cell::value)
              : Stream.of(stored);
      return values
          .flatMap(value -> terms.inCell(key, value).stream())
          .flatMap(term -> wanted.getOrDefault(term, List.of()).stream());
    }

    KeyFilter filter(Snapshot snapshot) {
      return new ProbedFilter(
          key.topColumns(),
          row -> !in(row).isEmpty(),
          key.isJoined()
              ? Optional.empty()
              : ProbedFilter.probe(snapshot, path, this::mayBeIn).map(List::of));
    }

    private boolean mayBeIn(byte[] text, int start, int length) {
      boolean isComparedAsItIs =
          link.match() != SubjectType.Match.PHONE
              && length > 0
              && text[start] != '['
              && text[start] != '{'
              && key.field().masking().isEmpty()
              && !terms.keyless().linksLearntHashed().contains(link.sources());
      if (isComparedAsItIs && terms.isNobodysId(text, start, length, hints)) {
        return false;
      }
      return in(new String(text, start, length, UTF_8)).findAny().isPresent();
    }
  }
}
