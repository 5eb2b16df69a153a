package dev.lethe.evidence;

import dev.lethe.keys.VerifyingKey;
import dev.lethe.record.AvroRecords;
import dev.lethe.record.Rejection;
import dev.lethe.schemas.ErasureEvidence;
import dev.lethe.wire.Framing;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads records of the evidence topic. Only what is inside their signed text is proven. */
public final class SignedEvidence {
  private SignedEvidence() {}

  /** The ledger entry in a record, as JSON, if one of the keys has signed it. */
  public static Optional<String> entry(List<VerifyingKey> keys, byte @Nullable [] value) {
    try {
      // With our own schema, so that no registry is needed.
      Map<String, @Nullable Object> event =
          value == null || value.length < Framing.HEADER_BYTES
              ? Map.of()
              : AvroRecords.readNext(ErasureEvidence.getClassSchema(), value, Framing.HEADER_BYTES)
                  .fields();
      return event.get("signed") instanceof String signed
              && keys.stream()
                  .anyMatch(key -> key.verifies(signed, String.valueOf(event.get("signature"))))
          ? Optional.of(signed)
          : Optional.empty();
    } catch (Rejection notOurs) {
      return Optional.empty();
    }
  }
}
