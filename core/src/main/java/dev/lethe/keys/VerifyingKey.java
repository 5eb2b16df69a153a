package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.subtle.Ed25519Verify;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** An Ed25519 public key. */
public final class VerifyingKey {
  /** What comes before the key's 32 bytes in an X.509 SubjectPublicKeyInfo. */
  private static final String DER_PREFIX = "302a300506032b6570032100";

  private static final Pattern PEM =
      Pattern.compile(
          "-----BEGIN PUBLIC KEY-----([A-Za-z0-9+/=\\s]{1,200})-----END PUBLIC KEY-----");

  private final byte[] raw;
  private final Ed25519Verify verifier;

  VerifyingKey(byte[] raw) {
    this.raw = raw.clone();
    this.verifier = new Ed25519Verify(raw);
  }

  /** The Ed25519 keys in PEM text; none if it has none. */
  public static List<VerifyingKey> fromPem(String text) {
    try {
      return PEM.matcher(text)
          .results()
          .map(block -> HexFormat.of().formatHex(Base64.getMimeDecoder().decode(block.group(1))))
          .filter(der -> der.startsWith(DER_PREFIX))
          .map(der -> new VerifyingKey(HexFormat.of().parseHex(der.substring(DER_PREFIX.length()))))
          .toList();
    } catch (IllegalArgumentException damaged) {
      return List.of();
    }
  }

  public String pem() {
    byte[] der = HexFormat.of().parseHex(DER_PREFIX + HexFormat.of().formatHex(raw));
    return "-----BEGIN PUBLIC KEY-----\n"
        + Base64.getEncoder().encodeToString(der)
        + "\n-----END PUBLIC KEY-----\n";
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
