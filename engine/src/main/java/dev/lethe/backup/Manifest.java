package dev.lethe.backup;

import dev.lethe.keys.KeyTables;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a backup holds. It is written last, so a folder without it is no backup.
 *
 * @param keys the ids of each purpose's keys
 * @param ledgerHead the hash of the ledger's last entry
 * @param suppressionsEnd the offset at which the topic ended
 * @param wrappedUnder the generations of the wrapping key that the person keys need
 * @param parts the SHA-256 of each of a part's files, in order
 */
public record Manifest(
    int format,
    Instant takenAt,
    Map<String, List<String>> keys,
    long ledgerEntries,
    String ledgerHead,
    long suppressions,
    long suppressionsEnd,
    KeyTables.@Nullable Head keyStore,
    long personKeys,
    List<Integer> wrappedUnder,
    Map<String, List<String>> parts) {
  static final int FORMAT = 1;
}
