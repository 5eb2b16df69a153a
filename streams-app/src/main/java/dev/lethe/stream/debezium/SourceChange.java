package dev.lethe.stream.debezium;

import dev.lethe.change.SourcePosition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one of Debezium's records says has happened, in clear. It never prints.
 *
 * @param row the new row, with plain values; empty for a deletion and a truncation
 * @param unchanged the declared columns that the source has left out of an update
 */
public record SourceChange(
    String operation,
    @Nullable SourcePosition position,
    Map<String, @Nullable Object> row,
    List<String> unchanged) {
  /** Out of its turn, a change cannot be taken for the first one after the newest snapshot. */
  public SourceChange late() {
    return position == null || position.kind() != SourcePosition.Kind.UNPLACED
        ? this
        : new SourceChange(
            operation,
            new SourcePosition(
                position.epoch(),
                position.commit(),
                position.change(),
                position.row(),
                SourcePosition.Kind.LATE,
                position.tombstonesDelete()),
            row,
            unchanged);
  }

  @Override
  public String toString() {
    return "SourceChange[" + operation + "]";
  }
}
