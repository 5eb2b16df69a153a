package dev.lethe.hold;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.lethe.fault.Faults;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.link.KnownPeople;
import dev.lethe.link.LinkResolver;
import dev.lethe.request.SealedIds;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that the tables tell of the people under a hold: their links, and their ids of other types.
 */
public final class HeldSubjects {
  private final Deployment deployment;
  private final IdentifierForms terms;
  private final List<Event.HoldPlaced> before;
  private final List<Event.HoldPlaced> holds;
  private final Set<SubjectType> types = new LinkedHashSet<>();

  /**
   * Why a held person's values could not be learnt, by the type and kind of the key columns that
   * have them.
   */
  private final Map<List<String>, String> unlearnt = new HashMap<>();

  private HeldPeople people;

  /** With no hold on subjects, it reads nothing. */
  public HeldSubjects(Deployment deployment, List<Holds.Hold> active) {
    this.deployment = deployment;
    this.terms = new IdentifierForms(deployment);
    this.before = HeldPeople.onSubjects(active);
    this.holds = new ArrayList<>(before);
    this.people = new HeldPeople(deployment.keys(), holds);
    Deque<SubjectType> waiting =
        before.stream()
            .map(Event.HoldPlaced::subjectType)
            .distinct()
            .flatMap(name -> Stream.ofNullable(deployment.settings().subjects().get(name)))
            .collect(Collectors.toCollection(ArrayDeque::new));
    while (!waiting.isEmpty()) {
      SubjectType type = waiting.remove();
      if (types.add(type)) {
        learnLinks(type);
        waiting.addAll(learnIds(type));
      }
    }
  }

  private void learnLinks(SubjectType type) {
    LinkResolver resolver = new LinkResolver(deployment, type);
    Map<String, String> failed =
        resolver.follow(
            () -> people,
            LinkResolver.SharedValues.INCLUDED,
            (link, found) -> learn(found, value -> KnownPeople.termsOf(type, terms, value)));
    Map<String, String> blind = new HashMap<>();
    for (SubjectType.Link link : type.links()) {
      for (Deployment.Origin origin : deployment.origins(link)) {
        TableScope source = origin.table();
        cannotLearn(
                source,
                () ->
                    Optional.ofNullable(failed.get(link.name()))
                        .or(() -> unsearchable(source, type)))
            .ifPresent(why -> blind.putIfAbsent(link.name(), why));
      }
    }
    resolver
        .withDependents(blind)
        .forEach((link, why) -> unlearnt.put(List.of(type.name(), link), why));
  }

  /** Answers the other types by which these people are known. */
  private List<SubjectType> learnIds(SubjectType type) {
    // The streams cannot read the ids of a hold that an earlier Lethe placed.
    boolean ownToo =
        before.stream()
            .anyMatch(hold -> hold.digests() == null && type.name().equals(hold.subjectType()));
    List<SubjectType> others = new ArrayList<>();
    for (TableScope table : deployment.tables()) {
      for (KeyColumn id : table.keyColumns()) {
        boolean wanted =
            id.type().equals(type)
                ? ownToo && table.keys(type).stream().filter(KeyColumn::isId).count() == 1
                : table.isSamePerson(type, id.type());
        if (wanted && id.isId() && id.isLast() && id.obstacle().isEmpty()) {
          cannotLearn(
                  table,
                  () -> {
                    learn(
                        new LinkResolver(deployment, type).valuesIn(table, id, people),
                        value -> terms.ofId(id.type(), value.value()));
                    return unsearchable(table, type);
                  })
              .filter(why -> !id.type().equals(type))
              .ifPresent(why -> unlearnt.put(List.of(id.type().name(), ""), why));
          others.add(id.type());
        }
      }
    }
    return others;
  }

  /** Adds the values to their holds, and answers whether any was new. */
  private boolean learn(Set<SealedIds.Link> values, Function<SealedIds.Link, Set<Term>> forms) {
    List<Event.HoldPlaced> known = List.copyOf(holds);
    values.stream()
        .collect(groupingBy(value -> (int) value.subject().bits()))
        .forEach(
            (place, found) -> {
              Event.HoldPlaced hold = holds.get(place);
              Set<String> digests = new TreeSet<>(requireNonNullElse(hold.digests(), List.of()));
              found.stream()
                  .flatMap(value -> forms.apply(value).stream())
                  .forEach(term -> digests.add(HeldPeople.digest(deployment.keys(), term)));
              holds.set(place, hold.withDigests(List.copyOf(digests)));
            });
    people = new HeldPeople(deployment.keys(), holds);
    return !holds.equals(known);
  }

  /** The problem that a read of a source answers, or fails with. */
  private static Optional<String> cannotLearn(TableScope source, Supplier<Optional<String>> read) {
    String cannot = "What " + source.name() + " knows of them cannot be learnt. ";
    try {
      return read.get().map(why -> cannot + why);
    } catch (RuntimeException failure) {
      return Optional.of(cannot + Faults.describe(failure));
    }
  }

  // Finding no held person in a table is no proof if it is missing, or its ids cannot be compared.
  private Optional<String> unsearchable(TableScope source, SubjectType type) {
    Optional<Snapshot> snapshot = Connectors.open(deployment, source).current();
    if (snapshot.isEmpty()) {
      return Optional.of("That table is missing.").filter(why -> source.contract().enabled());
    }
    Findings found =
        new TableSearch(deployment, source, SubjectMatcher.NOBODY, false).at(snapshot.get());
    return new CoverageCheck(deployment, Map.of(source.name(), found))
        .keyProblem(found, List.of(knowledge(type)));
  }

  private CoverageCheck.Knowledge knowledge(SubjectType type) {
    return new CoverageCheck.Knowledge(type, false, hasOtherSalt(), false, Set.of(), Map.of());
  }

  private boolean hasOtherSalt() {
    return holds.stream().anyMatch(hold -> !hold.salt().equals(deployment.saltFingerprint()));
  }

  public boolean isEmpty() {
    return holds.isEmpty();
  }

  public SubjectMatcher people() {
    return people;
  }

  /** The holds of which more is known now than the ledger says. */
  public List<Event.HoldPlaced> grown() {
    return IntStream.range(0, holds.size())
        .filter(i -> !holds.get(i).equals(before.get(i)))
        .mapToObj(holds::get)
        .toList();
  }

  Set<SubjectType> types() {
    return types;
  }

  /** The held people's types that have a key column in a table. */
  public List<SubjectType> typesIn(TableScope table) {
    return types.stream().filter(type -> !table.keyColumns(type).isEmpty()).toList();
  }

  /** Why a held person's row could go unseen in a table, if that is so. */
  public Optional<String> blindSpot(Findings found, CoverageCheck reach) {
    TableScope table = found.layout().scope();
    return reach
        .keyProblem(found, typesIn(table).stream().map(this::knowledge).toList())
        .map(this::cannotTell)
        .or(() -> unlearnt(table));
  }

  public Optional<String> unlearnt(TableScope table) {
    return table.payload().orElse(table).keyColumns().stream()
        .flatMap(key -> Stream.ofNullable(unlearnt.get(List.of(key.type().name(), key.kind()))))
        .findFirst()
        .map(this::cannotTell);
  }

  private String cannotTell(String why) {
    return "Subjects are under a legal hold, and their rows cannot be told from others here. "
        + why
        + (hasOtherSalt() ? " Place the holds again under today's salt." : "");
  }
}
