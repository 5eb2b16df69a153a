package dev.lethe.export;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.FileReading;
import dev.lethe.id.IdText;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.link.IdColumns;
import dev.lethe.link.IdSpaces;
import dev.lethe.link.KnownPeople;
import dev.lethe.link.LinkResolver;
import dev.lethe.profile.ProfileReader;
import dev.lethe.profile.Screen;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.proof.Sought;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import dev.lethe.table.Connectors;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.TableMarks;
import dev.lethe.text.Words;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds people's rows in every table and copy, by their ids and links, as an erasure does. */
public final class SubjectExporter {
  private static final int MOST_ROWS = 200_000;

  /** What one table or copy has. It never prints. */
  public record Part(
      TableScope scope,
      List<Map<String, @Nullable Object>> rows,
      Set<String> leftOut,
      List<String> problems) {
    public String name() {
      return scope.name();
    }

    @Override
    public String toString() {
      return "Part[" + name() + "]";
    }
  }

  /** The undeclared places that hold the people, and the places that could not be searched. */
  public record Elsewhere(List<String> undeclared, List<String> unsearched) {}

  private final Deployment deployment;
  private final SubjectType type;
  private final LinkResolver resolver;
  private final KnownPeople known;
  private final Set<SubjectRef> subjects = new LinkedHashSet<>();
  private final Map<String, String> failedLinks;
  private final Set<String> identifiers = new HashSet<>();
  private final Map<String, String> unprofiled = new ConcurrentHashMap<>();
  private final AtomicInteger rows = new AtomicInteger();

  /** The values are ids or, with a link, that link's. One that several ids have is refused. */
  public SubjectExporter(
      Deployment deployment,
      SubjectType type,
      Optional<SubjectType.Link> link,
      List<String> values) {
    this.deployment = deployment;
    this.type = type;
    refuseIf(IdSpaces.objection(deployment, type).map(why -> why + " Nothing was exported."));
    this.resolver = new LinkResolver(deployment, type);
    this.known = new KnownPeople(type, new IdentifierForms(deployment));
    List<String> ids = link.map(given -> idsOf(given, values)).orElse(values);
    IdColumns columns = new IdColumns(deployment, type);
    refuseIf(columns.objection(ids));
    for (String id : ids) {
      SubjectRef subject = SubjectRefs.of(deployment.keys(), type.name(), id);
      subjects.add(subject);
      known.addId(subject, columns.forms(id));
      known.addFacts(List.of(Fact.id(type.name(), subject, id)));
    }
    identifiers.addAll(ids);
    this.failedLinks =
        resolver.withDependents(
            resolver.follow(this::people, LinkResolver.SharedValues.LEFT_OUT, this::learn));
    known.addFacts(
        ProfileReader.read(
            deployment, type, people(), (table, why) -> unprofiled.put(table.name(), why)));
  }

  /**
   * Their ids, and the links that were learnt, as far as those could not stand in a text by chance.
   */
  public List<String> identifiers() {
    return identifiers.stream()
        .filter(text -> Identifiers.isDistinctive(text) || IdText.isEmail(text))
        .toList();
  }

  private List<String> idsOf(SubjectType.Link link, List<String> values) {

    refuseIf(resolver.objection(link, values));
    Map<String, Set<String>> found = resolver.ids(link, values);
    refuseIf(resolver.stranger(link, found));
    found.forEach(
        (value, ids) -> {
          if (ids.size() > 1) {
            throw new Refusal(
                "A value of the link "
                    + link.name()
                    + " belongs to "
                    + ids.size()
                    + " ids, so nothing was exported. Find out which is the person's, and give"
                    + " that.");
          }
          SealedIds.Link owned = resolver.owned(link, value, ids);
          subjects.add(owned.subject());
          known.addLink(owned);
        });
    return found.values().stream().flatMap(Set::stream).toList();
  }

  private static void refuseIf(Optional<String> objection) {
    if (objection.isPresent()) {
      throw new Refusal(objection.get());
    }
  }

  private boolean learn(SubjectType.Link link, Set<SealedIds.Link> found) {
    int before = known.links().size();
    found.forEach(known::addLink);
    if (!link.keep()) {
      found.forEach(value -> identifiers.add(value.value()));
    }
    return known.links().size() > before;
  }

  private SubjectMatcher people() {
    return KnownPeople.together(List.of(known));
  }

  /** What the deep search finds of them beyond the contracts' reach. No row of it is exported. */
  public Elsewhere elsewhere() {
    Map<SubjectRef, SubjectType> types = Maps.toMap(subjects, subject -> type);
    Set<SubjectRef> withId =
        known.facts().stream()
            .filter(fact -> fact.kind() == Fact.Kind.ID)
            .map(Fact::subject)
            .collect(toSet());
    Sought.Rules rules =
        Sought.Rules.of(deployment, types, Set.copyOf(Sets.difference(subjects, withId)));
    Proof.Result result =
        new Proof(deployment, Cluster.NONE)
            .search(new Sought(rules, new IdentifierForms(deployment), people()));
    Screen screen = screen();
    return new Elsewhere(
        ProofFindings.standing(result.hits()).stream()
            .map(
                hit ->
                    ProofRecord.nameOf(
                        screen.of(hit.site().name()), screen.of(hit.sighting().column())))
            .distinct()
            .sorted()
            .toList(),
        result.unsearched().keySet().stream().map(screen::of).distinct().sorted().toList());
  }

