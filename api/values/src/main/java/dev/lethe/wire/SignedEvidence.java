package dev.lethe.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.keys.VerifyingKey;
import dev.lethe.schemas.ErasureEvidence;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads records of the evidence topic. Only what is inside their signed text is proven. */
public final class SignedEvidence {
  /** From our own schema, so that no registry is needed. The signature follows the signed text. */
  private static final List<Schema.Field> BEFORE_SIGNED =
      ErasureEvidence.getClassSchema().getFields().stream()
          .takeWhile(field -> !field.name().equals("signed"))
          .toList();

  private SignedEvidence() {}

  /** The ledger entry in a record, as JSON, if one of the keys has signed it. */
  public static Optional<String> entry(List<VerifyingKey> keys, byte @Nullable [] value) {
    if (value == null || value.length < Framing.HEADER_BYTES) {
      return Optional.empty();
    }
    ByteArrayInputStream bytes =
        new ByteArrayInputStream(value, Framing.HEADER_BYTES, value.length - Framing.HEADER_BYTES);
    Decoder decoder = DecoderFactory.get().directBinaryDecoder(bytes, null);
    try {
      for (Schema.Field field : BEFORE_SIGNED) {
        GenericDatumReader.skip(field.schema(), decoder);
      }
      String signed = text(decoder, bytes);
      String signature = text(decoder, bytes);
      return keys.stream().anyMatch(key -> key.verifies(signed, signature))
          ? Optional.of(signed)
          : Optional.empty();
    } catch (IOException
        | AvroRuntimeException
        | IndexOutOfBoundsException
        | UnsupportedOperationException notOurs) {
      return Optional.empty();
    }
  }

  // Avro's own reader would allocate whatever length a stranger's record claims.
  private static String text(Decoder decoder, ByteArrayInputStream bytes) throws IOException {
    long length = decoder.readLong();
    if (length < 0 || length > bytes.available()) {
      throw new EOFException();
    }
    return new String(bytes.readNBytes((int) length), UTF_8);
  }
}
