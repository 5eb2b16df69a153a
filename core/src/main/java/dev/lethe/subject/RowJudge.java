package dev.lethe.subject;

import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.settings.SubjectType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides, from a row's key columns alone, whether it is a wanted person's and what to do to it.
 * The eraser, the recheck and the stream all ask this one class.
 */
public final class RowJudge {
  private record Reach(
      SubjectType type,
      List<Integer> ids,
      List<Integer> links,
      List<Field> erasable,
      boolean hasUnreadableId,
      Set<String> samePerson) {}

  private final TableScope table;
  private final IdentifierForms terms;
  private final List<KeyColumn> columns;
  private final List<Reach> everyType;
  private final List<Reach> reaches;

  private final TextJudge texts;
  private final boolean isCopy;

  /** Judges by the given key columns of the table: those that can be read. */
  public RowJudge(TableScope table, List<KeyColumn> columns, IdentifierForms terms) {
    this(table, columns, List.of(), terms);
  }

  /** The same, and by some of its {@link TableScope#textColumns}, whose cells follow the keys. */
  public RowJudge(
      TableScope table, List<KeyColumn> columns, List<Field> textColumns, IdentifierForms terms) {
    this.isCopy = table.copyOf().isPresent();
    this.texts = new TextJudge(table, textColumns, terms);
    this.table = table;
    this.terms = terms;
    this.columns = columns;
    List<SubjectType> types = table.keyColumns().stream().map(KeyColumn::type).distinct().toList();
    this.everyType =
        types.stream()
            .map(
                type ->
                    new Reach(
                        type,
                        positions(type, true),
                        positions(type, false),
                        table.erasableBy(type),
                        table.keyColumns(type).stream()
                            .anyMatch(key -> key.isId() && !columns.contains(key)),
                        types.stream()
                            .filter(other -> table.isSamePerson(type, other))
                            .map(SubjectType::name)
                            .collect(toSet())))
            .toList();
    this.reaches = everyType.stream().filter(reach -> table.hasRowsOf(reach.type())).toList();
  }

  private List<Integer> positions(SubjectType type, boolean ids) {
    return IntStream.range(0, columns.size())
        .filter(
            i -> columns.get(i).isId() == ids && columns.get(i).type().name().equals(type.name()))
        .boxed()
        .toList();
  }

  public List<KeyColumn> columns() {
    return columns;
  }

  /** Null for a row that is nobody's business. {@code cells} follow {@link #columns}. */
  public @Nullable Verdict judge(
      List<@Nullable Object> cells, @Nullable Instant rowTime, SubjectMatcher wanted) {
    Map<Integer, List<SubjectRef>> matches = matches(reaches, cells, rowTime, wanted);
    Verdict byKeys = matches.isEmpty() ? null : verdict(cells, matches, wanted);
    return texts.judge(byKeys, cells.subList(columns.size(), cells.size()), rowTime, wanted);
  }

  /** The paths of the cells that {@link #judge} takes, in their order. */
  public List<FieldPath> paths() {
    return Stream.concat(columns.stream().map(KeyColumn::field), textColumns().stream())
        .map(Field::steps)
        .toList();
  }

  public List<Field> textColumns() {
    return texts.columns();
  }

  /** False only if this value of a text column, in UTF-8, says nothing of these people. */
  public boolean textMayName(byte[] text, int start, int length, SubjectMatcher wanted) {
    return texts.mayName(text, start, length, wanted);
  }

  /** Whether the row is about one of these people, of whichever type. A hold asks this. */
  public boolean names(List<@Nullable Object> cells, SubjectMatcher people) {
    return !matches(everyType, cells, null, people).isEmpty()
        || texts.isAbout(cells.subList(columns.size(), cells.size()), people);
  }

  private Map<Integer, List<SubjectRef>> matches(
      List<Reach> types,
      List<@Nullable Object> cells,
      @Nullable Instant rowTime,
      SubjectMatcher wanted) {
    Map<Integer, List<SubjectRef>> matches = new HashMap<>(0);
    for (Reach reach : types) {
      // A row with an id belongs to that id, whoever else has used its address or number.
      if (!match(reach.ids(), cells, rowTime, wanted, matches) && !hidesId(reach, cells)) {
        match(reach.links(), cells, rowTime, wanted, matches);
      }
    }
    return matches;
  }

