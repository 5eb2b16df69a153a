package dev.lethe.subject;

import static java.util.Collections.disjoint;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.masking.RecordShaper;
import dev.lethe.settings.SubjectType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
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
      Set<String> samePerson) {
    boolean hasAnyOf(Set<Integer> positions) {
      return !disjoint(positions, ids) || !disjoint(positions, links);
    }
  }

  /** The key columns of a row that name the wanted person, and those that name someone else. */
  public record Parties(List<KeyColumn> theirs, List<KeyColumn> others) {}

  private final TableScope table;
  private final IdentifierForms terms;
  private final List<KeyColumn> columns;

  /** For each column, where the parts of its key are; -1 for one that cannot be read. */
  private final int[][] parts;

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
    this.parts =
        columns.stream()
            .map(
                key ->
                    KeyColumn.of(key.type(), key.link(), key.parts()).stream()
                        .mapToInt(columns::indexOf)
                        .toArray())
            .toArray(int[][]::new);
    List<SubjectType> types = table.keyColumns().stream().map(KeyColumn::type).distinct().toList();
    this.everyType = types.stream().map(type -> reach(type, types)).toList();
    this.reaches = everyType.stream().filter(reach -> table.hasRowsOf(reach.type())).toList();
  }

  private Reach reach(SubjectType type, List<SubjectType> all) {
    Stream<SubjectType> same = all.stream().filter(other -> table.isSamePerson(type, other));
    return new Reach(
        type,
        positions(type, true),
        positions(type, false),
        table.erasableBy(type),
        table.keyColumns(type).stream().anyMatch(key -> key.isId() && !columns.contains(key)),
        same.map(SubjectType::name).collect(toSet()));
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

  /** What the whole key of one column holds. */
  public @Nullable Object whole(int position, List<@Nullable Object> cells) {
    if (parts[position].length == 1) {
      return cells.get(position);
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (int part : parts[position]) {
      values.add(part < 0 ? null : cells.get(part));
    }
    return new KeyParts(values);
  }

  /** Null for a row that is nobody's business. {@code cells} follow {@link #columns}. */
  public @Nullable Verdict judge(
      List<@Nullable Object> cells, @Nullable Instant rowTime, SubjectMatcher wanted) {
    Map<Integer, List<SubjectRef>> matches = matches(reaches, cells, rowTime, wanted);
    Verdict byKeys = matches.isEmpty() ? null : verdict(cells, matches, wanted);
    return texts.judge(
        byKeys,
        () -> owners(cells, wanted),
        cells.subList(columns.size(), cells.size()),
        rowTime,
        wanted);
  }

  /**
   * The same for a record that arrives after the erasure. Nobody knows the person's name any more,
   * so a row that is theirs alone loses its mentions whole. So does a text that mentions them in a
   * table that says of no row whose it is.
   */
  public @Nullable Verdict judgeArrival(
      List<@Nullable Object> cells, @Nullable Instant rowTime, SubjectMatcher wanted) {
    Verdict known = judge(cells, rowTime, wanted);
    if (known != null && everyType.isEmpty() && table.payload().isEmpty()) {
      return known.with(Maps.transformValues(known.newText(), text -> RecordShaper.REDACTED));
    }
    if (textColumns().isEmpty() || everyType.size() != 1 || everyType.get(0).ids().size() > 1) {
      return known;
    }
    Set<SubjectRef> owners = ownersAt(rowTime, cells, wanted);
    if (owners.isEmpty()) {
      return known;
    }
    Verdict start =
        requireNonNullElse(known, new Verdict(owners, Set.of(), Map.of(), false, Set.of()));
    Map<Field, String> newText = new HashMap<>(start.newText());
    for (Field column : table.mentions(everyType.get(0).type())) {
      int place = textColumns().indexOf(column);
      if (place >= 0
          && cells.get(columns.size() + place) instanceof String text
          && !text.isEmpty()
          && start.erase().stream().noneMatch(field -> field.contains(column))) {
        newText.put(column, RecordShaper.REDACTED);
      }
    }
    return start.with(newText);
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

  /** Those of these people whose id or link the row goes by, whether or not it can be erased. */
  public Set<SubjectRef> owners(List<@Nullable Object> cells, SubjectMatcher people) {
    return ownersAt(null, cells, people);
  }

  private Set<SubjectRef> ownersAt(
      @Nullable Instant rowTime, List<@Nullable Object> cells, SubjectMatcher people) {
    return matches(everyType, cells, rowTime, people).values().stream()
        .flatMap(List::stream)
        .collect(toSet());
  }

  /** Whether the row is about one of these people, of whichever type. A hold asks this. */
  public boolean names(List<@Nullable Object> cells, SubjectMatcher people) {
    return !matches(everyType, cells, null, people).isEmpty()
        || texts.isAbout(cells.subList(columns.size(), cells.size()), people);
  }

  /**
   * Whether any id or link in the row is one of these people's, though the row may be another's.
   */
  public boolean hasKeyOf(List<@Nullable Object> cells, SubjectMatcher people) {
    return IntStream.range(0, columns.size())
        .anyMatch(i -> isKeyOf(columns.get(i), whole(i, cells), people));
  }

  /**
   * Tells the people in a row apart, for one who is shown it. In doubt a value is someone else's:
   * an id that cannot be compared, or one of several addresses that is not known to be theirs.
   *
   * @param cell the row's value in any key column of the table
   */
  public Parties parties(
      SubjectType type, Function<Field, @Nullable Object> cell, SubjectMatcher people) {
    List<KeyColumn> named =
        table.keyColumns().stream()
            .filter(key -> mayNameSomeone(type, key, key.wholeIn(cell)))
            .toList();
    List<KeyColumn> theirs =
        named.stream().filter(key -> isKeyOf(key, key.wholeIn(cell), people)).toList();
    Set<Field> own = theirs.stream().map(KeyColumn::field).collect(toSet());
    List<Reach> matched = everyType.stream().filter(reach -> reach.type().equals(type)).toList();
    return new Parties(
        theirs,
        named.stream().filter(key -> isSomeoneElses(key, matched, own, this::hasSibling)).toList());
  }

  private boolean mayNameSomeone(SubjectType type, KeyColumn key, @Nullable Object cell) {
    return !terms.inCell(key, cell).isEmpty()
        || (key.isId()
            && (key.obstacle().isPresent() || terms.isLocked(key, cell))
            && (!key.type().equals(type) || hasSibling(key)));
  }

  private boolean hasSibling(KeyColumn key) {
    return table.keyColumns(key.type()).stream()
        .anyMatch(other -> other.kind().equals(key.kind()) && !other.parts().equals(key.parts()));
  }

  private boolean isKeyOf(KeyColumn column, @Nullable Object cell, SubjectMatcher people) {
    return termsIn(column, cell, people).stream()
        .anyMatch(term -> !people.owners(term, null).isEmpty());
  }

  private List<Term> termsIn(KeyColumn column, @Nullable Object cell, SubjectMatcher wanted) {
    return isCopy ? terms.inCopy(column, cell) : terms.inCell(column, cell, wanted);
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
      int[] key = parts[position];
      // The last part answers for its key.
      if (key[key.length - 1] != position && key.length > 1) {
        continue;
      }
      for (Term term : termsIn(columns.get(position), whole(position, cells), wanted)) {
        identifies = true;
        List<SubjectRef> owners = wanted.owners(term, rowTime);
        if (!owners.isEmpty()) {
          for (int part : key) {
            matches.computeIfAbsent(part, same -> new ArrayList<>()).addAll(owners);
          }
        }
      }
    }
    return identifies;
  }

  private Verdict verdict(
      List<@Nullable Object> cells, Map<Integer, List<SubjectRef>> matches, SubjectMatcher wanted) {
    Set<SubjectRef> subjects = matches.values().stream().flatMap(List::stream).collect(toSet());
    List<Reach> matched =
        reaches.stream().filter(reach -> reach.hasAnyOf(matches.keySet())).toList();
    Set<Field> erase = new HashSet<>();
    matched.forEach(reach -> erase.addAll(reach.erasable()));
    Set<Field> matchedFields =
        matches.keySet().stream().map(i -> columns.get(i).field()).collect(toSet());
    Map<Field, SubjectRef> unlink = new HashMap<>();
    boolean shared = false;
    for (int i = 0; i < columns.size(); i++) {
      KeyColumn column = columns.get(i);
      List<SubjectRef> owners = matches.get(i);
      if (owners != null && column.isId() && column.isLast() && column.type().unlink()) {
        unlink.put(column.field(), owners.get(0));
      } else if (isSomeoneElses(column, matched, matchedFields, key -> isTwinOfMatch(key, matches))
          && !terms.inCell(column, whole(i, cells)).isEmpty()) {
        shared = true;
        erase.remove(column.field());
      }
    }
    erase.removeAll(unlink.keySet());
    // A key column that cannot be read may name someone else.
    boolean blind = everyType.stream().anyMatch(Reach::hasUnreadableId);
    boolean delete =
        table.contract().erasure() == ErasureStrategy.DELETE
            && table.hasPersonalFields()
            && !shared
            && !blind;
    Set<SubjectRef> stillFound = new HashSet<>();
    // Once its id is erased, a row is matched by its links.
    Map<Integer, List<SubjectRef>> later = new HashMap<>(matches);
    for (Reach reach : matched) {
      List<Integer> staying = new ArrayList<>(reach.links());
      staying.removeIf(
          i -> matches.containsKey(i) || !disjoint(reach.erasable(), columns.get(i).parts()));
      match(staying, cells, null, wanted, later);
    }
    later.forEach(
        (position, owners) -> {
          List<Field> key = columns.get(position).parts();
          if (!delete && disjoint(erase, key) && disjoint(unlink.keySet(), key)) {
            owners.stream().filter(subjects::contains).forEach(stillFound::add);
          }
        });
    return new Verdict(subjects, erase, unlink, delete, stillFound);
  }

  /** A link of the person's own type is another of their own, unless it has a twin in the row. */
  private boolean isSomeoneElses(
      KeyColumn column, List<Reach> matched, Set<Field> own, Predicate<KeyColumn> hasTwin) {
    String type = column.type().name();
    // A name with a second street is the same person's.
    if (own.contains(column.field()) || (column.isWords() && !disjoint(own, column.parts()))) {
      return false;
    }
    if (matched.stream().anyMatch(reach -> reach.type().name().equals(type))) {
      return column.isId() || hasTwin.test(column);
    }
    return matched.stream().noneMatch(reach -> reach.samePerson().contains(type))
        && (column.isId() || !isAlsoLinkOf(matched, column.field()));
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
