package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.digest.Hmac;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class PersonCiphertextTest {
  private static final String NAME = "Zoë Müller";

  private final List<KeyCache.Key> keys =
      List.of(new KeyCache.Key(-5, Hmac.randomSecret()), new KeyCache.Key(-9, Hmac.randomSecret()));
  private final String stored = PersonCiphertext.encrypt(NAME, keys);

  @Test
  void theJdkOpensItByTheDocumentedLayout() throws GeneralSecurityException {
    assertThat(stored).startsWith("enc:2:");
    byte[] header = ByteBuffer.allocate(17).put((byte) 2).putLong(-5).putLong(-9).array();
    assertThat(bytes()).startsWith(header);

    byte[] text = Arrays.copyOfRange(bytes(), header.length, bytes().length);
    for (KeyCache.Key key : List.of(keys.get(1), keys.get(0))) {
      Cipher cipher = Cipher.getInstance("ChaCha20-Poly1305");
      cipher.init(
          Cipher.DECRYPT_MODE,
          new SecretKeySpec(key.secret(), "ChaCha20"),
          new IvParameterSpec(text, 0, 12));
      cipher.updateAAD(header);
      text = cipher.doFinal(text, 12, text.length - 12);
    }

    assertThat(new String(text, UTF_8)).isEqualTo(NAME);
  }

  @Test
  void nothingOpensOnceAByteIsChangedOrCutOff() {
    assertThat(open(bytes()).value()).isEqualTo(NAME);
    for (int at = 0; at < bytes().length; at++) {
      byte[] changed = bytes();
      changed[at] ^= 1;
      assertThat(open(changed)).isEqualTo(Opened.FOREIGN);
      assertThat(open(Arrays.copyOf(bytes(), at))).isEqualTo(Opened.FOREIGN);
    }
  }

  private byte[] bytes() {
    return Base64.getUrlDecoder().decode(stored.substring(PersonCiphertext.PREFIX.length()));
  }

  private Opened open(byte[] bytes) {
    return PersonCiphertext.parse(
            PersonCiphertext.PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes))
        .map(ciphertext -> ciphertext.open(keys))
        .orElse(Opened.FOREIGN);
  }
}
