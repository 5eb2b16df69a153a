package dev.lethe.delta;

import dev.lethe.settings.Place;
import dev.lethe.store.RowLog;
import dev.lethe.store.RowLogs;

/** Keeps each log of rows as a Delta table. */
public final class DeltaRowLogs implements RowLogs {
  @Override
  public RowLog open(Place folder) {
    return new DeltaRowLog(folder);
  }
}
