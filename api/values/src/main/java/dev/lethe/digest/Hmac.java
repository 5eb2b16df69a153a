package dev.lethe.digest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;

/** HMAC-SHA-256 under one key. Safe to share between threads. */
public final class Hmac {
  private static final int BLOCK_BYTES = 64;
  private static final SecureRandom RANDOM = new SecureRandom();

  // Copied for each digest. The JDK's Mac hashes both padded keys every time, which doubles the
  // cost of a short message; a property test holds this equal to it.
  private final MessageDigest inner;
  private final MessageDigest outer;

  public Hmac(byte[] secret) {
    byte[] key =
        Arrays.copyOf(
            secret.length > BLOCK_BYTES ? newSha256().digest(secret) : secret, BLOCK_BYTES);
    this.inner = padded(key, 0x36);
    this.outer = padded(key, 0x5C);
  }

  private static MessageDigest padded(byte[] key, int pad) {
    MessageDigest digest = newSha256();
    for (byte next : key) {
      digest.update((byte) (next ^ pad));
    }
    return digest;
  }

  public static byte[] randomSecret() {
    byte[] secret = new byte[32];
    RANDOM.nextBytes(secret);
    return secret;
  }

  public static String randomHex() {
    return HexFormat.of().formatHex(randomSecret(), 0, 16);
  }

  /** Plain SHA-256 of text, in hex. */
  public static String sha256(String text) {
    return HexFormat.of().formatHex(newSha256().digest(text.getBytes(UTF_8)));
  }

  public byte[] digest(byte[] bytes) {
    return digest(bytes, 0, bytes.length);
  }

  public byte[] digest(byte[] bytes, int start, int length) {
    try {
      MessageDigest first = (MessageDigest) inner.clone();
      first.update(bytes, start, length);
      return ((MessageDigest) outer.clone()).digest(first.digest());
    } catch (CloneNotSupportedException unsupported) {
      throw new IllegalStateException(unsupported);
    }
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

  private static MessageDigest newSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException missing) {
      throw new IllegalStateException(missing);
    }
  }
}
