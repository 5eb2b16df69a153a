package dev.lethe.proof;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.Discovery;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.targets.Job;
import dev.lethe.text.Progress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The deep search: reads the text of every table under the lake or in the catalog, and of every
 * contract's.
 */
public final class LakeSearch implements DeepSearch {
  /** A request that stays open is searched for again and again, and a data file never changes. */
  private static final int REMEMBERED_SEARCHES = 4;

  private record Table(String name, @Nullable TableScope scope, Place folder) {}

  private record Work(Table table, TextSearch search, Split file) {}

  private final Deployment deployment;
  private final Cache<List<Object>, Map<String, List<TextSearch.Count>>> earlier =
      CacheBuilder.newBuilder().maximumSize(REMEMBERED_SEARCHES).build();

  public LakeSearch(Deployment deployment) {
    this.deployment = deployment;
  }

  @Override
  public Result search(List<Job> jobs) {
    SubjectMatcher people = Job.together(jobs);
    Identifiers identifiers =
        new Identifiers(
            jobs.stream().map(Job::type).collect(toSet()),
            new IdentifierForms(deployment),
            people.listed().map(Map::keySet));
    Map<String, String> unsearched = new ConcurrentHashMap<>();
    List<Table> tables = tables(unsearched);
    List<Work> work =
        tables.parallelStream()
            .flatMap(
                table ->
                    guarded(table, unsearched, () -> work(table, identifiers, people)).stream())
            .toList();
    Map<String, List<TextSearch.Count>> known =
        earlier
            .asMap()
            .computeIfAbsent(
                jobs.stream().map(LakeSearch::basis).toList(), same -> new ConcurrentHashMap<>());
    Progress progress =
        new Progress(
            "Deep search", work.size(), "file", LoggerFactory.getLogger(LakeSearch.class)::info);
    List<Hit> hits =
        work.parallelStream()
            .flatMap(
                one -> {
                  String key =
                      one.table().name() + " " + one.search().basis() + " " + one.file().identity();
                  List<TextSearch.Count> counts =
                      guarded(
                          one.table(),
                          unsearched,
                          () -> {
                            List<TextSearch.Count> found =
                                requireNonNullElseGet(
                                    known.get(key), () -> one.search().in(one.file()));
                            known.put(key, found);
                            return found;
                          });
                  progress.step();
                  return counts.stream()
                      .map(
                          count ->
                              new Hit(
                                  one.table().name(),
                                  one.table().scope(),
                                  count.column(),
                                  count.declared(),
                                  count.subject(),
                                  count.rows()));
                })
            .toList();
    return new Result(
        hits,
        unsearched,
        tables.stream()
            .filter(table -> table.scope() == null && !unsearched.containsKey(table.name()))
            .map(Table::name)
            .sorted()
            .toList());
  }

  /** A job's terms only ever grow, so their number tells whether an earlier search still holds. */
  private static Object basis(Job job) {
    return List.of(
        job.state().id(),
        job.hasIds(),
        job.termsBySubject().values().stream().mapToInt(List::size).sum());
  }

  private List<Work> work(Table table, Identifiers identifiers, SubjectMatcher people) {
    // Only the catalog can list such a table. Its storage may not be mounted here.
    boolean mustExist =
        table.scope() == null && !table.folder().startsWith(deployment.settings().lake());
    Optional<Snapshot> snapshot = Connectors.open(table.folder()).currentForProof(mustExist);
    if (snapshot.isEmpty()) {
      return List.of();
    }
    TextSearch search = new TextSearch(snapshot.get(), table.scope(), identifiers, people);
    return snapshot.get().splits().stream().map(file -> new Work(table, search, file)).toList();
  }

  private List<Table> tables(Map<String, String> unsearched) {
    Map<Place, Table> byFolder = new LinkedHashMap<>();
    for (TableScope scope : deployment.tables()) {
      deployment
          .findPlace(scope)
          .ifPresent(
              folder ->
                  byFolder.putIfAbsent(
                      Listing.real(folder), new Table(scope.name(), scope, folder)));
    }
    Discovery found = Connectors.discover(deployment);
    found
        .tables()
        .forEach(
            (folder, name) ->
                byFolder.putIfAbsent(Listing.real(folder), new Table(name, null, folder)));
    unsearched.putAll(found.unlisted());
    return List.copyOf(byFolder.values());
  }

  private static <T> List<T> guarded(
      Table table, Map<String, String> unsearched, Supplier<List<T>> step) {
    try {
      return step.get();
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      unsearched.putIfAbsent(table.name(), Faults.describe(failure));
      return List.of();
    }
  }
}
