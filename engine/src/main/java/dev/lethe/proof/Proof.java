package dev.lethe.proof;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.settings.Place;
import dev.lethe.settings.SubjectType;
import dev.lethe.store.Listing;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.HashOnly;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.table.Cluster;
import dev.lethe.table.Connectors;
import dev.lethe.table.Discovery;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.targets.Job;
import dev.lethe.text.Progress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Looks for people in every table under the lake or in the catalog, declared or not, and changes
 * nothing. The requests that wait together share one pass.
 */
public final class Proof {
  /** A request that stays open is searched for again and again, and a data file never changes. */
  private static final int REMEMBERED_SEARCHES = 4;

  /** In so many rows of a site. */
  public record Hit(Site site, Sighting sighting, long rows) {}

  /**
   * What a search came to.
   *
   * @param unsearched for each table or folder that could not be read, why
   * @param withoutContract the tables that were read, and have no contract
   */
  public record Result(
      List<Hit> hits,
      Map<String, String> unsearched,
      List<String> withoutContract,
      Coverage coverage) {
    static final Result NOTHING =
        new Result(List.of(), Map.of(), List.of(), new Coverage(0, 0, 0, Map.of()));
  }

  /**
   * All that a result stands on, whether it was read now or remembered.
   *
   * @param places tables, copies, and folders of loose files
   * @param passedOver how many files are neither text nor a table, by the name of their site
   */
  public record Coverage(long places, long files, long bytes, Map<String, Long> passedOver) {}

  /** One file's search. Its answer stays the same for as long as its identity does. */
  private record Piece(Site site, String identity, Supplier<List<SplitSearch.Count>> search) {}

  private final Deployment deployment;
  private final Cluster cluster;
  private final Cache<List<Object>, Map<String, List<SplitSearch.Count>>> earlier =
      CacheBuilder.newBuilder().maximumSize(REMEMBERED_SEARCHES).build();

  public Proof(Deployment deployment, Cluster cluster) {
    this.deployment = deployment;
    this.cluster = cluster;
  }

  public Result search(List<Job> jobs) {
    return deployment.settings().erasure().deepSearch() ? new Pass(jobs).run() : Result.NOTHING;
  }

  /** The same of one table. */
  public Result search(List<Job> jobs, TableScope table) {
    Site site = new Site(table.name(), table, deployment.folder(table.contract()));
    return deployment.settings().erasure().deepSearch()
        ? new Pass(jobs).run(List.of(site))
        : Result.NOTHING;
  }

  /**
   * What is known of a job's people only ever grows, so its amount tells whether an earlier search
   * holds.
   */
  private static Object basis(Job job) {
    return List.of(
        job.state().id(),
        job.hasIds(),
        job.termsBySubject().values().stream().mapToInt(List::size).sum(),
        job.profiles().recipe().facts().size());
  }

  private final class Pass {
    private final Sought sought;
    private final Map<String, List<SplitSearch.Count>> known;
    private final Map<String, String> unsearched = new ConcurrentHashMap<>();

    Pass(List<Job> jobs) {
      Map<SubjectRef, SubjectType> types = new HashMap<>();
      jobs.forEach(job -> job.subjects().forEach(subject -> types.put(subject, job.type())));
      Set<SubjectRef> guests = jobs.stream().flatMap(job -> job.guests().stream()).collect(toSet());
      this.sought =
          new Sought(
              Sought.Rules.of(deployment, types, guests),
              new IdentifierForms(deployment),
              Job.together(jobs));
      this.known =
          earlier
              .asMap()
              .computeIfAbsent(
                  jobs.stream().map(Proof::basis).toList(), same -> new ConcurrentHashMap<>());
    }

    Result run() {
      return run(tables());
    }

    Result run(List<Site> sites) {
      List<Piece> pieces =
          sites.parallelStream()
              .flatMap(site -> guarded(site, () -> piecesOf(site)).stream())
              .toList();
      Progress progress =
          new Progress(
              "Deep search", pieces.size(), "file", LoggerFactory.getLogger(Proof.class)::info);
      List<Hit> hits =
          pieces.parallelStream()
              .flatMap(
                  piece -> {
                    List<SplitSearch.Count> counts = guarded(piece.site(), () -> countsOf(piece));
                    progress.step();
                    return counts.stream()
                        .map(count -> new Hit(piece.site(), count.sighting(), count.rows()));
                  })
              .toList();
      return new Result(
          hits,
          unsearched,
          sites.stream()
              .filter(site -> site.scope() == null && !unsearched.containsKey(site.name()))
              .map(Site::name)
              .sorted()
              .toList(),
          new Coverage(sites.size(), pieces.size(), 0, Map.of()));
    }

    private List<SplitSearch.Count> countsOf(Piece piece) {
      List<SplitSearch.Count> found =
          requireNonNullElseGet(known.get(piece.identity()), piece.search());
      known.put(piece.identity(), found);
      return found;
    }

    private List<Piece> piecesOf(Site site) {
      TableScope scope = site.scope();
      // Only the catalog can list such a table. Its storage may not be mounted here.
      boolean mustExist = scope == null && !site.place().startsWith(deployment.settings().lake());
      Snapshot snapshot = Connectors.open(site.place()).currentForProof(mustExist).orElse(null);
      if (snapshot == null) {
        return List.of();
      }
      String prefix = site.name() + " " + Hmac.sha256(snapshot.schemaText()) + " ";
      List<Split> files = snapshot.splits();
      // People who are known by digests or hashes alone, or are in a copy, are found with a key,
      // which stays here.
      Map<Term, List<SubjectRef>> owners = sought.people.listed().orElse(null);
      if (owners != null
          && !owners.containsKey(HashOnly.MARK)
          && (scope == null || scope.copyOf().isEmpty())) {
        cluster
            .run(
                snapshot,
                files.stream()
                    .filter(file -> !known.containsKey(prefix + file.identity()))
                    .toList(),
                () ->
                    new ProofTask(
                        scope == null ? null : scope.recipe(),
                        sought.rules,
                        sought.terms.keyless(),
                        owners,
                        sought.profiles.recipe()))
            .forEach((identity, counts) -> known.put(prefix + identity, counts));
      }
      SplitSearch search = new SplitSearch(snapshot, scope, sought);
      return files.stream()
          .map(file -> new Piece(site, prefix + file.identity(), () -> search.in(file)))
          .toList();
    }

    private List<Site> tables() {
      Map<Place, Site> byFolder = new LinkedHashMap<>();
      for (TableScope scope : deployment.tables()) {
        deployment
            .findPlace(scope)
            .ifPresent(
                folder ->
                    byFolder.putIfAbsent(
                        Listing.real(folder), new Site(scope.name(), scope, folder)));
      }
      Discovery found = Connectors.discover(deployment);
      found
          .tables()
          .forEach(
              (folder, name) ->
                  byFolder.putIfAbsent(Listing.real(folder), new Site(name, null, folder)));
      unsearched.putAll(found.unlisted());
      return List.copyOf(byFolder.values());
    }

    private <T> List<T> guarded(Site site, Supplier<List<T>> step) {
      try {
        return step.get();
      } catch (RuntimeException failure) {
        Interrupted.rethrow(failure);
        unsearched.putIfAbsent(site.name(), Faults.describe(failure));
        return List.of();
      }
    }
  }
}
