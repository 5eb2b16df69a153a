package dev.lethe.keys;

import dev.lethe.fault.Refusal;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Where the secrets live. {@link Keys} makes them, and turns them into keys that can be used. */
interface KeySource {
  /** Where a secret is kept, for messages. */
  Path location(Keys.Purpose purpose);

  boolean isMissing(Keys.Purpose purpose);

  /** Whether this host was given the secret, and may read it. */
  boolean isReadable(Keys.Purpose purpose);

  /** Whether the secret lies under a KMS, and not in clear. */
  boolean isWrapped(Keys.Purpose purpose);

  /** Refuses a secret that is missing or damaged, and says how to mend that. */
  byte[] read(Keys.Purpose purpose);

  /** Stores a secret unless there is one, and answers whether it did. */
  boolean create(Keys.Purpose purpose, byte[] secret);

  /** Replaces a secret, while no other process can. */
  void replace(Keys.Purpose purpose, Supplier<byte[]> next);

  default Refusal damaged(Keys.Purpose purpose) {
    return new Refusal(
        "The key " + location(purpose) + " is damaged. Restore it from your backup.");
  }
}
