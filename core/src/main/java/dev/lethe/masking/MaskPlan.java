package dev.lethe.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.FieldType.Primitive;
import dev.lethe.contract.Masking;
import dev.lethe.digest.Hmac;
import dev.lethe.record.AvroBuffer;
import dev.lethe.record.AvroCells;
import dev.lethe.record.AvroLayout;
import dev.lethe.record.AvroLayout.Kind;
import dev.lethe.record.AvroRecord;
import dev.lethe.record.MaskedFormat;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Masks the Avro records of one schema from bytes to bytes, copying what does not change. It gives
 * what {@link RecordShaper} and {@link MaskedFormat} give, and a property test holds it to that.
 * Safe to share between threads.
 */
public final class MaskPlan {
  private static final byte[] REDACTED = RecordShaper.REDACTED.getBytes(UTF_8);
  private static final int ABSENT = -1;
  private static final int TOKEN_BYTES = 67;

  private enum Way {
    TEXT,
    NUMBER,
    MILLIS_TO_MICROS,
    FLOAT,
    DOUBLE,
    BOOLEAN,
    HASH,
    REDACT,
    PHONE,
    DECODE
  }

  private record Step(
      Field field, FieldType stored, int source, Way way, boolean partitions, boolean isTime) {}

  private final RecordShaper shaper;
  private final Hmac token;
  private final AvroLayout layout;
  private final Step[] steps;
  private final int schemaId;
  private final int undeclared;
  private final int growth;

  /** {@code schemaId} is that of its masked records. */
  public MaskPlan(Contract contract, RecordShaper shaper, Hmac token, Schema raw, int schemaId) {
    this.shaper = shaper;
    this.token = token;
    this.layout = new AvroLayout(raw);
    this.schemaId = schemaId;
    this.steps =
        contract.fields().stream().map(field -> step(contract, field)).toArray(Step[]::new);
    this.undeclared =
        layout.size() - (int) Arrays.stream(steps).filter(step -> step.source() != ABSENT).count();
    this.growth =
        32
            + steps.length
            + TOKEN_BYTES
                * (int) Arrays.stream(steps).filter(step -> step.way() == Way.HASH).count();
  }

  private Step step(Contract contract, Field field) {
    AvroRecord places = layout.places();
    String name = RecordShaper.sourceName(field, contract.fields(), places);
    int source = name == null ? ABSENT : (Integer) requireNonNull(places.get(name));
    boolean partitions = contract.partitionBy().stream().anyMatch(field.name()::equalsIgnoreCase);
    Way way = source == ABSENT || partitions ? Way.DECODE : way(field, layout.kind(source));
    boolean isTime =
        source != ABSENT
            && Set.of(Kind.DATE, Kind.MILLIS, Kind.MICROS).contains(layout.kind(source));
    return new Step(field, field.stored().type(), source, way, partitions, isTime);
  }

  private static Way way(Field field, Kind kind) {
    if (field.isMaskedBy(Masking.Strategy.REDACT)) {
      return Way.REDACT;
    }
    if (field.isMaskedBy(Masking.Strategy.HASH)
        && field.type() == Primitive.STRING
        && kind == Kind.TEXT) {
      return Way.HASH;
    }
    if (field.isMaskedBy(Masking.Strategy.PARTIAL)
        && field.masking().flatMap(Masking::format).orElse("phone").equals("phone")
        && field.type() == Primitive.STRING
        && kind == Kind.TEXT) {
      return Way.PHONE;
    }
    if (field.masking().isPresent() || !(field.type() instanceof Primitive type)) {
      return Way.DECODE;
    }
    return switch (kind.name() + " to " + type.name()) {
      case "TEXT to STRING", "TEXT to JSON" -> Way.TEXT;
      case "INT to INT", "INT to LONG", "LONG to LONG", "DATE to DATE", "MICROS to TIMESTAMP" ->
          Way.NUMBER;
      case "MILLIS to TIMESTAMP" -> Way.MILLIS_TO_MICROS;
      case "FLOAT to FLOAT" -> Way.FLOAT;
      case "DOUBLE to DOUBLE" -> Way.DOUBLE;
      case "BOOLEAN to BOOLEAN" -> Way.BOOLEAN;
      default -> Way.DECODE;
    };
  }

