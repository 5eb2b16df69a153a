package dev.lethe.change;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.digest.Hmac;
import dev.lethe.json.Json;
import dev.lethe.masking.CanonicalText;
import java.text.Normalizer;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells apart a source's keys that share a token, such as {@code Ann@mail.example} and {@code
 * ann@mail.example}.
 */
public final class KeySpelling {
  public static final String CANONICAL = "0";

  private final List<Field> hashed;

  public KeySpelling(Contract contract) {
    this.hashed =
        contract.keyFields().stream()
            .filter(field -> field.isMaskedBy(Masking.Strategy.HASH))
            .filter(
                field ->
                    field.type() == FieldType.Primitive.STRING
                        || field.type() == FieldType.Primitive.JSON
                        || field.type() instanceof FieldType.Unknown)
            .toList();
  }

  /** The key's fields that can be spelt in several ways. */
  public List<Field> fields() {
    return hashed;
  }

  /** Null if the key has only one spelling. */
  public @Nullable String of(Function<String, @Nullable Object> clear, Hmac key) {
    if (hashed.stream().allMatch(field -> isCanonical(clear.apply(field.name())))) {
      return hashed.isEmpty() ? null : CANONICAL;
    }
    List<String> shapes =
        hashed.stream().map(field -> shape(String.valueOf(clear.apply(field.name())))).toList();
    return key.hex("\0spelling\0" + Json.write(shapes)).substring(0, 12);
  }

  private static boolean isCanonical(@Nullable Object value) {
    return !(value instanceof String text) || CanonicalText.of(text).equals(text);
  }

  /** The spelling outlives an erasure, so it has the text's form and not its letters or digits. */
  private static String shape(String text) {
    StringBuilder shape = new StringBuilder();
    text.codePoints()
        .map(
            point ->
                !Character.isLetterOrDigit(point)
                        || !Normalizer.isNormalized(Character.toString(point), Normalizer.Form.NFC)
                    ? point
                    : Character.toLowerCase(point) == point ? 'a' : 'A')
        .forEach(shape::appendCodePoint);
    return shape.toString();
  }
}
