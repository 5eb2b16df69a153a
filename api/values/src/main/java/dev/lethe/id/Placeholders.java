package dev.lethe.id;

import java.util.regex.Pattern;

/** The texts that masking and erasure write in place of a value. */
public final class Placeholders {
  public static final String REDACTED = "***REDACTED***";
  public static final String ERASED_PREFIX = "erased:";

  /** A stand-in for text that no real value has by chance. A CHAR column pads it. */
  public static final Pattern ERASED = Pattern.compile(ERASED_PREFIX + "[0-9a-f]{16,64} *");

  private Placeholders() {}

  public static boolean isOne(String text) {
    return (text.startsWith(REDACTED) && text.stripTrailing().equals(REDACTED))
        || (text.startsWith(ERASED_PREFIX) && ERASED.matcher(text).matches());
  }
}
