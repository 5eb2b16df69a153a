package dev.lethe.keys;

/** A value was to be encrypted for a person whose key has been deleted. */
public final class KeyErased extends RuntimeException {

  KeyErased() {
    super(null, null, false, false);
  }
}
