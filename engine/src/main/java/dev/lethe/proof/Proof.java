package dev.lethe.proof;

import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import dev.lethe.targets.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Looks for people in every table and file under the lake or in the catalog, declared or not, and
 * changes nothing. The requests that wait together share one pass.
 */
public final class Proof {
  /** A request that stays open is searched for again and again, and a data file never changes. */
  private static final int REMEMBERED_SEARCHES = 4;

  private static final int REMEMBERED_FILES = 500_000;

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

  private final Deployment deployment;
  private final Cluster cluster;
  private final Cache<Set<Object>, Map<HashCode, Piece.Answer>> earlier =
      CacheBuilder.newBuilder().maximumSize(REMEMBERED_SEARCHES).build();

  public Proof(Deployment deployment, Cluster cluster) {
    this.deployment = deployment;
    this.cluster = cluster;
  }

  /**
   * Searches current data, in which what the contracts erase counts as gone. For plans, it also
   * reads the old files and logs that no purge will clean.
   */
  public Result search(List<Job> jobs) {
    return search(
        jobs,
        jobs.stream().allMatch(Job::isPlan) ? ProofPass.Reach.FORETELLING : ProofPass.Reach.CURRENT,
        ProofPass::overAll);
  }

  /** The same of one table's current rows, or one copy's files. */
  public Result search(List<Job> jobs, TableScope table) {
    return search(jobs, ProofPass.Reach.CURRENT, pass -> pass.over(table));
  }

  /** The same of all current data, for people who have no request. Nothing is remembered. */
  public Result search(Sought sought) {
    return isOn()
        ? new ProofPass(deployment, cluster, sought, ProofPass.Reach.CURRENT, newMemory()).overAll()
        : Result.NOTHING;
  }

  /** Searches all that is stored, as it is, with every table's old files and log. */
  public Result searchAll(List<Job> jobs) {
    return search(jobs, ProofPass.Reach.EVERYTHING, ProofPass::overAll);
  }

  private Result search(List<Job> jobs, ProofPass.Reach reach, Function<ProofPass, Result> run) {
    if (!isOn()) {
      return Result.NOTHING;
    }
    Map<HashCode, Piece.Answer> known =
        earlier
            .asMap()
            .computeIfAbsent(jobs.stream().map(Proof::basis).collect(toSet()), same -> newMemory());
    return run.apply(new ProofPass(deployment, cluster, sought(jobs), reach, known));
  }

  private boolean isOn() {
    return deployment.settings().erasure().deepSearch();
  }

  private static Map<HashCode, Piece.Answer> newMemory() {
    return CacheBuilder.newBuilder()
        .maximumSize(REMEMBERED_FILES)
        .<HashCode, Piece.Answer>build()
        .asMap();
  }

  private Sought sought(List<Job> jobs) {
    Map<SubjectRef, SubjectType> types = new HashMap<>();
    jobs.forEach(job -> job.subjects().forEach(subject -> types.put(subject, job.type())));
    Set<SubjectRef> guests = jobs.stream().flatMap(job -> job.guests().stream()).collect(toSet());
    return new Sought(
        Sought.Rules.of(deployment, types, guests),
        new IdentifierForms(deployment),
        Job.together(jobs));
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
}
