package dev.lethe.search;

import com.google.common.base.Suppliers;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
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

/** A search of one table's files, as a cluster's worker gets it. It never prints. */
record SearchTask(
    TableScope.Recipe table,
    List<KeyColumn> linkSources,
    IdentifierForms.Keyless terms,
    Map<Term, List<SubjectRef>> owners,
    Profiles.Recipe profiles,
    boolean byAge)
    implements Cluster.Work<Findings.OfFile> {
  @Override
  public Function<Split, Findings.OfFile> on(Snapshot snapshot) {
    IdentifierForms keyless = terms.terms();
    FileSearch search =
        new FileSearch(
            linkSources,
            snapshot,
            new TableLayout(table.scope(), keyless, snapshot, byAge),
            keyless,
            SubjectMatcher.of(owners, Suppliers.memoize(profiles::profiles)));
    return file -> search.search(file).ofFile();
  }

  @Override
  public String toString() {
    return "Searching[" + table.contract().table() + "]";
  }
}
