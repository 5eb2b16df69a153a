package dev.lethe.targets.table;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.lethe.commit.Fences;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Retention;
import dev.lethe.purge.FilePurge;
import dev.lethe.purge.LogPurge;
import dev.lethe.request.EraserTerm;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Findings;
import dev.lethe.search.Obstacle;
import dev.lethe.search.TableSurvey;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ContractDrift;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import dev.lethe.targets.Target;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** One table, opened for one query. */
final class TableTarget implements Target {
  private final EraserTerm term;
  private final TableScope scope;
  private final ContractTables.Shared shared;
  private final Supplier<Search> first = Suppliers.memoize(this::firstSearch);

  TableTarget(EraserTerm term, TableScope scope, ContractTables.Shared shared) {
    this.term = term;
    this.scope = scope;
    this.shared = shared;
  }

  @Override
  public TableScope scope() {
    return scope;
  }

  @Override
  public Search search() {
    return first.get();
  }

  private Search firstSearch() {
    Findings found = survey().findings(scope).orElse(null);
    if (found == null) {
      return survey()
          .failure(scope)
          .<Search>map(Search.Unreadable::new)
          .orElse(
              new Search.Missing(
                  "There is no Delta table where the contract points. Create it ('lethe table"
                      + " create'), or set 'enabled: false' under 'extensions: dev.lethe'."));
    }
    // Also where the log's files have nobody: the other readers may still be on older ones.
    Optional<String> otherReaders =
        scope.contract().erasure() == ErasureStrategy.NOT_APPLICABLE
            ? Optional.empty()
            : found.snapshot().otherReaders();
    return otherReaders.isPresent()
        ? new Search.Unreadable(new Obstacle(Reason.OTHER_READERS, otherReaders.get()))
        : new TableFindings(found, survey().reach());
  }

  @Override
  public Erasure erasure(List<Job> jobs, ActiveHolds holds) {
    return new TableErasure(term, shared, scope, jobs, holds);
  }

  @Override
  public boolean fenceSink() {
    Fences fences = new Fences(term);
    boolean streamed =
        survey()
            .findings(scope)
            .filter(found -> fences.isStreamed(scope, found.snapshot()))
            .isPresent();
    if (streamed) {
      fences.fence(survey().table(scope));
    }
    return streamed;
  }

  @Override
  public Optional<Rechecked> recheck(List<CoverageCheck.Knowledge> known) {
    return shared.recheck().get().of(scope, known);
  }

  @Override
  public OldData oldData() {
    return new OldData() {
      @Override
      public long removeFiles(long verified) {
        return new FilePurge(term, scope, shared.clones())
            .purge(verified, survey().search(scope), shared.query().people());
      }

      @Override
      public Optional<String> remains(long kept, Instant appliedAt, Set<Place> telling) {
        return new LogPurge(term, scope).obstacleToErasure(kept, appliedAt, real(telling));
      }

      @Override
      public long removeFound(Set<Place> files, boolean isInLiveRows, long kept) {
        ErasedPeople erased = new ErasedPeople(term);
        if (erased.isTableHeld(name()) || erased.oldFilesKeepHeldSubject(name())) {
          throw new Blocked(Reason.LEGAL_HOLD, "A legal hold keeps the table's old files.");
        }
        return new FilePurge(term, scope, shared.clones())
            .removeFound(real(files), !isInLiveRows, kept);
      }

      @Override
      public void sweep(long kept) {
        new FilePurge(term, scope, shared.clones()).sweep();
        new LogPurge(term, scope).sweep();
      }
    };
  }

  @Override
  public Retention deleteExpired(Event.RetentionAsked asked) {
    return new TableExpiry(term, scope, shared).delete(asked);
  }

  @Override
  public Retention purgeExpired(Retention run, Instant deletedAt) {
    return new TableExpiry(term, scope, shared).purge(run, deletedAt);
  }

  // Also for a table that is out of scope: it is so when its contract knows of no personal column.
  @Override
  public List<Outcome.Gap> notCovered() {
    try {
      return survey()
          .findings(scope)
          .map(Findings::snapshot)
          .or(() -> survey().table(scope).current())
          .filter(snapshot -> !ContractDrift.undeclared(scope.contract(), snapshot).isEmpty())
          .map(snapshot -> List.of(new Outcome.Gap("undeclared_columns", name())))
          .orElse(List.of());
    } catch (Refusal unreadable) {
      // Its own outcome says so if it is in scope, and 'lethe doctor' does in any case.
      return List.of();
    }
  }

  private TableSurvey survey() {
    return shared.survey().get();
  }

  private static Set<Place> real(Set<Place> files) {
    return files.stream().map(Listing::real).collect(toSet());
  }
}
