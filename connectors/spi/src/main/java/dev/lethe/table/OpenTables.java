package dev.lethe.table;

import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One {@link Table} for each contract, so that a log is read again only when it has changed. */
public final class OpenTables {
  private final Deployment deployment;
  private final Map<String, Table> tables = new ConcurrentHashMap<>();

  public OpenTables(Deployment deployment) {
    this.deployment = deployment;
  }

  /** One thread at a time may use each table. */
  public Table of(TableScope scope) {
    // A catalog can point a name at another folder.
    Table now = Connectors.open(deployment, scope);
    return tables.compute(
        scope.name(),
        (name, open) -> open != null && open.place().equals(now.place()) ? open : now);
  }
}
