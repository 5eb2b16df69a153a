package dev.lethe.sink;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A masked record on its way into a table. It never prints.
 *
 * @param producedAt the raw record's time, by which a lift tells new from old
 * @param deleted whether the row with this key is to go
 */
public record Change(
    Map<String, @Nullable Object> row, @Nullable Instant producedAt, boolean deleted) {
  @Override
  public String toString() {
    return "Change[hidden]";
  }
}