  private boolean hidesId(Reach reach, List<@Nullable Object> cells) {
    return reach.hasUnreadableId()
        || reach.ids().stream().anyMatch(i -> terms.isLocked(columns.get(i).field(), cells.get(i)));
  }

  /** Notes the columns that match, and answers whether any of them identifies somebody. */
  private boolean match(
      List<Integer> positions,
      List<@Nullable Object> cells,
      @Nullable Instant rowTime,
      SubjectMatcher wanted,
      Map<Integer, List<SubjectRef>> matches) {
    boolean identifies = false;
    for (int position : positions) {
      KeyColumn column = columns.get(position);
      for (Term term :
          isCopy
              ? terms.inCopy(column, cells.get(position))
              : terms.inCell(column, cells.get(position), wanted)) {
        identifies = true;
        List<SubjectRef> owners = wanted.owners(term, rowTime);
        if (!owners.isEmpty()) {
          matches.computeIfAbsent(position, key -> new ArrayList<>()).addAll(owners);
        }
      }
    }
    return identifies;
  }

  private Verdict verdict(
      List<@Nullable Object> cells, Map<Integer, List<SubjectRef>> matches, SubjectMatcher wanted) {
    Set<SubjectRef> subjects = matches.values().stream().flatMap(List::stream).collect(toSet());
    List<Reach> matched =
        reaches.stream()
            .filter(
                reach ->
                    Stream.concat(reach.ids().stream(), reach.links().stream())
                        .anyMatch(matches::containsKey))
            .toList();
    Set<Field> erase =
        matched.stream()
            .flatMap(reach -> reach.erasable().stream())
            .collect(Collectors.toCollection(HashSet::new));
    Set<Field> matchedFields =
        matches.keySet().stream().map(i -> columns.get(i).field()).collect(toSet());
    Map<Field, SubjectRef> unlink = new HashMap<>();
    boolean shared = false;
    for (int i = 0; i < columns.size(); i++) {
      KeyColumn column = columns.get(i);
      List<SubjectRef> owners = matches.get(i);
      boolean ofMatchedType =
          matched.stream().anyMatch(reach -> reach.type().name().equals(column.type().name()));
      if (owners != null && column.isId() && column.type().unlink()) {
        unlink.put(column.field(), owners.get(0));
      } else if (!matchedFields.contains(column.field())
          && (ofMatchedType
              || matched.stream()
                  .noneMatch(reach -> reach.samePerson().contains(column.type().name())))
          && (column.isId() || !ofMatchedType || isTwinOfMatch(column, matches))
          && !terms.inCell(column, cells.get(i)).isEmpty()
          && (column.isId() || ofMatchedType || !isAlsoLinkOf(matched, column.field()))) {
        shared = true;
        erase.remove(column.field());
      }
    }
    erase.removeAll(unlink.keySet());
    // A key column that cannot be read may name someone else.
    boolean blind =
        table.keyColumns().stream().anyMatch(key -> key.isId() && !columns.contains(key));
    boolean delete =
        table.contract().erasure() == ErasureStrategy.DELETE
            && table.hasPersonalFields()
            && !shared
            && !blind;
    Set<SubjectRef> stillFound = new HashSet<>();
    // Once its id is erased, a row is matched by its links.
    Map<Integer, List<SubjectRef>> later = new HashMap<>(matches);
    for (Reach reach : matched) {
      List<Integer> staying =
          reach.links().stream()
              .filter(
                  i ->
                      !matches.containsKey(i) && !reach.erasable().contains(columns.get(i).field()))
              .toList();
      match(staying, cells, null, wanted, later);
    }
    later.forEach(
        (position, owners) -> {
          Field field = columns.get(position).field();
          if (!delete && !erase.contains(field) && !unlink.containsKey(field)) {
            owners.stream().filter(subjects::contains).forEach(stillFound::add);
          }
        });
    return new Verdict(subjects, erase, unlink, delete, stillFound);
  }

  // With a sender's and a recipient's address in one row, the one that did not match is someone
  // else's.
  private boolean isTwinOfMatch(KeyColumn column, Map<Integer, List<SubjectRef>> matches) {
    return matches.keySet().stream()
        .map(columns::get)
        .anyMatch(
            other -> other.type().equals(column.type()) && other.kind().equals(column.kind()));
  }

  private boolean isAlsoLinkOf(List<Reach> matched, Field field) {
    return matched.stream()
        .flatMap(reach -> reach.links().stream())
        .anyMatch(i -> columns.get(i).field().equals(field));
  }
}
