package dev.lethe.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.math.LongMath;
import dev.lethe.json.Json;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import io.delta.kernel.utils.DataFileStatus;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Kernel's statistics of a new file, in a form by which no reader skips a row that it wants. */
final class AppendedStatistics extends DataFileStatistics {
  /** Of the year 9999, in microseconds. Engines differ on how to write a later one. */
  private static final long LAST_MILLISECOND = 253_402_300_799_999_000L;

  private final List<String> columns;

  private AppendedStatistics(DataFileStatistics found, List<String> columns) {
    super(
        found.getNumRecords(),
        found.getMinValues(),
        roundedUp(found.getMaxValues()),
        found.getNullCount(),
        found.getTightBounds());
    this.columns = columns;
  }

  /** {@code columns} are those that readers expect statistics of. */
  static DataFileStatus of(DataFileStatus file, List<String> columns) {
    return new DataFileStatus(
        file.getPath(),
        file.getSize(),
        file.getModificationTime(),
        file.getStatistics().map(found -> new AppendedStatistics(found, columns)));
  }

  // Kernel cuts times to milliseconds, and not every reader allows for that.
  private static Map<Column, Literal> roundedUp(Map<Column, Literal> highest) {
    Map<Column, Literal> rounded = new LinkedHashMap<>(highest);
    highest.forEach(
        (column, value) -> {
          if (value != null
              && value.getDataType() instanceof TimestampType
              && value.getValue() instanceof Long micros
              && micros < LAST_MILLISECOND) {
            rounded.put(
                column,
                Literal.ofTimestamp(LongMath.divide(micros, 1000, RoundingMode.CEILING) * 1000));
          }
        });
    return rounded;
  }

  @Override
  public String serializeAsJson(StructType schema) {
    String json = super.serializeAsJson(schema);
    ObjectNode statistics = Json.read(json, ObjectNode.class, "A file's statistics");
    return columns.stream().anyMatch(column -> FileBounds.lack(statistics, List.of(column)))
        ? Json.write(FileBounds.without(statistics))
        : json;
  }
}
