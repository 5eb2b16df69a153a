package dev.lethe.stream.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.json.Json;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Knows what Debezium sends for a large value that an update has left alone. */
final class Toast {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(UTF_8);
  private static final Set<String> TEXTS =
      Set.of(
          TEXT,
          Base64.getEncoder().encodeToString(BYTES),
          Json.write(Map.of(TEXT, TEXT)),
          UUID.nameUUIDFromBytes(BYTES).toString());

  private Toast() {}

  static boolean isPlaceholder(@Nullable Object value, ConnectType type) {
    if (value instanceof List<?> items) {
      return items.size() == 1
          ? isPlaceholder(items.get(0), type.element())
          : spellsIt(items, type.element());
    }
    return (value instanceof String text && text.length() < 80 && TEXTS.contains(text))
        || (value instanceof byte[] bytes && Arrays.equals(bytes, BYTES))
        || Map.of(TEXT, TEXT).equals(value);
  }

  /** An array of numbers has one for each letter. */
  private static boolean spellsIt(List<?> items, ConnectType type) {
    return items.size() == BYTES.length
        && IntStream.range(0, BYTES.length)
            .allMatch(
                i ->
                    ConnectValues.asNumber(items.get(i), type)
                        .filter(number -> number.doubleValue() == BYTES[i])
                        .isPresent());
  }
}
