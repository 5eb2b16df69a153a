package dev.lethe.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A keyed table's {@code order_column}, if it has one. */
public record RowOrder(Optional<String> column) {
  public @Nullable Object of(Map<String, @Nullable Object> row) {
    return column.isPresent() ? row.get(column.get()) : null;
  }

  // As Spark orders them, with which earlier releases compared a record and its row.
  @SuppressWarnings("unchecked")
  public static boolean isBefore(@Nullable Object value, @Nullable Object other) {
    if (value == null || other == null) {
      return other != null;
    }
    return value instanceof String text
        ? Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) other).getBytes(UTF_8)) < 0
        : ((Comparable<Object>) value).compareTo(other) < 0;
  }
}
