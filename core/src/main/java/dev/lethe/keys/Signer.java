package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.AccessesPartialKey;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.PublicKeySign;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.signature.Ed25519PublicKey;
import com.google.crypto.tink.subtle.Ed25519Verify;
import dev.lethe.fault.Refusal;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Signs with the newest Ed25519 key of the signing keyset. */
public final class Signer {
  private final PublicKeySign signer;
  private final List<VerifyingKey> publicKeys = new ArrayList<>();
  private final VerifyingKey current;

  Signer(KeysetHandle keyset) throws GeneralSecurityException {
    KeysetHandle publicKeyset = keyset.getPublicKeysetHandle();
    for (int i = 0; i < publicKeyset.size(); i++) {
      publicKeys.add(verifyingKey(publicKeyset.getAt(i)));
    }
    this.current = verifyingKey(publicKeyset.getPrimary());
    this.signer =
        KeysetHandle.newBuilder()
            .addEntry(
                KeysetHandle.importKey(keyset.getPrimary().getKey()).withRandomId().makePrimary())
            .build()
            .getPrimitive(RegistryConfiguration.get(), PublicKeySign.class);
  }

  @AccessesPartialKey
  private static VerifyingKey verifyingKey(KeysetHandle.Entry entry) {
    return verifyingKey(((Ed25519PublicKey) entry.getKey()).getPublicKeyBytes().toByteArray());
  }

  // These keys check whole ledgers, which Tink does three times as fast as the JDK.
  private static VerifyingKey verifyingKey(byte[] raw) {
    return new VerifyingKey(raw, new Ed25519Verify(raw)::verify);
  }

  /** As {@link VerifyingKey#fromPem}, for a program that has Tink. */
  public static List<VerifyingKey> publicKeysIn(String pem) {
    return VerifyingKey.fromPem(pem, Signer::verifyingKey);
  }

  public String keyId() {
    return current.id();
  }

  /** The public halves of this key and of those that it replaced. */
  public List<VerifyingKey> publicKeys() {
    return List.copyOf(publicKeys);
  }

  /** The signature of text in UTF-8, in base64. */
  public String sign(String text) {
    try {
      return Base64.getEncoder().encodeToString(signer.sign(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException failure) {
      throw new Refusal("Signing failed", failure);
    }
  }
}
