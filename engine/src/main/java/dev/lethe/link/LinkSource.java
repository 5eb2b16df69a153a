package dev.lethe.link;

import com.google.common.collect.Lists;
import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Refusal;
import dev.lethe.id.IdText;
import dev.lethe.masking.CanonicalText;
import dev.lethe.record.Values;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.table.Connectors;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.RemaskMarks;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.TableMarks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One step along a link: reads a table whose rows the id, or other links, tell apart. */
final class LinkSource {
  private static final Pattern DIGEST = Pattern.compile("\\p{XDigit}{32,128}");

  /** The ids of the rows that have a person's value. A row that goes by links has an empty one. */
  record Holders(Set<String> own, Set<String> others) {
    Holders() {
      this(new HashSet<>(), new HashSet<>());
    }

    @Override
    public String toString() {
      return "Holders[hidden]";
    }
  }

  private record Key(
      KeyColumn column, Function<Map<String, @Nullable Object>, @Nullable Object> reader) {
    Key(KeyColumn column) {
      this(column, column.reader());
    }

    @Nullable Object in(Map<String, @Nullable Object> row) {
      return reader.apply(row);
    }
  }

  private final Deployment deployment;
  private final IdentifierForms terms;
  private final SubjectType type;
  private final SubjectType.Link link;
  private final TableScope table;
  private final LinkColumn column;
  private final List<Key> ids;
  private final List<Key> otherLinks;
  private boolean wentByLinks;

  LinkSource(
      Deployment deployment, SubjectType type, SubjectType.Link link, Deployment.Origin origin) {
    this.deployment = deployment;
    this.terms = new IdentifierForms(deployment);
    this.type = type;
    this.link = link;
    this.table = origin.table();
    this.column = new LinkColumn(terms, link, origin.as(type, link));
    List<KeyColumn> keys =
        table.keys(type).stream().filter(key -> key.obstacle().isEmpty()).toList();
    this.ids = keys.stream().filter(KeyColumn::isId).map(Key::new).toList();
    // A guest who shares one of the person's links has other links of their own, which are not
    // learnt.
    this.otherLinks =
        keys.stream()
            .filter(
                key -> (ids.isEmpty() || link.keep()) && !key.isId() && !link.equals(key.link()))
            .map(Key::new)
            .toList();
  }

  TableScope table() {
    return table;
  }

  /** Whether some row had no id, so that more may be learnt here once other links are known. */
  boolean wentByLinks() {
    return wentByLinks;
  }

  /** The values that the table holds in these people's rows, shared ones too. */
  Set<SealedIds.Link> learn(SubjectMatcher people) {
    Snapshot now = Connectors.open(deployment, table).current().orElse(null);
    if (now == null) {
      return Set.of();
    }
    if (!column.isIn(now)) {
      throw new Refusal(
          column.key().path()
              + " is in the contract and not in the table. Mend the contract or the link.");
    }
    Set<SealedIds.Link> found = new HashSet<>();
    read(
        now,
        now.splits(),
        new ProbedFilter(
            columns(), row -> !ownersByIdOrLink(row, people).isEmpty(), idProbes(now, people)),
        row -> {
          for (SubjectRef subject : ownersByIdOrLink(row, people)) {
            column
                .values(row)
                .forEach(
                    value ->
                        found.add(
                            new SealedIds.Link(
                                subject,
                                link.name(),
                                clear(column.key(), value).map(Values::text).orElse(""))));
          }
        });
    found.removeIf(one -> one.value().isEmpty() || terms.ofLink(type, link, one.value()).isEmpty());
    return found;
  }

  private Optional<List<KeyFilter.Probe>> idProbes(Snapshot snapshot, SubjectMatcher people) {
    List<KeyColumn> keys = Lists.transform(ids, Key::column);
    List<KeyFilter.Probe> probes =
        keys.stream()
            .flatMap(
                id ->
                    ProbedFilter.probe(
                        snapshot,
                        id.field().steps(),
                        (text, start, length) -> !terms.isNobodysId(text, start, length, people))
                        .stream())
            .toList();
    return otherLinks.isEmpty()
            && !probes.isEmpty()
            && probes.size() == keys.size()
            && KeyColumn.idsDecide(keys)
        ? Optional.of(probes)
        : Optional.empty();
  }

