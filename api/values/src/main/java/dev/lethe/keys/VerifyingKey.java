package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** An Ed25519 public key. */
public final class VerifyingKey {
  /** An implementation of Ed25519 for one key. It throws unless the signature fits. */
  public interface Check {
    void verify(byte[] signature, byte[] text) throws GeneralSecurityException;
  }

  /** What comes before the key's 32 bytes in an X.509 SubjectPublicKeyInfo. */
  private static final String DER_PREFIX = "302a300506032b6570032100";

  private static final String ALGORITHM = "Ed25519";
  private static final int KEY_BYTES = 32;
  private static final int SIGNATURE_BYTES = 64;

  private static final Pattern PEM =
      Pattern.compile(
          "-----BEGIN PUBLIC KEY-----([A-Za-z0-9+/=\\s]{1,200})-----END PUBLIC KEY-----");

  private final byte[] raw;
  private final Check check;

  public VerifyingKey(byte[] raw) {
    this(raw, byTheJdk(der(raw)));
  }

  public VerifyingKey(byte[] raw, Check check) {
    if (raw.length != KEY_BYTES) {
      throw new IllegalArgumentException("An Ed25519 public key has 32 bytes.");
    }
    this.raw = raw.clone();
    this.check = check;
  }

  /** The Ed25519 keys in PEM text; none if it has none. */
  public static List<VerifyingKey> fromPem(String text) {
    return fromPem(text, VerifyingKey::new);
  }

  /** The same with another implementation of Ed25519 than the JDK's. */
  public static List<VerifyingKey> fromPem(String text, Function<byte[], VerifyingKey> key) {
    try {
      return PEM.matcher(text)
          .results()
          .map(block -> HexFormat.of().formatHex(Base64.getMimeDecoder().decode(block.group(1))))
          .filter(der -> der.startsWith(DER_PREFIX))
          .map(der -> key.apply(HexFormat.of().parseHex(der.substring(DER_PREFIX.length()))))
          .toList();
    } catch (IllegalArgumentException damaged) {
      return List.of();
    }
  }

  public String pem() {
    return "-----BEGIN PUBLIC KEY-----\n"
        + Base64.getEncoder().encodeToString(der(raw))
        + "\n-----END PUBLIC KEY-----\n";
  }

  private static Check byTheJdk(byte[] der) {
    return (signature, text) -> {
      Signature verifier = Signature.getInstance(ALGORITHM);
      verifier.initVerify(
          KeyFactory.getInstance(ALGORITHM).generatePublic(new X509EncodedKeySpec(der)));
      verifier.update(text);
      // The JDK may pass over what follows a signature.
      if (signature.length != SIGNATURE_BYTES || !verifier.verify(signature)) {
        throw new SignatureException();
      }
    };
  }

  private static byte[] der(byte[] raw) {
    return HexFormat.of().parseHex(DER_PREFIX + HexFormat.of().formatHex(raw));
  }

  /** The first eight bytes of the key, in hex. */
  public String id() {
    return HexFormat.of().formatHex(raw, 0, 8);
  }

  public boolean verifies(String text, String signature) {
    try {
      byte[] decoded = Base64.getDecoder().decode(signature);
      check.verify(decoded, text.getBytes(UTF_8));
      // Base64 can spell the same bytes in several ways; only one is what was signed.
      return Base64.getEncoder().encodeToString(decoded).equals(signature);
    } catch (GeneralSecurityException | IllegalArgumentException invalid) {
      return false;
    }
  }
}
