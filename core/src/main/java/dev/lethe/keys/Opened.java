package dev.lethe.keys;

import org.jspecify.annotations.Nullable;

/**
 * What a ciphertext came to. With no value and nobody erased, it does not open. It never prints.
 */
public record Opened(@Nullable String value, boolean erased) {
  public static final String WHY_NOT =
      "it is no ciphertext of Lethe's, was changed, or was made under another key, such as one that"
          + " this store of person keys lacks";
  static final Opened ERASED = new Opened(null, true);
  static final Opened FOREIGN = new Opened(null, false);

  @Override
  public String toString() {
    return "Opened[hidden]";
  }
}
