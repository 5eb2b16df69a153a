package dev.lethe.link;

import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.FieldPath;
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
import dev.lethe.table.RemaskMarks;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.TableMarks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One step along a link: reads the table whose rows the id, or other links, tell apart. */
final class LinkSource {
  private static final Pattern DIGEST = Pattern.compile("\\p{XDigit}{32,128}");

  private record Candidate(SubjectRef subject, String value) {}

  private final Deployment deployment;
  private final IdentifierForms terms;
  private final SubjectType type;
  private final SubjectType.Link link;
  private final Deployment.Origin origin;
  private final KeyColumn column;
  private final List<KeyColumn> ids;
  private final List<FieldPath> idPaths;

  private final List<KeyColumn> otherLinks;
  private final List<FieldPath> otherPaths;
  private boolean wentByLinks;

  LinkSource(Deployment deployment, SubjectType type, SubjectType.Link link) {
    this.deployment = deployment;
    this.terms = new IdentifierForms(deployment);
    this.type = type;
    this.link = link;
    this.origin = deployment.origin(link);
    this.column = new KeyColumn(type, link, origin.field());
    this.ids =
        origin.table().keyColumns(type).stream()
            .filter(key -> key.isId() && key.obstacle().isEmpty())
            .toList();
    this.idPaths = ids.stream().map(id -> id.field().steps().folded()).toList();
    // A guest who shares one of the person's links has other links of their own, which are not
    // learnt.
    this.otherLinks =
        origin.table().keyColumns(type).stream()
            .filter(
                key ->
                    (ids.isEmpty() || link.keep())
                        && !key.isId()
                        && !link.equals(key.link())
                        && key.obstacle().isEmpty())
            .toList();
    this.otherPaths = otherLinks.stream().map(key -> key.field().steps().folded()).toList();
  }

  /** Whether some row had no id, so that more may be learnt here once other links are known. */
  boolean wentByLinks() {
    return wentByLinks;
  }

  /** The values that the table holds in these people's rows. */
  Set<SealedIds.Link> learn(SubjectMatcher people, LinkResolver.SharedValues shared) {
    Optional<Snapshot> snapshot = Connectors.open(deployment, origin.table()).current();
    if (snapshot.isEmpty()) {
      return Set.of();
    }
    Set<Candidate> candidates = new HashSet<>();
    scan(
        snapshot.get(),
        row -> {
          for (SubjectRef subject :
              ownersByIdOrLink(row, people).stream().flatMap(List::stream).toList()) {
            values(row).forEach(value -> candidates.add(new Candidate(subject, clear(value))));
          }
        });
    candidates.removeIf(
        candidate ->
            candidate.value().isEmpty() || terms.ofLink(type, link, candidate.value()).isEmpty());
    if (!candidates.isEmpty() && shared == LinkResolver.SharedValues.LEFT_OUT) {
      dropShared(snapshot.get(), people, candidates);
    }
    return candidates.stream()
        .map(found -> new SealedIds.Link(found.subject(), link.name(), found.value()))
        .collect(toSet());
  }

  private void dropShared(Snapshot snapshot, SubjectMatcher people, Set<Candidate> candidates) {
    Map<Term, List<Candidate>> byTerm = new HashMap<>();
    for (Candidate candidate : candidates) {
      terms
          .ofLink(type, link, candidate.value())
          .forEach(term -> byTerm.computeIfAbsent(term, key -> new ArrayList<>()).add(candidate));
    }

    scan(
        snapshot,
        row ->
            values(row)
                .flatMap(value -> terms.inCell(column, value).stream())
                .flatMap(term -> byTerm.getOrDefault(term, List.of()).stream())
                .filter(candidate -> isSomeoneElses(row, people, candidate.subject()))
                .forEach(candidates::remove));
  }

  // Beside rows with ids, one that has none may be the same person's as a guest.
  private boolean isSomeoneElses(
      Map<String, @Nullable Object> row, SubjectMatcher people, SubjectRef person) {
    if (!ids.isEmpty()) {
      return owners(ids, idPaths, row, people).stream()
          .anyMatch(owners -> !owners.contains(person));
    }
    List<List<SubjectRef>> byLink = owners(otherLinks, otherPaths, row, people);
    return !byLink.isEmpty() && byLink.stream().noneMatch(owners -> owners.contains(person));
  }

  private List<List<SubjectRef>> ownersByIdOrLink(
      Map<String, @Nullable Object> row, SubjectMatcher people) {
    List<List<SubjectRef>> byId = owners(ids, idPaths, row, people);
    if (!byId.isEmpty()
        || IntStream.range(0, ids.size())
            .anyMatch(i -> terms.isLocked(ids.get(i).field(), idPaths.get(i).valueIn(row)))) {
      return byId;
    }
    List<List<SubjectRef>> byLink = owners(otherLinks, otherPaths, row, people);
    wentByLinks |= !byLink.isEmpty();
    return byLink;
  }

