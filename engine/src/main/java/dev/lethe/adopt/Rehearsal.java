package dev.lethe.adopt;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.FileReading;
import dev.lethe.profile.Cell;
import dev.lethe.profile.Records;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Connectors;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Erases a request's people in memory, under the contracts before a change and after it. */
final class Rehearsal {
  private final Trial before;
  private final Trial after;
  private final Deployment deployment;
  private final IdentifierForms terms;

  Rehearsal(Trial before, Trial after) {
    this.before = before;
    this.after = after;
    this.deployment = after.deployment();
    this.terms = new IdentifierForms(deployment);
  }

  /** By the name of each table or folder. {@code found} is where the proof has seen the people. */
  Map<String, Losses> losses(Set<Spot> found) {
    Map<String, Losses> losses = new TreeMap<>();
    Set<Place> done = new HashSet<>();
    for (TableScope scope : after.widerThan(before)) {
      if (isFolder(scope)) {
        losses.put(scope.name(), inFolder(scope, found));
      } else if (done.add(deployment.folder(scope.contract()))) {
        Connectors.open(deployment, scope)
            .current()
            .ifPresent(table -> losses.put(scope.name(), inTable(table, found)));
      }
    }
    return losses;
  }

  /** Those of these people whom a recheck would find, where an erasure reaches further now. */
  Set<SubjectRef> returning(SubjectMatcher people) {
    Set<SubjectRef> back = new HashSet<>();
    for (TableScope scope : after.widerThan(before)) {
      if (isFolder(scope)) {
        RawRecords raw = new RawRecords(scope, terms);
        for (Store.Item file : filesOf(scope)) {
          FileReading.Action note =
              record -> {
                Verdict verdict =
                    raw.verdict(raw.key(record, raw.age(record).orElse(file.written())), people);
                if (verdict != null && raw.erase(record, verdict)) {
                  back.addAll(verdict.subjects());
                }
                return FileReading.Change.NONE;
              };
          CopyFolder.of(deployment, scope).read(file, new FileReading(raw, note));
        }
      } else {
        TableSearch search = new TableSearch(deployment, scope, people, true);
        Connectors.open(deployment, scope)
            .current()
            .ifPresent(table -> back.addAll(search.at(table).returned(people).keySet()));
      }
    }
    return back;
  }

  private boolean isFolder(TableScope scope) {
    return deployment.findFolder(scope.name()).isPresent();
  }

  private List<Store.Item> filesOf(TableScope scope) {
    CopyFolder folder = CopyFolder.of(deployment, scope);
    return folder.exists() ? folder.files() : List.of();
  }

  private Losses inTable(Snapshot table, Set<Spot> found) {
    List<TableScope> scopes = after.scopesAt(table.place());
    Losses losses = new Losses(after, scopes, table, found);
    List<Findings> searches =
        scopes.stream()
            .map(scope -> new TableSearch(deployment, scope, after.job(), false).at(table))
            .toList();
    losses.searched(searches.get(0).rows());
    ColumnType whole = table.schema().root().type();
    UnaryOperator<Map<String, @Nullable Object>> old = before.erasure(table);
    UnaryOperator<Map<String, @Nullable Object>> now = after.erasure(table);
    Map<String, Multimap<Integer, Verdict>> byFile = verdicts(searches);
    for (Split file : table.splits()) {
      Multimap<Integer, Verdict> verdicts = byFile.get(file.identity());
      ObjIntConsumer<Map<String, @Nullable Object>> compare =
          (row, number) -> {
            if (requireNonNull(verdicts).containsKey(number)) {
              Set<Cell> lost =
                  Sets.difference(
                      Losses.cells(Records.in(old.apply(row), whole)),
                      Losses.cells(Records.in(now.apply(row), whole)));
              losses.add(Records.in(row, whole), verdicts.get(number), lost);
            }
          };
      if (verdicts != null) {
        table.readRows(file, table.schema().names(), KeyFilter.ALL_ROWS, compare);
      }
    }
    return losses;
  }

  /** By each file's identity, and each row's number. */
  private Map<String, Multimap<Integer, Verdict>> verdicts(List<Findings> searches) {
    Map<String, Multimap<Integer, Verdict>> byFile = new HashMap<>();
    for (Findings search : searches) {
      for (var file : search.matchedRows().entrySet()) {
        Multimap<Integer, Verdict> verdicts =
            byFile.computeIfAbsent(file.getKey().identity(), any -> ArrayListMultimap.create());
        for (var rows : file.getValue().entrySet()) {
          Verdict verdict = search.layout().verdict(rows.getKey(), after.job());
          if (verdict != null) {
            IntStream.of(rows.getValue()).forEach(number -> verdicts.put(number, verdict));
          }
        }
      }
    }
    return byFile;
  }

  private Losses inFolder(TableScope scope, Set<Spot> found) {
    Losses losses = new Losses(after, List.of(scope), null, found);
    RawRecords raw = new RawRecords(scope, terms);
    Optional<RawRecords> old =
        before.deployment().findFolder(scope.name()).map(same -> new RawRecords(same, terms));
    CopyFolder folder = CopyFolder.of(deployment, scope);
    for (Store.Item file : filesOf(scope)) {
      AtomicBoolean hasThem = new AtomicBoolean();
      FileReading reading =
          new FileReading(
              raw,
              record -> {
                Verdict verdict = raw.verdict(raw.key(record, null), after.job());
                if (verdict != null) {
                  hasThem.set(true);
                  List<List<Cell>> whole = Records.in(record, null);
                  old.ifPresent(earlier -> erase(earlier, record));
                  Set<Cell> kept = Losses.cells(Records.in(record, null));
                  raw.erase(record, verdict);
                  losses.add(
                      whole,
                      List.of(verdict),
                      Sets.difference(kept, Losses.cells(Records.in(record, null))));
                }
                return FileReading.Change.NONE;
              });
      folder.read(file, reading);
      losses.searched(reading.records());
      reading
          .blindSpot()
          .or(() -> hasThem.get() ? reading.mismatch() : Optional.empty())
          .ifPresent(
              why ->
                  losses.blockedBy(
                      "The folder cannot be a copy because of one of its files. " + why));
    }
    return losses;
  }

  private void erase(RawRecords raw, Map<?, ?> record) {
    Verdict verdict = raw.verdict(raw.key(record, null), before.job());
    if (verdict != null) {
      raw.erase(record, verdict);
    }
  }
}
