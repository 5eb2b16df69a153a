package dev.lethe.table;

import dev.lethe.contract.FieldPath;
import dev.lethe.settings.Place;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One commit that deletes the rows from before a cutoff. It never prints.
 *
 * @param ages the columns that give a row's time: the first that is not null counts
 * @param spared the values in {@code keys} of the rows that a hold keeps
 */
public record Expiry(
    String id,
    Place folder,
    long version,
    List<FieldPath> ages,
    Instant cutoff,
    List<FieldPath> keys,
    Set<List<@Nullable Object>> spared) {
  @Override
  public String toString() {
    return "Expiry[" + id + "]";
  }
}
