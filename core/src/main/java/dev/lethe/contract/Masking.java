package dev.lethe.contract;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** How a field is masked; {@code format} refines {@code partial}. */
public record Masking(Strategy strategy, Optional<String> format) {
  /** What may stand in a {@code masking_format} template. */
  public static final Pattern PLACEHOLDER =
      Pattern.compile("\\{(?:(first|last)(\\d{1,3})|domain)}");

  private static final Set<String> NAMED_FORMATS = Set.of("email", "phone", "credit_card");

  /** The values of a field's {@code masking}. */
  public enum Strategy {
    HASH,
    REDACT,
    NULLIFY,
    PARTIAL,
    ENCRYPT
  }

  /** Whether a person can still be found by a value that is masked this way. */
  public boolean isSearchable() {
    return strategy == Strategy.HASH || strategy == Strategy.ENCRYPT;
  }

  static boolean isFormat(String format) {
    String literal = PLACEHOLDER.matcher(format).replaceAll("");
    return NAMED_FORMATS.contains(format) || (!literal.equals(format) && !literal.contains("{"));
  }
}
