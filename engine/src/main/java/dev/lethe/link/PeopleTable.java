package dev.lethe.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.profile.Cell;
import dev.lethe.profile.CellKinds;
import dev.lethe.profile.Party;
import dev.lethe.profile.Records;
import dev.lethe.record.Values;
import dev.lethe.scan.ColumnNames;
import dev.lethe.scan.Kind;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.KeyParts;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SearchForms;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one table's rows say of the person behind each id. It needs no contract. */
public final class PeopleTable {
  private static final int SAMPLED_IDS = 64;
  private static final int SAMPLED_FILES = 4;
  private static final int SAMPLED_ROWS_PER_FILE = 128;
  private static final int MOST_ROWS_PER_ID = 4;

  private final String name;
  private final Snapshot snapshot;
  private final String subjectType;
  private final List<FieldPath> id;
  private final CellKinds kinds;

  /** The cell as it can be compared; empty if it is someone else's, or cannot be read. */
  private final Function<Cell, Optional<Cell>> own;

  private final Supplier<Map<String, List<Party>>> sample = Suppliers.memoize(this::readSample);
  private final Supplier<Set<Integer>> files;
  private final List<Object> identity;

  private PeopleTable(
      String name,
      Snapshot snapshot,
      String subjectType,
      List<FieldPath> id,
      CellKinds kinds,
      Function<Cell, Optional<Cell>> own) {
    this.name = name;
    this.snapshot = snapshot;
    this.subjectType = subjectType;
    this.id = id.stream().map(FieldPath::folded).toList();
    this.kinds = kinds;
    this.own = own;
    this.identity =
        List.of(
            name,
            snapshot.place(),
            snapshot.tableId(),
            snapshot.schemaText(),
            subjectType,
            this.id);
    this.files =
        Suppliers.memoize(
            () ->
                snapshot.splits().stream()
                    .map(file -> file.identity().hashCode())
                    .collect(toSet()));
  }

  /** {@code id} has several paths for a key of several columns. */
  public static PeopleTable undeclared(Snapshot snapshot, String subjectType, List<FieldPath> id) {
    return new PeopleTable(
        snapshot.place().name(),
        snapshot,
        subjectType,
        id,
        new CellKinds(null, snapshot),
        Optional::of);
  }

  /** Empty where the table is missing, or its rows do not go by exactly one id of this type. */
  static Optional<PeopleTable> declared(Deployment deployment, TableScope scope, SubjectType type) {
    List<KeyColumn> ids = scope.keys(type).stream().filter(KeyColumn::isId).toList();
    if (ids.size() != 1 || ids.get(0).obstacle().isPresent()) {
      return Optional.empty();
    }
    IdentifierForms terms = new IdentifierForms(deployment);
    List<Field> encrypted =
        scope
            .contract()
            .allFields()
            .filter(field -> field.isMaskedBy(Masking.Strategy.ENCRYPT))
            .toList();
    return Connectors.open(deployment, scope)
        .current()
        .map(
            now -> {
              CellKinds kinds = new CellKinds(scope, now);
              return new PeopleTable(
                  scope.name(),
                  now,
                  type.name(),
                  Lists.transform(ids.get(0).parts(), Field::steps),
                  kinds,
                  cell ->
                      kinds.isOthers(cell, type)
                          ? Optional.empty()
                          : opened(terms, encrypted, cell));
            });
  }

  private static Optional<Cell> opened(IdentifierForms terms, List<Field> encrypted, Cell cell) {
    Optional<Field> field = encrypted.stream().filter(cell::isIn).findFirst();
    return field.isEmpty()
        ? Optional.of(cell)
        : Optional.ofNullable(terms.identifying(field.get(), cell.value()))
            .map(clear -> new Cell(cell.column(), cell.inJson(), cell.name(), clear));
  }

  String name() {
    return name;
  }

  /** Equal for two versions of a table that are read in the same way. */
  List<Object> identity() {
    return identity;
  }

  /** A hash of each of its files. */
  Set<Integer> files() {
    return files.get();
  }