  /** Throws {@link Rejection} where the record does not fit. */
  public byte[] mask(byte[] framed, long producedAtMillis) {
    return mask(layout.read(framed), producedAtMillis);
  }

  /** The same for a record of any format, whose fields have been found. */
  public byte[] mask(AvroCells cells, long producedAtMillis) {
    return mask(cells, producedAtMillis, null);
  }

  /** The masked value of a top-level field, by its place in the contract. */
  public @Nullable Object value(AvroCells cells, int place) {
    Step step = steps[place];
    int field = step.source();
    return step.way() == Way.HASH && canCopy(step, cells)
        ? HexFormat.of()
            .formatHex(token.digest(cells.bytes(), cells.start(field), cells.length(field)))
        : value(step, cells);
  }

  private @Nullable Object value(Step step, AvroCells cells) {
    return shaper.value(step.field(), step.source() == ABSENT ? null : cells.value(step.source()));
  }

  /** The same where the shaper leaves top-level fields unsealed. */
  public byte[] mask(AvroCells cells, long producedAtMillis, @Nullable RowSealer sealer) {
    AvroBuffer out = new AvroBuffer(schemaId, cells.bytes().length + growth);
    Map<String, @Nullable Object> partition = null;
    for (Step step : steps) {
      Object id = sealer != null && step.way() == Way.HASH ? sealer.storedId(step.field()) : null;
      if (id != null) {
        MaskedFormat.write(step.stored(), id, out);
      } else if (!copy(step, cells, out)) {
        Object value = value(step, cells);
        if (value instanceof Unsealed clear) {
          value = requireNonNull(sealer).seal(step.field(), clear);
        }
        MaskedFormat.write(step.stored(), value, out);
        if (step.partitions()) {
          partition = partition == null ? new HashMap<>() : partition;
          partition.put(step.field().name(), value);
        }
      }
    }
    shaper.finish(
        layout.size() + cells.undeclared(),
        layout.size() - undeclared,
        partition == null ? Map.of() : partition);
    out.present();
    out.number(producedAtMillis * 1000);
    return out.toBytes();
  }

  private static boolean canCopy(Step step, AvroCells cells) {
    int field = step.source();
    return step.way() != Way.DECODE
        && !cells.isNull(field)
        && (!step.isTime() || cells.isInRange(field))
        && (step.way() != Way.HASH
            || CanonicalText.isPlain(cells.bytes(), cells.start(field), cells.length(field)));
  }

  /** False, with nothing written, where the value has to be decoded. */
  private boolean copy(Step step, AvroCells cells, AvroBuffer out) {
    int field = step.source();
    if (!canCopy(step, cells)) {
      return false;
    }
    if (step.way() == Way.PHONE) {
      return phone(
          PartialMask.ofPhone(cells.bytes(), cells.start(field), cells.length(field)), out);
    }
    out.present();
    switch (step.way()) {
      case TEXT -> out.text(cells.bytes(), cells.start(field), cells.length(field));
      case NUMBER -> out.number(cells.number(field));
      case MILLIS_TO_MICROS -> out.number(cells.number(field) * 1000);
      case FLOAT -> out.littleEndian(cells.number(field), Float.BYTES);
      case DOUBLE -> out.littleEndian(cells.number(field), Double.BYTES);
      case BOOLEAN -> out.littleEndian(cells.number(field), 1);
      case HASH ->
          out.hexText(token.digest(cells.bytes(), cells.start(field), cells.length(field)));
      case REDACT -> out.text(REDACTED, 0, REDACTED.length);
      case PHONE, DECODE -> throw new IllegalArgumentException();
    }
    return true;
  }

  private static boolean phone(byte @Nullable [] masked, AvroBuffer out) {
    if (masked != null) {
      out.present();
      out.text(masked, 0, masked.length);
    }
    return masked != null;
  }
}
