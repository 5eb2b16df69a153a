package dev.lethe.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Compares the values of an {@code order_column}. */
public final class RowOrder {
  private RowOrder() {}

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
