package dev.lethe.targets.table;

import com.google.common.base.Suppliers;
import dev.lethe.commit.TableCommits;
import dev.lethe.ledger.Outcome;
import dev.lethe.recheck.TableRecheck;
import dev.lethe.request.EraserTerm;
import dev.lethe.search.TableSurvey;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Clones;
import dev.lethe.table.Connectors;
import dev.lethe.table.Discovery;
import dev.lethe.table.OpenTables;
import dev.lethe.targets.FreeNumbers;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** The tables that the contracts name. */
public final class ContractTables implements TargetKind {
  /**
   * What the tables share within one query. One survey reads them side by side, and one table's
   * hashes can prove another's salt.
   */
  record Shared(
      Query query,
      Supplier<TableSurvey> survey,
      Supplier<TableRecheck> recheck,
      Clones clones,
      FreeNumbers numbers,
      TableCommits commits) {}

  private final EraserTerm term;
  private final Deployment deployment;
  private final OpenTables tables;
  private final TableCommits commits;

  public ContractTables(EraserTerm term) {
    this.term = term;
    this.deployment = term.deployment();
    this.tables = new OpenTables(deployment);
    this.commits = new TableCommits(term);
  }

  @Override
  public List<Target> open(Query query) {
    if (!query.types().isEmpty()) {
      Connectors.pin(deployment);
    }
    Shared shared =
        new Shared(
            query,
            Suppliers.memoize(
                () ->
                    new TableSurvey(
                        deployment,
                        query.types(),
                        query.people(),
                        query.byAge(),
                        tables,
                        term.cluster())),
            Suppliers.memoize(() -> new TableRecheck(deployment, term.book(), query)),
            Connectors.clones(deployment),
            new FreeNumbers(deployment),
            commits);
    return deployment.tables().stream()
        .<Target>map(scope -> new TableTarget(term, scope, shared))
        .toList();
  }

  @Override
  public void settle() {
    commits.settleAll();
  }

  @Override
  public List<Outcome.Gap> notCovered() {
    Discovery found = Connectors.discover(deployment);
    List<Outcome.Gap> gaps = new ArrayList<>();
    found.tables().values().forEach(name -> gaps.add(new Outcome.Gap("no_contract", name)));
    found.unlisted().keySet().forEach(name -> gaps.add(new Outcome.Gap("unlisted", name)));
    found.otherFormats().forEach(name -> gaps.add(new Outcome.Gap("other_format", name)));
    gaps.sort(Comparator.comparing(Outcome.Gap::name));
    return gaps;
  }
}
