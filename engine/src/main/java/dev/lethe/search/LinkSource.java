package dev.lethe.search;

import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.FieldPath;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Refusal;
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
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Learns the values of one link from a table whose rows the id, or other links, tell apart. */
public final class LinkSource {
  private record Candidate(SubjectRef subject, String value) {}

  private final Deployment deployment;
  private final IdentifierForms terms;
  private final SubjectType type;
  private final SubjectType.Link link;
  private final Deployment.Origin origin;
  private final List<KeyColumn> ids;
  private final List<FieldPath> idPaths;

  private final List<KeyColumn> otherLinks;
  private final List<FieldPath> otherPaths;
  private boolean wentByLinks;

  public LinkSource(Deployment deployment, SubjectType type, SubjectType.Link link) {
    this.deployment = deployment;
    this.terms = new IdentifierForms(deployment);
    this.type = type;
    this.link = link;
    this.origin = deployment.origin(link);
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

  /** The columns of a table from which links are learnt. */
  public static List<KeyColumn> in(Deployment deployment, TableScope table) {
    return deployment.settings().subjects().values().stream()
        .flatMap(
            type ->
                type.links().stream()
                    .filter(link -> deployment.origin(link).table().name().equals(table.name()))
                    .map(link -> new KeyColumn(type, link, deployment.origin(link).field())))
        .toList();
  }

  /** The values that the table holds under one of these people's ids, and under no other id. */
  public Set<SealedIds.Link> learn(SubjectMatcher people) {
    return learn(people, false);
  }

  /** Whether some row had no id, so that more may be learnt here once other links are known. */
  public boolean wentByLinks() {
    return wentByLinks;
  }

  /** For a hold, where keeping too much is the lesser harm. */
  public Set<SealedIds.Link> learnSharedToo(SubjectMatcher people) {
    return learn(people, true);
  }

  private Set<SealedIds.Link> learn(SubjectMatcher people, boolean sharedToo) {
    Optional<Snapshot> snapshot = LakeTable.of(deployment, origin.table().contract()).latest();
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
    if (!candidates.isEmpty() && !sharedToo) {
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
    KeyColumn column = new KeyColumn(type, link, origin.field());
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
    if (terms.isLocked(origin.field(), stored)) {
      throw new Refusal(
          origin.field().path()
              + " holds a ciphertext that our key does not open. Restore encryption.key from your"
              + " backup.");
    }
    Object value = terms.identifying(origin.field(), stored);
    return value == null ? "" : Values.text(value);
  }

  private void scan(Snapshot snapshot, Consumer<Map<String, @Nullable Object>> action) {
    if (DeltaTypes.find(snapshot.getSchema(), origin.field().steps()).isEmpty()) {
      throw new Refusal(
          origin.field().path()
              + " is in the contract and not in the table. Mend the contract or the link.");
    }
    List<String> columns =
        Stream.of(idPaths, otherPaths, List.of(origin.field().steps()))
            .flatMap(List::stream)
            .map(FieldPath::first)
            .toList();
    TableScan scan = new TableScan(snapshot, columns);
    TableScan.files(snapshot).forEach(file -> scan.read(file, action));
  }
}