  public Screen screen() {
    return new Screen(List.of(type), new IdentifierForms(deployment), people());
  }

  public List<SubjectRef> subjects() {
    return List.copyOf(subjects);
  }

  /** Also of the tables that have the person's id and no personal field. */
  public List<Part> parts() {
    SubjectMatcher people = people();
    List<Part> parts =
        deployment.tablesAndFolders().stream()
            .filter(scope -> !scope.payload().orElse(scope).keyColumns(type).isEmpty())
            .map(scope -> read(scope, people))
            .toList();
    if (rows.get() > MOST_ROWS) {
      throw new Refusal(
          "The export is over the limit of 200,000 rows. Check the ids, or export fewer at a"
              + " time.");
    }
    return parts;
  }

  private Part read(TableScope scope, SubjectMatcher people) {
    Part part = new Part(scope, new ArrayList<>(), new TreeSet<>(), new ArrayList<>());
    SubjectRows own =
        new SubjectRows(deployment, scope.payload().orElse(scope), type, people, part.leftOut());
    Consumer<Map<?, ?>> take =
        record ->
            own.of(record)
                .filter(row -> rows.incrementAndGet() <= MOST_ROWS)
                .ifPresent(part.rows()::add);
    for (KeyColumn key : scope.payload().orElse(scope).keyColumns(type)) {
      key.obstacle()
          .or(() -> Optional.ofNullable(failedLinks.get(key.kind())))
          .ifPresent(part.problems()::add);
    }
    try {
      if (deployment.findFolder(scope.name()).isPresent()) {
        readFolder(part, own, take);
      } else {
        Optional<Snapshot> snapshot = Connectors.open(deployment, scope).current();
        if (snapshot.isPresent()) {
          readTable(part, snapshot.get(), own, take);
        } else if (scope.contract().enabled()) {
          part.problems().add("The table is missing.");
        }
      }
    } catch (Refusal | UncheckedIOException failure) {
      part.problems().add(Faults.describe(failure));
    }
    if (part.problems().isEmpty() && unprofiled.containsKey(scope.name())) {
      part.problems().add(unprofiled.get(scope.name()));
    }
    return part;
  }

  private void readFolder(Part part, SubjectRows own, Consumer<Map<?, ?>> take) {
    CopyFolder folder = CopyFolder.of(deployment, part.scope());
    FileReading.Action keep =
        record -> {
          take.accept(record);
          return FileReading.Change.NONE;
        };
    long unreadable = 0;
    for (Store.Item file : folder.files()) {
      FileReading reading = new FileReading(own.raw(), keep);
      folder.read(file, reading);
      unreadable += reading.blindSpot().isPresent() ? 1 : 0;
    }
    if (!folder.exists()) {
      part.problems().add("The folder is missing.");
    } else if (unreadable > 0) {
      String files = Words.count(unreadable, "file");
      part.problems().add(files + " cannot be read in full. A plan of an erasure names them.");
    }
  }

  private void readTable(Part part, Snapshot snapshot, SubjectRows own, Consumer<Map<?, ?>> take) {
    TableScope scope = part.scope();
    List<Field> keys =
        scope.payload().isPresent()
            ? scope.textColumns().subList(0, 1)
            : scope.keyColumns(type).stream().map(KeyColumn::field).toList();
    Stream<List<Field>> wholeKeys =
        scope.payload().isPresent()
            ? Stream.of(keys)
            : scope.keys(type).stream().map(KeyColumn::parts);
    if (TableMarks.hasOtherTokens(snapshot, deployment.keys())
        || wholeKeys.noneMatch(
            parts -> parts.stream().map(Field::steps).allMatch(snapshot.schema()::has))) {
      throw new Refusal(
          "The table lacks the columns by which people are found, or was written under another"
              + " token key.");
    }
    List<String> keyNames = keys.stream().map(key -> key.steps().first()).toList();
    if (scope.payload().isPresent()) {
      FieldPath payload = keys.get(0).steps().folded();
      snapshot.forEachRow(keyNames, row -> own.inPayload(payload.valueIn(row)).forEach(take));
    } else {
      Schema schema = snapshot.schema();
      for (Split split : snapshot.splits()) {
        snapshot.readRows(
            split,
            schema.names(),
            KeyFilter.of(keyNames, own::mayBeTheirs),
            (row, number) -> take.accept((Map<?, ?>) requireNonNull(schema.root().respell(row))));
      }
    }
    if (own.sawUncomparable() && scope.copyOf().isEmpty()) {
      part.problems().add("Some ids or links are ciphertexts that our key does not open.");
    }
  }
}
