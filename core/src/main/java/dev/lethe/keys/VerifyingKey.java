package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.subtle.Ed25519Verify;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;

/** An Ed25519 public key. */
public final class VerifyingKey {
  private final byte[] raw;
  private final Ed25519Verify verifier;

  VerifyingKey(byte[] raw) {
    this.raw = raw.clone();
    this.verifier = new Ed25519Verify(raw);
  }

  /** The first eight bytes of the key, in hex. */
  public String id() {
    return HexFormat.of().formatHex(raw, 0, 8);
  }

  public boolean verifies(String text, String signature) {
    try {
      byte[] decoded = Base64.getDecoder().decode(signature);
      verifier.verify(decoded, text.getBytes(UTF_8));
      // Base64 can spell the same bytes in several ways; only one is what was signed.
      return Base64.getEncoder().encodeToString(decoded).equals(signature);
    } catch (GeneralSecurityException | IllegalArgumentException invalid) {
      return false;
    }
  }
}