  /** Who has each of these people's values here. It leaves out those that no row has. */
  Map<SealedIds.Link, Holders> holders(Set<SealedIds.Link> values, SubjectMatcher people) {
    Map<SealedIds.Link, Holders> holders = new HashMap<>();
    Snapshot now = Connectors.open(deployment, table).current().filter(column::isIn).orElse(null);
    if (now == null) {
      return holders;
    }
    LinkColumn.Search<SealedIds.Link> search = column.search(values, SealedIds.Link::value);
    read(
        now,
        now.splits(),
        search.filter(now),
        row -> {
          for (SealedIds.Link value : search.in(row)) {
            Holders of = holders.computeIfAbsent(value, same -> new Holders());
            Set<String> into =
                isSomeoneElses(row, people, value.subject()) ? of.others() : of.own();
            // Two are enough to know that a value is shared, however many have it.
            (ids.isEmpty() ? Stream.of("") : idsIn(row))
                .filter(id -> into.size() < 2)
                .forEach(into::add);
          }
        });
    return holders;
  }

  /** Passes on each id that stands beside one of the values in some files, with that value. */
  void idsBeside(
      Snapshot snapshot,
      List<Split> files,
      Collection<String> values,
      BiConsumer<String, String> valueAndId) {
    if (column.isIn(snapshot)) {
      LinkColumn.Search<String> search = column.search(values, value -> value);
      read(
          snapshot,
          files,
          search.filter(snapshot),
          row ->
              search
                  .in(row)
                  .forEach(value -> idsIn(row).forEach(id -> valueAndId.accept(value, id))));
    }
  }

  private Stream<String> idsIn(Map<String, @Nullable Object> row) {
    return ids.stream()
        .flatMap(id -> Stream.ofNullable(terms.clear(id.column(), id.in(row))))
        .map(LinkSource::asId);
  }

  private static String asId(Object value) {
    return IdText.forLedger(CanonicalText.of(value));
  }

  // Beside rows with ids, one that has none may be the same person's as a guest.
  private boolean isSomeoneElses(
      Map<String, @Nullable Object> row, SubjectMatcher people, SubjectRef person) {
    if (!ids.isEmpty()) {
      return owners(ids, row, people).stream().anyMatch(owners -> !owners.contains(person));
    }
    List<List<SubjectRef>> byLink = owners(otherLinks, row, people);
    return !byLink.isEmpty() && byLink.stream().noneMatch(owners -> owners.contains(person));
  }

  private List<SubjectRef> ownersByIdOrLink(
      Map<String, @Nullable Object> row, SubjectMatcher people) {
    List<List<SubjectRef>> owners = owners(ids, row, people);
    if (owners.isEmpty() && ids.stream().noneMatch(id -> terms.isLocked(id.column(), id.in(row)))) {
      owners = owners(otherLinks, row, people);
      wentByLinks |= !owners.isEmpty();
    }
    return owners.stream().flatMap(List::stream).toList();
  }

  /** For each of these keys that identifies somebody in the row, the wanted people who have it. */
  private List<List<SubjectRef>> owners(
      List<Key> keys, Map<String, @Nullable Object> row, SubjectMatcher people) {
    List<List<SubjectRef>> owners = new ArrayList<>(keys.size());
    for (Key key : keys) {
      List<Term> forms = terms.inCell(key.column(), key.in(row));
      if (!forms.isEmpty()) {
        owners.add(forms.stream().flatMap(term -> people.owners(term, null).stream()).toList());
      }
    }
    return owners;
  }

  private Optional<Object> clear(KeyColumn key, @Nullable Object stored) {
    requireOpen(key, stored);
    return Optional.ofNullable(terms.clear(key, stored));
  }

