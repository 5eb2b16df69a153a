package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.crypto.tink.subtle.ChaCha20Poly1305;
import dev.lethe.fault.Refusal;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The layout {@code enc:2:}. In unpadded base64url follow a byte that counts the keys, their ids of
 * 8 bytes each, and the text under ChaCha20-Poly1305 with each key in turn. The count and the ids
 * are the associated data.
 *
 * <p>The key changes with nearly every value, and setting up an AES key costs more than this whole
 * cipher.
 */
public final class PersonCiphertext {
  public static final String PREFIX = Encryption.MARK + "2:";
  public static final int MOST_KEYS = 127;

  private final byte[] header;
  private final byte[] body;

  private PersonCiphertext(byte[] header, byte[] body) {
    this.header = header;
    this.body = body;
  }

  static String encrypt(String text, List<KeyCache.Key> keys) {
    ByteBuffer header = ByteBuffer.allocate(1 + Long.BYTES * keys.size()).put((byte) keys.size());
    keys.forEach(key -> header.putLong(key.id()));
    byte[] body = text.getBytes(UTF_8);
    try {
      for (KeyCache.Key key : keys) {
        body = new ChaCha20Poly1305(key.secret()).encrypt(body, header.array());
      }
    } catch (GeneralSecurityException failure) {
      throw new Refusal("Encryption failed", failure);
    }
    byte[] all = Bytes.concat(header.array(), body);
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(all);
  }

  static Optional<PersonCiphertext> parse(String text) {
    try {
      byte[] all = Base64.getUrlDecoder().decode(text.substring(PREFIX.length()));
      int end = all.length == 0 ? 0 : 1 + Long.BYTES * all[0];
      return end <= 1 || end >= all.length
          ? Optional.empty()
          : Optional.of(
              new PersonCiphertext(
                  Arrays.copyOf(all, end), Arrays.copyOfRange(all, end, all.length)));
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
  }

  /** Under how many people's keys a text lies: none, unless it has this layout. */
  public static int keyCount(String text) {
    return text.startsWith(PREFIX) ? parse(text).map(found -> (int) found.header[0]).orElse(0) : 0;
  }

  List<Long> keyIds() {
    return IntStream.range(0, header[0])
        .mapToObj(i -> ByteBuffer.wrap(header).getLong(1 + Long.BYTES * i))
        .toList();
  }

  /** The keys are those of {@link #keyIds}, in that order. */
  Opened open(List<KeyCache.Key> keys) {
    try {
      byte[] text = body;
      for (int i = keys.size() - 1; i >= 0; i--) {
        text = new ChaCha20Poly1305(keys.get(i).secret()).decrypt(text, header);
      }
      return new Opened(new String(text, UTF_8), false);
    } catch (GeneralSecurityException changed) {
      return Opened.FOREIGN;
    }
  }
}
