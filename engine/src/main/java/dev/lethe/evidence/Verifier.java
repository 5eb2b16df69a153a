package dev.lethe.evidence;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Limits;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.ledger.Entry;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the lines of an export, one by one, with public keys alone. */
public final class Verifier {
  /** An entry lists up to 10,000 subjects, or the shares of a few thousand requests. */
  public static final int LINE_LIMIT = 4 * Limits.RECORD_BYTES;

  /**
   * The verdict.
   *
   * @param entries how many were good, from the start
   * @param head the hash of the last of those
   * @param firstBadEntry its place in the chain, from 1
   */
  public record Result(
      boolean valid,
      long entries,
      @Nullable String head,
      @Nullable Long firstBadEntry,
      @Nullable String problem) {}

  private final Map<String, VerifyingKey> keys = new HashMap<>();
  private final @Nullable String knownHead;
  private boolean headSeen;
  private long entries;
  private String head = Entry.START;
  private @Nullable String problem;

  /** {@code knownHead} is the hash of an entry that the chain must reach. */
  public Verifier(List<VerifyingKey> publicKeys, @Nullable String knownHead) {
    publicKeys.forEach(key -> keys.put(key.id(), key));
    this.knownHead = knownHead;
  }

  public void read(String line) {
    if (problem == null && !line.isBlank()) {
      problem = fault(line).orElse(null);
    }
  }

  public Result result() {
    String why = problem;
    if (why == null && entries == 0) {
      why = "is missing: there are no entries";
    } else if (why == null && knownHead != null && !headSeen) {
      why = "is missing: the chain ends without reaching the known head";
    }
    return new Result(
        why == null,
        entries,
        entries == 0 ? null : head,
        why == null ? null : entries + 1,
        why == null ? null : "Entry " + (entries + 1) + " " + why + ".");
  }

  private Optional<String> fault(String line) {
    Map<String, @Nullable Object> fields;
    try {
      fields = JsonRecords.read(line);
    } catch (Rejection malformed) {
      return Optional.of("is not one well-formed JSON object");
    }
    Object hash = fields.remove(Export.HASH);
    Object signature = fields.remove(Export.SIGNATURE);
    String signed = Entry.canonical(fields);
    VerifyingKey key = keys.get(String.valueOf(fields.get("key_id")));
    if (!Hmac.sha256(signed).equals(hash)) {
      return Optional.of("was changed: its hash does not fit its fields");
    }
    if (key == null) {
      return Optional.of("was signed with none of the given public keys");
    }
    if (!(signature instanceof String text && key.verifies(signed, text))) {
      return Optional.of("has a signature that does not fit it");
    }
    if (!Objects.equals(fields.get("sequence"), entries + 1)
        || !head.equals(fields.get("previous"))) {
      return Optional.of(
          "is missing or out of order: entry "
              + fields.get("sequence")
              + (entries == 0 ? " is no start of a chain" : " does not follow the one before it"));
    }
    entries++;
    head = Hmac.sha256(signed);
    headSeen |= head.equalsIgnoreCase(knownHead);
    return Optional.empty();
  }
}