  private void requireOpen(KeyColumn key, @Nullable Object stored) {
    if (terms.isLocked(key, stored)) {
      throw new Refusal(
          key.path()
              + " holds a ciphertext that our key does not open. Restore encryption.key from your"
              + " backup.");
    }
  }

  private List<String> columns() {
    return Stream.concat(
            Stream.concat(ids.stream(), otherLinks.stream()).map(Key::column),
            Stream.of(column.key()))
        .flatMap(key -> key.topColumns().stream())
        .toList();
  }

  private void read(
      Snapshot snapshot,
      List<Split> files,
      KeyFilter filter,
      Consumer<Map<String, @Nullable Object>> action) {
    files.forEach(
        file -> snapshot.readRows(file, columns(), filter, (row, number) -> action.accept(row)));
  }

  /** For each key, its values in the source's rows that have a given value, and which that was. */
  Map<KeyColumn, Map<String, Set<String>>> keysBeside(
      Collection<String> values, List<KeyColumn> keys) {
    LinkColumn.Search<String> search = column.search(values, value -> value);
    KeyColumn own = column.key();
    List<Key> beside = keys.stream().map(Key::new).toList();
    Map<KeyColumn, Map<String, Set<String>>> found = new HashMap<>();
    Set<String> unseen = new HashSet<>(values);
    AtomicBoolean foreignHashes = new AtomicBoolean();
    boolean mayHaveHashes =
        (link.isContact() || own.field().isMaskedBy(Masking.Strategy.HASH))
            && Connectors.open(deployment, table)
                .current()
                .filter(now -> RemaskMarks.columns(now).contains(own.field().path()))
                .isEmpty();
    scanOrRefuse(
        deployment,
        table,
        Stream.concat(Stream.of(own), keys.stream()).toList(),
        row -> {
          for (Object value : column.values(row).toList()) {
            requireOpen(own, value);
            if (mayHaveHashes
                && row.get(Schema.INGESTED_AT) == null
                && value instanceof String text
                && DIGEST.matcher(text).matches()) {
              foreignHashes.set(true);
            }
          }
          List<String> mine = search.in(row);
          mine.forEach(unseen::remove);
          for (Key key : mine.isEmpty() ? List.<Key>of() : beside) {
            clear(key.column(), key.in(row))
                .ifPresent(
                    value ->
                        found
                            .computeIfAbsent(key.column(), same -> new HashMap<>())
                            .computeIfAbsent(asId(value), same -> new HashSet<>())
                            .addAll(mine));
          }
        });
    if (foreignHashes.get() && !unseen.isEmpty()) {
      throw new Refusal(
          table.name()
              + "."
              + own.path()
              + " holds another program's hashes, and a value is not among them, so a wrong salt"
              + " cannot be told from a guest. Check existing_hashes.salt, or give the id.");
    }
    return found;
  }

  // Finding nobody would make a customer pass for a guest, so a source that cannot tell is refused.
  static void scanOrRefuse(
      Deployment deployment,
      TableScope table,
      List<KeyColumn> columns,
      Consumer<Map<String, @Nullable Object>> action) {
    Snapshot now = Connectors.open(deployment, table).current().orElse(null);
    if (now == null) {
      if (table.contract().enabled()) {
        throw new Refusal("The table " + table.name() + " is missing.");
      }
      return;
    }
    List<String> names = new ArrayList<>(List.of(Schema.INGESTED_AT));
    for (KeyColumn column : columns) {
      boolean hidden =
          column.parts().stream().anyMatch(part -> part.masking().isPresent())
              && column.obstacle().isPresent();
      if (hidden
          || !column.parts().stream().map(Field::steps).allMatch(now.schema()::has)
          || TableMarks.hasOtherTokens(now, deployment.keys())) {
        throw new Refusal(
            table.name()
                + "."
                + column.path()
                + " is not in the table, or cannot be compared under its masking and today's"
                + " keys.");
      }
      names.addAll(column.topColumns());
    }
    now.forEachRow(names, action);
  }
}
