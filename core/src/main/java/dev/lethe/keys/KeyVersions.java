package dev.lethe.keys;

import org.jspecify.annotations.Nullable;

/** The versions of one key in a KMS. */
public interface KeyVersions {
  /** Gives the key a new version, and answers the least that it can be. */
  int rotate();

  /** The version of the key that a wrapped keyset names, in base64. 0 if it names none. */
  int versionOf(@Nullable String dataKey);

  /** Destroys the versions below one, for good. */
  void trim(int kept);
}
