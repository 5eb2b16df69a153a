package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.subtle.Random;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** HMAC-SHA-256 under one key. Safe to share between threads. */
public final class Hmac {
  private static final String ALGORITHM = "HmacSHA256";

  // One Mac for each key and thread: setting one up costs more than a digest.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Mac> mac;

  public Hmac(byte[] secret) {
    SecretKeySpec key = new SecretKeySpec(secret, ALGORITHM);
    this.mac = ThreadLocal.withInitial(() -> newMac(key));
  }

  public static byte[] randomSecret() {
    return Random.randBytes(32);
  }

  public static String randomHex() {
    return HexFormat.of().formatHex(randomSecret(), 0, 16);
  }

  /** Plain SHA-256 of text, in hex. */
  public static String sha256(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException missing) {
      throw new IllegalStateException(missing);
    }
  }

  public byte[] digest(byte[] bytes) {
    return mac.get().doFinal(bytes);
  }

  public String hex(byte[] bytes) {
    return HexFormat.of().formatHex(digest(bytes));
  }

  public String hex(String text) {
    return hex(text.getBytes(UTF_8));
  }

  /** Tells keys apart. Its input is not UTF-8, so it is the token of no text. */
  public String fingerprint() {
    return hex(new byte[] {(byte) 0xFF, 'l', 'e', 't', 'h', 'e'}).substring(0, 16);
  }

  private static Mac newMac(SecretKeySpec key) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException(missing);
    }
  }
}
