package dev.lethe.targets.table;

import com.google.common.base.Suppliers;
import dev.lethe.commit.Fences;
import dev.lethe.commit.TableCommits;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.purge.TablePurges;
import dev.lethe.recheck.TableRecheck;
import dev.lethe.request.LedgerState;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Findings;
import dev.lethe.search.Obstacle;
import dev.lethe.search.TableSurvey;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.table.Cluster;
import dev.lethe.table.Connectors;
import dev.lethe.table.ContractDrift;
import dev.lethe.table.Discovery;
import dev.lethe.table.OldData;
import dev.lethe.table.OpenTables;
import dev.lethe.table.Snapshot;
import dev.lethe.targets.FreeNumbers;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The tables that the contracts name. */
public final class ContractTables implements TargetKind {
  private final Deployment deployment;
  private final OpenTables tables;
  private final LedgerState book;
  private final Fences fences;
  private final TableCommits commits;
  private final TablePurges purges;
  private final Cluster cluster;

  public ContractTables(
      Deployment deployment,
      LedgerState book,
      Fences fences,
      TableCommits commits,
      TablePurges purges,
      Cluster cluster) {
    this.cluster = cluster;
    this.deployment = deployment;
    this.tables = new OpenTables(deployment);
    this.book = book;
    this.fences = fences;
    this.commits = commits;
    this.purges = purges;
  }

  @Override
  public List<Target> open(Query query) {
    if (!query.types().isEmpty()) {
      Connectors.pin(deployment);
    }
    // One survey reads all the tables side by side, and one table's hashes can prove another's
    // salt.
    Supplier<TableSurvey> survey =
        Suppliers.memoize(
            () ->
                new TableSurvey(
                    deployment, query.types(), query.people(), query.byAge(), tables, cluster));
    Supplier<TableRecheck> recheck =
        Suppliers.memoize(() -> new TableRecheck(deployment, book, query));
    Clones clones = Connectors.clones(deployment);
    FreeNumbers numbers = new FreeNumbers(deployment);
    return deployment.tables().stream()
        .<Target>map(scope -> new TableTarget(scope, query, survey, recheck, clones, numbers))
        .toList();
  }

  @Override
  public void settle() {
    commits.settleAll();
  }

  @Override
  public List<Outcome.Gap> notCovered() {
    Discovery found = Connectors.discover(deployment);
    return Stream.of(
            found.tables().values().stream().map(name -> new Outcome.Gap("no_contract", name)),
            found.unlisted().keySet().stream().map(name -> new Outcome.Gap("unlisted", name)),
            found.otherFormats().stream().map(name -> new Outcome.Gap("other_format", name)))
        .flatMap(gaps -> gaps)
        .sorted(Comparator.comparing(Outcome.Gap::name))
        .toList();
  }

  private final class TableTarget implements Target {
    private final TableScope scope;
    private final Query query;
    private final Supplier<TableSurvey> survey;
    private final Supplier<TableRecheck> recheck;
    private final Clones clones;
    private final Supplier<Optional<String>> otherReaders = Suppliers.memoize(this::otherReaders);
    private final FreeNumbers numbers;

    TableTarget(
        TableScope scope,
        Query query,
        Supplier<TableSurvey> survey,
        Supplier<TableRecheck> recheck,
        Clones clones,
        FreeNumbers numbers) {
      this.numbers = numbers;
      this.scope = scope;
      this.query = query;
      this.survey = survey;
      this.recheck = recheck;
      this.clones = clones;
    }

    @Override
    public String name() {
      return scope.name();
    }

    @Override
    public TableScope scope() {
      return scope;
    }

    @Override
    public Search search() {
      return otherReaders
          .get()
          .<Search>map(why -> new Search.Unreadable(new Obstacle(Reason.OTHER_READERS, why)))
          .or(() -> findings().map(found -> new TableFindings(found, survey.get().reach())))
          .or(() -> survey.get().failure(scope).map(Search.Unreadable::new))
          .orElse(
              new Search.Missing(
                  "There is no Delta table where the contract points. Create it ('lethe table"
                      + " create'), or set 'enabled: false' under 'extensions: dev.lethe'."));
    }

    @Override
    public Erasure erasure(List<Job> jobs, ActiveHolds holds) {
      return new TableErasure(
          deployment, fences, commits, purges.compute(), survey.get(), scope, jobs, holds, numbers);
    }

    @Override
    public boolean fenceSink() {
      boolean streamed =
          findings()
              .filter(found -> Fences.isStreamed(deployment, scope, found.snapshot()))
              .isPresent();
      if (streamed) {
        fences.fence(tables.of(scope));
      }
      return streamed;
    }

    @Override
    public Optional<Rechecked> recheck(List<CoverageCheck.Knowledge> known) {
      return recheck.get().of(scope, known);
    }

    @Override
    public OldData oldData() {
      return new OldData() {
        @Override
        public long removeFiles(long verified) {
          return purges
              .files(scope, clones)
              .purge(verified, survey.get().search(scope), query.people());
        }

        @Override
        public Optional<String> remains(long kept, Instant appliedAt) {
          return purges.log(scope).obstacle(kept, appliedAt);
        }

        @Override
        public void sweep(long kept) {
          purges.files(scope, clones).sweep(kept, null);
        }
      };
    }

    // Also for a table that is out of scope: it is so when its contract knows of no personal
    // column.
    @Override
    public List<Outcome.Gap> notCovered() {
      try {
        return findings()
            .map(Findings::snapshot)
            .or(() -> tables.of(scope).current())
            .filter(snapshot -> !ContractDrift.undeclared(scope.contract(), snapshot).isEmpty())
            .map(snapshot -> List.of(new Outcome.Gap("undeclared_columns", name())))
            .orElse(List.of());
      } catch (Refusal unreadable) {
        // Its own outcome says so if it is in scope, and 'lethe doctor' does in any case.
        return List.of();
      }
    }

    // Also where the log's files have nobody: the other readers may still be on older ones.
    private Optional<String> otherReaders() {
      return scope.contract().erasure() == ErasureStrategy.NOT_APPLICABLE
          ? Optional.empty()
          : findings().map(Findings::snapshot).flatMap(Snapshot::otherReaders);
    }

    private Optional<Findings> findings() {
      return survey.get().findings(scope);
    }
  }
}
