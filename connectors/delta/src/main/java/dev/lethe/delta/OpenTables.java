package dev.lethe.delta;

import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One {@link LakeTable} for each contract, so that a log is read again only when it has changed.
 */
public final class OpenTables {
  private final Deployment deployment;
  private final Map<String, LakeTable> tables = new ConcurrentHashMap<>();

  public OpenTables(Deployment deployment) {
    this.deployment = deployment;
  }

  /** One thread at a time may use each table. */
  public LakeTable of(TableScope scope) {
    // A catalog can point a name at another folder.
    Place folder = CatalogPins.folder(deployment, scope.contract());
    return tables.compute(
        scope.name(),
        (name, open) ->
            open != null && open.folder().equals(folder) ? open : new LakeTable(folder));
  }
}
