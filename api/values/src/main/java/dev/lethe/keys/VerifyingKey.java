package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** An Ed25519 public key. */
public final class VerifyingKey {
  /** What comes before the key's 32 bytes in an X.509 SubjectPublicKeyInfo. */
  private static final String DER_PREFIX = "302a300506032b6570032100";

  private static final String ALGORITHM = "Ed25519";
  private static final int KEY_BYTES = 32;
  private static final int SIGNATURE_BYTES = 64;

  private static final Pattern PEM =
      Pattern.compile(
          "-----BEGIN PUBLIC KEY-----([A-Za-z0-9+/=\\s]{1,200})-----END PUBLIC KEY-----");

  private final byte[] raw;

  public VerifyingKey(byte[] raw) {
    if (raw.length != KEY_BYTES) {
      throw new IllegalArgumentException("An Ed25519 public key has 32 bytes.");
    }
    this.raw = raw.clone();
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
    return "-----BEGIN PUBLIC KEY-----\n"
        + Base64.getEncoder().encodeToString(der())
        + "\n-----END PUBLIC KEY-----\n";
  }

  private byte[] der() {
    return HexFormat.of().parseHex(DER_PREFIX + HexFormat.of().formatHex(raw));
  }

  /** The first eight bytes of the key, in hex. */
  public String id() {
    return HexFormat.of().formatHex(raw, 0, 8);
  }

  public boolean verifies(String text, String signature) {
    try {
      byte[] decoded = Base64.getDecoder().decode(signature);
      Signature verifier = Signature.getInstance(ALGORITHM);
      verifier.initVerify(
          KeyFactory.getInstance(ALGORITHM).generatePublic(new X509EncodedKeySpec(der())));
      verifier.update(text.getBytes(UTF_8));
      // The JDK passes over zeros after a signature, and Base64 can spell the same bytes in several
      // ways. Only one spelling is what was signed.
      return decoded.length == SIGNATURE_BYTES
          && Base64.getEncoder().encodeToString(decoded).equals(signature)
          && verifier.verify(decoded);
    } catch (GeneralSecurityException | IllegalArgumentException invalid) {
      return false;
    }
  }
}
