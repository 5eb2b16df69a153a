package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.Aead;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.subtle.AesGcmJce;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Optional;

/**
 * Authenticated encryption of text. The layout is {@code enc:1:} and then, in unpadded base64url, a
 * Tink ciphertext, which starts with the id of its key. The prefix is the associated data.
 */
public final class Encryption {
  public static final String MARK = "enc:";
  private static final String PREFIX = MARK + "1:";

  private final Aead aead;

  Encryption(KeysetHandle keyset) throws GeneralSecurityException {
    this.aead = keyset.getPrimitive(RegistryConfiguration.get(), Aead.class);
  }

  /** A key for one purpose, as text that {@link #withKey} takes. */
  public static String newKey() {
    return Base64.getEncoder().encodeToString(Hmac.randomSecret());
  }

  public static Encryption withKey(String key) {
    try {
      return new Encryption(new AesGcmJce(Base64.getDecoder().decode(key)));
    } catch (GeneralSecurityException failure) {
      throw new Refusal("A key cannot be used", failure);
    }
  }

  private Encryption(Aead aead) {
    this.aead = aead;
  }

  public String encrypt(String text) {
    try {
      byte[] sealed = aead.encrypt(text.getBytes(UTF_8), PREFIX.getBytes(UTF_8));
      return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(sealed);
    } catch (GeneralSecurityException failure) {
      throw new Refusal("Encryption failed", failure);
    }
  }

  /** Empty if the text is no ciphertext, was changed, or was made under another key. */
  public Optional<String> decrypt(String ciphertext) {
    if (!ciphertext.startsWith(PREFIX)) {
      return Optional.empty();
    }
    try {
      byte[] sealed = Base64.getUrlDecoder().decode(ciphertext.substring(PREFIX.length()));
      return Optional.of(new String(aead.decrypt(sealed, PREFIX.getBytes(UTF_8)), UTF_8));
    } catch (GeneralSecurityException | IllegalArgumentException notOurs) {
      return Optional.empty();
    }
  }
}
