package dev.lethe.lake.internal;

import dev.lethe.lake.LakeTable;
import dev.lethe.settings.Place;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One {@link LakeTable} for each contract, so that a log is read again only when it has changed.
 */
public final class OpenTables {
  private final Estate estate;
  private final Map<String, LakeTable> tables = new ConcurrentHashMap<>();

  public OpenTables(Estate estate) {
    this.estate = estate;
  }

  /** One thread at a time may use each table. */
  public LakeTable of(TableScope scope) {
    // A catalog can point a name at another folder.
    Place folder = CatalogPins.folder(estate, scope.contract());
    return tables.compute(
        scope.name(),
        (name, open) ->
            open != null && open.folder().equals(folder) ? open : new LakeTable(folder));
  }
}
