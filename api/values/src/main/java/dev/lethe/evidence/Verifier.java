package dev.lethe.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.wire.SignedText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the lines of an export, one by one, with public keys alone. */
public final class Verifier {
  /** An entry lists up to 10,000 subjects, or the shares of a few thousand requests. */
  public static final int LINE_LIMIT = 4 * Limits.RECORD_BYTES;

  private static final Optional<String> MALFORMED =
      Optional.of("is not one well-formed JSON object");

  /** Two readers of a line must not be able to see different fields in it. */
  private static final ObjectMapper STRICT =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(Limits.DEPTH)
                          .maxTokenCount(2L * Limits.VALUES_PER_RECORD)
                          .build())
                  .build())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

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
  private String head = SignedText.START;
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
    ObjectNode fields;
    JsonNode hash;
    JsonNode signature;
    String signed;
    try {
      if (!(STRICT.readTree(line) instanceof ObjectNode object)) {
        return MALFORMED;
      }
      fields = object;
      hash = fields.path(SignedText.HASH);
      signature = fields.path(SignedText.SIGNATURE);
      signed = SignedText.canonical(fields.remove(List.of(SignedText.HASH, SignedText.SIGNATURE)));
    } catch (JsonProcessingException | NumberFormatException | Refusal malformed) {
      return MALFORMED;
    }
    // An escape can spell half a surrogate pair, which would be hashed as '?'.
    if (!UTF_8.newEncoder().canEncode(signed)) {
      return MALFORMED;
    }
    VerifyingKey key = keys.get(fields.path("key_id").asText());
    if (!Hmac.sha256(signed).equals(hash.textValue())) {
      return Optional.of("was changed: its hash does not fit its fields");
    }
    if (key == null) {
      return Optional.of("was signed with none of the given public keys");
    }
    if (!(signature.isTextual() && key.verifies(signed, signature.asText()))) {
      return Optional.of("has a signature that does not fit it");
    }
    if (fields.path("sequence").longValue() != entries + 1
        || !head.equals(fields.path("previous").textValue())) {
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