  /** Whether its name says that it lists other people under the person's id, as "gifts" does. */
  boolean listsOthers() {
    String last = ColumnNames.words(name).replaceFirst(".*_", "");
    return RawRecords.plain(id.get(id.size() - 1).lastName())
            .contains(RawRecords.plain(subjectType))
        && Stream.of(last, last.replaceFirst("s$", ""))
            .anyMatch(word -> !new Cell(word, "", word, "").role(subjectType).isEmpty());
  }

  /** Some of the people whom it describes, from old files and new. */
  Map<String, List<Party>> sample() {
    return sample.get();
  }

  private Map<String, List<Party>> readSample() {
    Map<String, List<Party>> people = new HashMap<>();
    List<Split> all = snapshot.splits();
    all.sort(Comparator.comparingLong(Split::addedAtMillis));
    int taken = Math.min(all.size(), SAMPLED_FILES);
    for (int i = 0; i < taken; i++) {
      int enough = SAMPLED_IDS * (i + 1) / taken;
      AtomicInteger rows = new AtomicInteger();
      read(
          all.get(i * (all.size() - 1) / Math.max(1, taken - 1)),
          KeyFilter.ALL_ROWS,
          people,
          () -> people.size() < enough && rows.incrementAndGet() <= SAMPLED_ROWS_PER_FILE);
    }
    return people;
  }

  /** What it says of these ids. It reads no further once it has found {@code enough} of them. */
  Map<String, List<Party>> find(Set<String> ids, int enough) {
    Map<String, List<Party>> people = new HashMap<>();
    Multiset<String> rows = HashMultiset.create();
    KeyFilter filter =
        new ProbedFilter(
            id.stream().map(FieldPath::first).toList(),
            row ->
                idIn(row)
                    .filter(ids::contains)
                    .filter(one -> rows.add(one, 1) < MOST_ROWS_PER_ID)
                    .isPresent(),
            ProbedFilter.probe(snapshot, id.get(id.size() - 1), mayBeAmong(ids)).map(List::of));
    BooleanSupplier goesOn = () -> rows.elementSet().size() < enough || people.size() < enough;
    for (Split file : snapshot.splits()) {
      if (rows.elementSet().size() < enough) {
        read(file, filter, people, goesOn);
      }
    }
    return people;
  }

  private KeyFilter.TextTest mayBeAmong(Set<String> ids) {
    Set<String> lastParts =
        ids.stream()
            .map(KeyParts::split)
            .map(parts -> parts.get(parts.size() - 1))
            .collect(toSet());
    return (text, start, length) ->
        lastParts.contains(SearchForms.plain(new String(text, start, length, UTF_8)));
  }

  private void read(
      Split file, KeyFilter filter, Map<String, List<Party>> people, BooleanSupplier goesOn) {
    snapshot.read(
        file,
        snapshot.schema().names(),
        filter,
        batch -> {
          for (int row = 0; row < batch.size(); row++) {
            if (!goesOn.getAsBoolean()) {
              return false;
            }
            describe(batch.row(row), people);
          }
          return true;
        });
  }

  private boolean isWhereTheyOrderTo(Cell cell) {
    return Party.isAddressRole(cell.role(subjectType))
        && ValueKinds.isNamedAsAnAddress(cell.name())
        && kinds.of(cell).equals(Optional.of(Kind.ADDRESS));
  }

  private void describe(Map<String, @Nullable Object> row, Map<String, List<Party>> people) {
    String person = idIn(row).orElse(null);
    if (person == null) {
      return;
    }
    for (List<Cell> record : Records.in(row, snapshot.schema().root().type())) {
      List<Cell> cells =
          record.stream()
              .filter(cell -> cell.role(subjectType).isEmpty() || isWhereTheyOrderTo(cell))
              .flatMap(cell -> own.apply(cell).stream())
              .toList();
      Party.in(cells, subjectType, kinds::of).stream()
          .filter(party -> !party.values().isEmpty())
          .forEach(party -> people.computeIfAbsent(person, same -> new ArrayList<>()).add(party));
    }
  }

  private Optional<String> idIn(Map<String, @Nullable Object> row) {
    List<Object> parts =
        id.stream()
            .flatMap(path -> Stream.ofNullable(path.valueIn(row)))
            .filter(part -> !StandIns.mayBeErased(part) && !Values.text(part).isBlank())
            .toList();
    return parts.size() == id.size() ? Optional.of(KeyParts.join(parts)) : Optional.empty();
  }
}
