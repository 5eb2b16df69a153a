package dev.lethe.masking;

import static java.util.Objects.requireNonNull;

import dev.lethe.contract.Contract;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Limits;
import dev.lethe.record.AvroCells;
import dev.lethe.record.FlatLayout;
import dev.lethe.record.JsonLayout;
import dev.lethe.record.RecordDecoder;
import dev.lethe.registry.SchemaId;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The plan for each schema that a table's raw records come in. Safe to share between threads. */
public final class MaskPlans {
  private record Planned(FlatLayout layout, MaskPlan plan) {}

  private final RecordDecoder decoder;
  private final Function<Schema, MaskPlan> planning;
  private final Optional<Planned> json;
  private final Map<SchemaId, Optional<Planned>> byId = new ConcurrentHashMap<>();

  public MaskPlans(
      RecordDecoder decoder,
      Contract contract,
      RecordShaper shaper,
      Hmac token,
      int maskedSchemaId) {
    this.decoder = decoder;
    this.planning = schema -> new MaskPlan(contract, shaper, token, schema, maskedSchemaId);
    this.json = JsonLayout.of(contract.fields()).map(this::planned);
  }

  private Planned planned(FlatLayout layout) {
    return new Planned(layout, planning.apply(layout.asAvro()));
  }

  /** A record whose fields have been found, and the plan for them. */
  public record Found(MaskPlan plan, AvroCells cells) {}

  /**
   * Null for a record that has to be decoded. Throws {@link Rejection} for one that is malformed.
   */
  public @Nullable Found find(byte[] value, byte @Nullable [] header) {
    if (value.length > Limits.RECORD_BYTES) {
      return null;
    }
    SchemaId id = SchemaId.of(value, header);
    byte[] whole = RecordDecoder.framed(value, header);
    Optional<Planned> planned = id == null ? json : byId.get(id);
    if (planned == null) {
      planned = decoder.layout(whole).map(this::planned);
      byId.put(requireNonNull(id), planned);
    }
    AvroCells cells = planned.isEmpty() ? null : planned.get().layout().read(whole);
    return cells == null ? null : new Found(planned.get().plan(), cells);
  }
}
