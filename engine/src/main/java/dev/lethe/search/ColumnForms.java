package dev.lethe.search;

import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.subject.IdentifierForms;
import java.io.Serializable;
import java.util.HashSet;
import java.util.regex.Pattern;

/** The forms in which a key column was seen to hold its values. */
final class ColumnForms implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int SAMPLE = 256;
  private static final Pattern DIGEST = Pattern.compile("\\p{XDigit}{32,128}");

  /** Some of the hashes in rows that our sink did not write. */
  final HashSet<String> foreignHashes = new HashSet<>();

  boolean ourTokens;
  boolean clear;
  boolean locked;

  /** Whether a column that is declared hashed has digests of a form that we do not compute. */
  boolean otherDigests;

  void see(IdentifierForms terms, Field field, Object value, boolean ourRow) {
    if (IdentifierForms.isHash(value)) {
      if (ourRow) {
        ourTokens = true;
      } else if (foreignHashes.size() < SAMPLE) {
        foreignHashes.add((String) value);
      }
    } else if (field.masking().isPresent()) {
      locked |= terms.isLocked(field, value);
      if (field.isMaskedBy(Masking.Strategy.HASH) && terms.identifying(field, value) != null) {
        clear = true;
        otherDigests |= value instanceof String text && DIGEST.matcher(text).matches();
      }
    }
  }

  /** Whether one more hash would tell anything. */
  boolean wantsHashes(boolean ourRow) {
    return ourRow ? !ourTokens : foreignHashes.size() < SAMPLE;
  }

  void add(ColumnForms other) {
    other.foreignHashes.stream()
        .limit(foreignHashes.size() < 16 * SAMPLE ? SAMPLE : 0)
        .forEach(foreignHashes::add);
    ourTokens |= other.ourTokens;
    clear |= other.clear;
    locked |= other.locked;
    otherDigests |= other.otherDigests;
  }
}
