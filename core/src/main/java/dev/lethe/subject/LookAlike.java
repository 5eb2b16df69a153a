package dev.lethe.subject;

import dev.lethe.record.Values;
import org.jspecify.annotations.Nullable;

/**
 * A value in a file that equals what an erasure writes where null will not do. Erasing it would
 * change nothing, and yet it may be a real value, such as the id -1.
 */
public record LookAlike(Object value) {
  /** Null for text and nested values, whose stand-ins say nothing of anyone. */
  public static @Nullable LookAlike of(Object value) {
    return value instanceof String || Values.isNested(value) ? null : new LookAlike(value);
  }

  static @Nullable Object unwrap(@Nullable Object cell) {
    return cell instanceof LookAlike alike ? alike.value : cell;
  }

  /** As text it is the null that it may stand for. */
  @Override
  public String toString() {
    return "null";
  }
}
