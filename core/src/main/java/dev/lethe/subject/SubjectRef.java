package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.keys.Keys;
import dev.lethe.masking.CanonicalText;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** Stands for one person in the ledger: 64 bits of a keyed digest of the type and the id. */
public record SubjectRef(long bits) {
  public static SubjectRef of(Keys keys, String type, String id) {
    String text = "subject\0" + type + "\0" + CanonicalText.of(id);
    return new SubjectRef(ByteBuffer.wrap(keys.evidence().digest(text.getBytes(UTF_8))).getLong());
  }

  @JsonCreator
  public static SubjectRef parse(String hex) {
    return new SubjectRef(HexFormat.fromHexDigitsToLong(hex));
  }

  @JsonValue
  public String hex() {
    return HexFormat.of().toHexDigits(bits);
  }
}
