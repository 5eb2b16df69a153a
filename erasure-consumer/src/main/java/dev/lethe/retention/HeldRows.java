package dev.lethe.retention;

import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Refusal;
import dev.lethe.lake.DeltaTypes;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.search.Findings;
import dev.lethe.search.LinkSource;
import dev.lethe.search.Reach;
import dev.lethe.search.Survey;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.subject.Terms;
import dev.lethe.subject.Wanted;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises the rows of people under a legal hold, by any id or link that they carry. */
final class HeldRows {
  private static final SubjectRef SOMEONE = new SubjectRef(0);

  private final Terms terms;
  private final List<KeyColumn> columns = new ArrayList<>();
  private final List<FieldPath> paths = new ArrayList<>();
  private final Set<Term> links = new HashSet<>();
  private final Wanted byId;

  /** Refuses a table in which a held person could go unseen. */
  HeldRows(Estate estate, TableScope table, Snapshot snapshot, List<Holds.Hold> holds) {
    List<Event.HoldPlaced> placed = holds.stream().map(Holds.Hold::placed).toList();
    Set<String> forms = placed.stream().flatMap(hold -> hold.forms().stream()).collect(toSet());
    this.terms = new Terms(estate);
    this.byId =
        (term, time) ->
            forms.contains(Holds.form(estate.keys(), term)) ? List.of(SOMEONE) : List.of();
    for (SubjectType type : estate.settings().subjects().values()) {
      List<Event.HoldPlaced> ofType =
          placed.stream().filter(hold -> type.name().equals(hold.subjectType())).toList();
      if (!ofType.isEmpty() && !table.keyColumns(type).isEmpty()) {
        requireSearchable(estate, table, snapshot, type, ofType);
        table.keyColumns(type).stream()
            .filter(
                key ->
                    key.obstacle().isEmpty()
                        && DeltaTypes.find(snapshot.getSchema(), key.field().steps()).isPresent())
            .forEach(columns::add);
        table.keyColumns(type).stream()
            .flatMap(key -> Stream.ofNullable(key.link()))
            .distinct()
            .forEach(
                link ->
                    new LinkSource(estate, type, link)
                        .learnSharedToo(byId)
                        .forEach(found -> links.addAll(terms.ofLink(type, link, found.value()))));
      }
    }
    columns.forEach(column -> paths.add(column.field().steps().folded()));
  }

  private static void requireSearchable(
      Estate estate,
      TableScope table,
      Snapshot snapshot,
      SubjectType type,
      List<Event.HoldPlaced> holds) {

    Findings found = new TableSearch(estate, table, Wanted.NOBODY, false).at(snapshot);
    Map<String, Findings> seen =
        new HashMap<>(new Survey(estate, Set.of(type), Wanted.NOBODY, false).allFindings());
    seen.put(table.name(), found);
    boolean otherSalt =
        holds.stream().anyMatch(hold -> !hold.salt().equals(estate.saltFingerprint()));
    new Reach(estate, seen)
            .assess(found, new Reach.Knowledge(type, false, otherSalt, false, Set.of(), Map.of()))
            .obstacles()
            .stream()
            .findFirst()
            .ifPresent(
                why -> {
                  throw new Refusal(
                      "Subjects are under a legal hold, and their rows cannot be told from others"
                          + " here. "
                          + why.note()
                          + (otherSalt ? " Place the holds again under today's salt." : ""));
                });
  }

  List<FieldPath> keyPaths() {
    return paths;
  }

  Optional<List<@Nullable Object>> keyIfHeld(Map<String, @Nullable Object> row) {
    List<@Nullable Object> key = new ArrayList<>();
    paths.forEach(path -> key.add(path.valueIn(row)));
    boolean held =
        IntStream.range(0, key.size())
            .boxed()
            .flatMap(i -> terms.inCell(columns.get(i), key.get(i)).stream())
            .anyMatch(term -> links.contains(term) || !byId.owners(term, null).isEmpty());
    return held ? Optional.of(key) : Optional.empty();
  }
}