  /**
   * For each of these columns that identifies somebody in the row, the wanted people who have it.
   */
  private List<List<SubjectRef>> owners(
      List<KeyColumn> columns,
      List<FieldPath> paths,
      Map<String, @Nullable Object> row,
      SubjectMatcher people) {
    List<List<SubjectRef>> owners = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      List<Term> forms = terms.inCell(columns.get(i), paths.get(i).valueIn(row));
      if (!forms.isEmpty()) {
        owners.add(forms.stream().flatMap(term -> people.owners(term, null).stream()).toList());
      }
    }
    return owners;
  }

  private Stream<Object> values(Map<String, @Nullable Object> row) {
    return origin
        .field()
        .steps()
        .folded()
        .valuesIn(row)
        .flatMap(
            value ->
                value instanceof List<?> list
                    ? list.stream().filter(Objects::nonNull)
                    : Stream.of(value));
  }

  private String clear(Object stored) {
    Object value = terms.identifying(origin.field(), opened(column, stored));
    return value == null ? "" : Values.text(value);
  }

  private @Nullable Object opened(KeyColumn key, @Nullable Object stored) {
    if (terms.isLocked(key.field(), stored)) {
      throw new Refusal(
          key.field().path()
              + " holds a ciphertext that our key does not open. Restore encryption.key from your"
              + " backup.");
    }
    return stored;
  }

  private void scan(Snapshot snapshot, Consumer<Map<String, @Nullable Object>> action) {
    if (!snapshot.schema().has(origin.field().steps())) {
      throw new Refusal(
          origin.field().path()
              + " is in the contract and not in the table. Mend the contract or the link.");
    }
    List<String> columns =
        Stream.of(idPaths, otherPaths, List.of(origin.field().steps()))
            .flatMap(List::stream)
            .map(FieldPath::first)
            .toList();
    snapshot.forEachRow(columns, action);
  }

  /**
   * For each key column, its values in the source's rows that have a given value, and which that
   * was.
   */
  Map<KeyColumn, Map<String, Set<String>>> keysBeside(
      Collection<String> values, List<KeyColumn> keys) {
    Map<Term, Set<String>> given = new HashMap<>();
    values.forEach(
        value ->
            terms
                .ofLink(type, link, value)
                .forEach(term -> given.computeIfAbsent(term, same -> new HashSet<>()).add(value)));

    FieldPath path = column.field().steps().folded();
    Map<KeyColumn, Map<String, Set<String>>> found = new HashMap<>();
    Set<String> unseen = new HashSet<>(values);
    boolean[] foreignHashes = {false};
    boolean remasked =
        Connectors.open(deployment, origin.table())
            .current()
            .filter(now -> RemaskMarks.columns(now).contains(column.field().path()))
            .isPresent();
    scanOrRefuse(
        deployment,
        origin.table(),
        Stream.concat(Stream.of(column), keys.stream()).toList(),
        row -> {
          foreignHashes[0] =
              foreignHashes[0]
                  || (!remasked
                      && row.get(Schema.INGESTED_AT) == null
                      && (link.match() != SubjectType.Match.EXACT
                          || column.field().isMaskedBy(Masking.Strategy.HASH))
                      && path.valuesIn(row)
                          .anyMatch(
                              value ->
                                  value instanceof String text && DIGEST.matcher(text).matches()));
          List<String> mine =
              values(row)
                  .flatMap(value -> terms.inCell(column, opened(column, value)).stream())
                  .flatMap(term -> given.getOrDefault(term, Set.of()).stream())
                  .toList();
          mine.forEach(unseen::remove);
          for (KeyColumn key : mine.isEmpty() ? List.<KeyColumn>of() : keys) {
            Object beside =
                terms.identifying(
                    key.field(), opened(key, key.field().steps().folded().valueIn(row)));
            if (beside != null) {
              found
                  .computeIfAbsent(key, same -> new HashMap<>())
                  .computeIfAbsent(
                      IdText.forLedger(CanonicalText.of(beside)), same -> new HashSet<>())
                  .addAll(mine);
            }
          }
        });
    if (foreignHashes[0] && !unseen.isEmpty()) {
      throw new Refusal(
          link.from().text()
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
    Optional<Snapshot> snapshot = Connectors.open(deployment, table).current();
    if (snapshot.isEmpty() && table.contract().enabled()) {
      throw new Refusal("The table " + table.name() + " is missing.");
    }
    snapshot.ifPresent(
        found -> {
          for (KeyColumn column : columns) {
            boolean hidden = column.field().masking().isPresent() && column.obstacle().isPresent();
            if (hidden
                || !found.schema().has(column.field().steps())
                || TableMarks.hasOtherTokens(found, deployment.keys())) {
              throw new Refusal(
                  table.name()
                      + "."
                      + column.field().path()
                      + " is not in the table, or cannot be compared under its masking and today's"
                      + " keys.");
            }
          }
          found.forEachRow(
              Stream.concat(
                      Stream.of(Schema.INGESTED_AT),
                      columns.stream().map(column -> column.field().steps().first()))
                  .toList(),
              action);
        });
  }
}
