package dev.lethe.proof;

import com.google.common.base.Suppliers;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Profiles;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.table.Cluster;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A proof over one table's files, as a cluster's worker gets it. It never prints. */
record ProofTask(
    TableScope.@Nullable Recipe table,
    Sought.Rules rules,
    IdentifierForms.Keyless terms,
    Map<Term, List<SubjectRef>> owners,
    Profiles.Recipe profiles,
    boolean asErased)
    implements Cluster.Work<List<SplitSearch.Count>> {
  @Override
  public Function<Split, List<SplitSearch.Count>> on(Snapshot snapshot) {
    Sought sought =
        new Sought(
            rules, terms.terms(), SubjectMatcher.of(owners, Suppliers.memoize(profiles::profiles)));
    return new SplitSearch(snapshot, table == null ? null : table.scope(), sought, asErased)::in;
  }

  @Override
  public String toString() {
    return "ProofTask[hidden]";
  }
}
