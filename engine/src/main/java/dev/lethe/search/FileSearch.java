package dev.lethe.search;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.RemaskMarks;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.TableMarks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches data files of one schema: the key columns first, and the rest only after a hit. */
public final class FileSearch {
  /** A column whose forms are noted: in every row, or only in rows that have no id. */
  private record Watched(
      KeyColumn column,
      FieldPath path,
      boolean everyRow,
      Function<Map<String, @Nullable Object>, @Nullable Object> wholeKey) {
    Watched(KeyColumn column, boolean everyRow) {
      this(column, column.field().steps().folded(), everyRow, column.reader());
    }
  }

  private record Alike(List<@Nullable Object> key, Set<Field> holding, Set<Field> mayHold) {}

  private final List<KeyColumn> linkSources;
  private final Snapshot snapshot;
  private final TableLayout layout;
  private final IdentifierForms terms;
  private final SubjectMatcher wanted;
  private final List<Watched> watched = new ArrayList<>();
  private final Map<String, List<Watched>> idsByType = new HashMap<>();
  private final List<Watched> links = new ArrayList<>();
  private final List<String> keyColumns;
  private final List<String> allColumns;
  private final Sieve sieve;
  private final boolean sinkWritesHere;
  private final Set<String> remasked;

  /** {@code linkSources} are the table's columns from which links are learnt. */
  public FileSearch(
      List<KeyColumn> linkSources,
      Snapshot snapshot,
      TableLayout layout,
      IdentifierForms terms,
      SubjectMatcher wanted) {
    this.linkSources = linkSources;
    this.snapshot = snapshot;
    this.layout = layout;
    this.terms = terms;
    this.wanted = wanted;
    this.remasked = RemaskMarks.columns(snapshot);
    this.sinkWritesHere = TableMarks.of(snapshot).isPresent();
    List<KeyColumn> origins = linkSources.stream().filter(key -> layout.has(key.field())).toList();
    Stream.concat(layout.usableColumns().stream(), origins.stream())
        .distinct()
        .forEach(key -> watched.add(new Watched(key, key.isId() || origins.contains(key))));
    watched.stream()
        .filter(id -> id.column().isId() && id.column().isLast())
        .forEach(
            id ->
                idsByType
                    .computeIfAbsent(id.column().type().name(), type -> new ArrayList<>())
                    .add(id));
    layout.scope().keyColumns().stream()
        .filter(key -> !key.isId())
        .forEach(key -> links.add(new Watched(key, false)));
    Set<String> columns = new HashSet<>(Set.of(Schema.INGESTED_AT));
    links.forEach(link -> columns.add(link.path().first()));
    layout.keyPaths().forEach(path -> columns.add(path.first()));
    watched.forEach(column -> columns.add(column.path().first()));
    this.keyColumns = List.copyOf(columns);
    layout.erasable().forEach(field -> columns.add(field.steps().first()));

    this.allColumns = List.copyOf(columns);
    this.sieve =
        new Sieve(
            snapshot,
            layout,
            watched.stream().filter(Watched::everyRow).map(Watched::column).toList(),
            terms,
            wanted);
  }

  Findings search(Split file) {
    Findings found = new Findings(snapshot, layout);
    Hits hits = new Hits();
    KeyFilter matching = sieve.applies() ? new Sifted(found) : new Matching(found);
    found.rows =
        snapshot.readRows(
            file, allColumns, matching, (row, number) -> hits.add(layout.key(row), row, number));
    hits.noteIn(found);
    return found;
  }

  /** Passes on, whole, each row that goes by a wanted person's id or link. */
  public void readOwnRows(Split file, ObjIntConsumer<Map<String, @Nullable Object>> action) {
    Findings unused = new Findings(snapshot, layout);
    KeyFilter own =
        new KeyFilter.Probing() {
          @Override
          public List<String> columns() {
            return keyColumns;
          }

          @Override
          public boolean keeps(Map<String, @Nullable Object> row) {
            return !layout.owners(row, wanted).isEmpty();
          }

          @Override
          public Optional<List<Probe>> probes(Statistics split) {
            return sieve.applies() ? Optional.of(sieve.keyProbes(true, unused)) : Optional.empty();
          }
        };
    snapshot.readRows(file, snapshot.schema().names(), own, action);
  }

