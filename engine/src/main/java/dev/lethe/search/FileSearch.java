package dev.lethe.search;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FlatFile;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.table.RemaskMarks;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches data files of one schema: the key columns first, and the rest only after a hit. */
final class FileSearch {
  /** A column whose forms are noted: in every row, or only in rows that have no id. */
  private record Watched(KeyColumn column, FieldPath path, boolean everyRow) {}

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
  FileSearch(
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
    this.remasked = RemaskMarks.columns(DeltaSnapshot.of(snapshot));
    this.sinkWritesHere = TableMarks.of(DeltaSnapshot.of(snapshot)).isPresent();
    List<KeyColumn> origins = linkSources.stream().filter(key -> layout.has(key.field())).toList();
    Stream.concat(layout.usableColumns().stream(), origins.stream())
        .distinct()
        .forEach(
            key ->
                watched.add(
                    new Watched(
                        key, key.field().steps().folded(), key.isId() || origins.contains(key))));
    watched.stream()
        .filter(id -> id.column().isId())
        .forEach(
            id ->
                idsByType
                    .computeIfAbsent(id.column().type().name(), type -> new ArrayList<>())
                    .add(id));
    layout.scope().keyColumns().stream()
        .filter(key -> !key.isId())
        .forEach(key -> links.add(new Watched(key, key.field().steps().folded(), false)));
    Set<String> columns = new HashSet<>(Set.of(TableDefinition.INGESTED_AT));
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

  Findings search(TableScan.DataFile file) {
    return (sieve.applies() && FlatFile.suits(snapshot, file)
            ? sift(file)
            : Optional.<Findings>empty())
        .orElseGet(() -> scan(file));
  }

  /** Gives what {@link #scan} gives, or nothing; a property test holds it to that. */
  Optional<Findings> sift(TableScan.DataFile file) {
    try (FlatFile flat = FlatFile.open(snapshot, file)) {
      long foreignRows =
          sinkWritesHere ? flat.nulls(TableDefinition.INGESTED_AT).orElse(-1) : flat.rows();
      if (foreignRows != 0 && foreignRows != flat.rows()) {
        return Optional.empty();
      }
      Findings found = new Findings(snapshot, layout);
      return sieve
          .suspects(flat, foreignRows == 0, found)
          .filter(suspects -> suspects.isEmpty() || flat.reads(allColumns))
          .map(suspects -> examine(flat, suspects, found));
    }
  }

  private Findings examine(FlatFile file, BitSet suspects, Findings found) {
    List<ColumnForms> forms = watched.stream().map(column -> found.forms(column.column())).toList();
    Hits hits = new Hits();
    file.read(
        allColumns,
        suspects,
        (row, number) -> {
          watch(row, forms, found);
          List<@Nullable Object> key = layout.key(row);
          if (layout.verdict(key, wanted) != null) {
            hits.add(key, row, number);
          }
        });
    hits.noteIn(found);
    found.flat = true;
    return found;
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
                terms.inCell(columns.get(i), key.get(i), wanted).stream()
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

  Findings scan(TableScan.DataFile file) {
    Findings found = new Findings(snapshot, layout);
    List<ColumnForms> forms = watched.stream().map(column -> found.forms(column.column())).toList();
    Set<List<@Nullable Object>> keys = new HashSet<>();
    new TableScan(snapshot, keyColumns)
        .read(
            file,
            row -> {
              found.rows++;
              watch(row, forms, found);
              List<@Nullable Object> key = layout.key(row);
              if (layout.verdict(key, wanted) != null) {
                keys.add(key);
              }
            });
    if (!keys.isEmpty()) {
      Hits hits = new Hits();
      new TableScan(snapshot, allColumns)
          .readNumbered(
              file,
              (row, number) -> {
                List<@Nullable Object> key = layout.key(row);
                if (keys.contains(key)) {
                  hits.add(key, row, number);
                }
              });
      hits.noteIn(found);
    }
    return found;
  }

  private void watch(Map<String, @Nullable Object> row, List<ColumnForms> forms, Findings found) {
    boolean ourRow = sinkWritesHere && row.get(TableDefinition.INGESTED_AT) != null;
    found.onlyOurRows &= ourRow;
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
          && (StandIns.isErased(value) || terms.identifying(id.column().field(), value) != null)) {
        return false;
      }
    }
    return true;
  }
}