  /** Keeps the wanted people's rows, and notes the forms of every row's keys. */
  private class Matching implements KeyFilter {
    final Findings found;
    private final List<ColumnForms> forms;

    Matching(Findings found) {
      this.found = found;
      this.forms = watched.stream().map(column -> found.forms(column.column())).toList();
    }

    @Override
    public List<String> columns() {
      return keyColumns;
    }

    @Override
    public boolean keeps(Map<String, @Nullable Object> row) {
      watch(row, forms, found);
      return layout.verdict(layout.key(row), wanted) != null;
    }
  }

  /** The findings are the same whether or not a reader probes; a property test holds it to that. */
  private final class Sifted extends Matching implements KeyFilter.Probing {
    Sifted(Findings found) {
      super(found);
    }

    @Override
    public Optional<List<Probe>> probes(Statistics file) {
      long foreignRows = sinkWritesHere ? file.nulls(Schema.INGESTED_AT).orElse(-1) : file.rows();
      if (foreignRows != 0 && foreignRows != file.rows()) {
        return Optional.empty();
      }
      return Optional.of(sieve.probes(foreignRows == 0, found));
    }
  }

  /**
   * The key columns whose value is a wanted person's, and so is no stand-in. A link may have been
   * learnt from an erased row, so only a random number outside its source proves that.
   */
  private Stream<Field> provenReal(List<@Nullable Object> key) {
    List<KeyColumn> columns = layout.usableColumns();
    return IntStream.range(0, columns.size())
        .filter(
            i ->
                columns.get(i).isId()
                    || (!linkSources.contains(columns.get(i))
                        && (key.get(i) instanceof Integer || key.get(i) instanceof Long)))
        .filter(
            i ->
                terms.inCell(columns.get(i), layout.judge().whole(i, key), wanted).stream()
                    .anyMatch(term -> !wanted.owners(term, Instant.MIN).isEmpty()))
        .mapToObj(i -> columns.get(i).field());
  }

  /** The matching rows of one file. */
  private final class Hits {
    private final Map<Alike, Long> counts = new HashMap<>();
    private final Map<List<@Nullable Object>, IntStream.Builder> numbers = new HashMap<>();

    void add(List<@Nullable Object> key, Map<String, @Nullable Object> row, int number) {
      Set<Field> mayHold = layout.mayHold(row);
      Set<Field> holding = new HashSet<>(layout.holding(row));
      if (!holding.equals(mayHold)) {
        provenReal(key).filter(mayHold::contains).forEach(holding::add);
      }
      counts.merge(new Alike(key, holding, mayHold), 1L, Long::sum);
      numbers.computeIfAbsent(key, same -> IntStream.builder()).add(number);
    }

    void noteIn(Findings found) {
      counts.forEach(
          (alike, rows) ->
              found.matches().add(new Match(alike.key(), alike.holding(), rows, alike.mayHold())));
      numbers.forEach((key, rows) -> found.rowNumbers.put(key, rows.build().toArray()));
    }
  }

  private void watch(Map<String, @Nullable Object> row, List<ColumnForms> forms, Findings found) {
    boolean ourRow = sinkWritesHere && row.get(Schema.INGESTED_AT) != null;
    for (Watched link : links) {
      String type = link.column().type().name();
      if (!found.typesWithoutId.contains(type)
          && lacksId(type, row)
          && !StandIns.isSurelyEmptied(link.path().valueIn(row), true)) {
        found.typesWithoutId.add(type);
      }
    }
    for (int i = 0; i < watched.size(); i++) {
      Watched column = watched.get(i);
      Object value = column.path().valueIn(row);
      if (value != null && (column.everyRow() || lacksId(column.column().type().name(), row))) {
        forms
            .get(i)
            .see(
                terms,
                column.column().field(),
                value,
                ourRow || remasked.contains(column.column().field().path()));
      }
    }
  }

  private boolean lacksId(String type, Map<String, @Nullable Object> row) {
    for (Watched id : idsByType.getOrDefault(type, List.of())) {
      Object value = id.path().valueIn(row);
      // A stand-in marks a row that has been erased, and holds nothing more to find.
      if (value != null
          && (StandIns.isErased(value)
              || terms.clear(id.column(), id.wholeKey().apply(row)) != null)) {
        return false;
      }
    }
    return true;
  }
}
