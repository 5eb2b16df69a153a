package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.Aead;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.aead.AeadConfig;
import com.google.crypto.tink.aead.PredefinedAeadParameters;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.KeySettings;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Wraps secrets under a key in a KMS. Each gets a Tink keyset of its own, which the KMS encrypts
 * with the secret's context as associated data, so that a KMS's policy can tell the secrets apart.
 */
public final class Envelope {
  /** A secret as a file has it, in base64. With no data key it is in clear. It never prints. */
  public record Stored(@Nullable String dataKey, String secret) {
    @Override
    public String toString() {
      return "Stored[hidden]";
    }
  }

  private final List<String> uris;
  private final KeySettings.Kms settings;
  private final Map<String, Aead> remotes = new ConcurrentHashMap<>();

  /** The first key wraps, and any may unwrap. With none, secrets are stored in clear. */
  public Envelope(List<String> uris, KeySettings.Kms settings) {
    this.uris = uris;
    this.settings = settings;
  }

  public Stored wrap(byte[] secret, String context) {
    Base64.Encoder base64 = Base64.getEncoder();
    if (uris.isEmpty()) {
      return new Stored(null, base64.encodeToString(secret));
    }
    String uri = uris.get(0);
    try {
      AeadConfig.register();
      KeysetHandle dataKey = KeysetHandle.generateNew(PredefinedAeadParameters.AES256_GCM);
      byte[] wrappedKey =
          TinkProtoKeysetFormat.serializeEncryptedKeyset(dataKey, remote(uri), bytes(context));
      byte[] encrypted = aead(dataKey).encrypt(secret, bytes(context));
      Stored wrapped =
          new Stored(base64.encodeToString(wrappedKey), base64.encodeToString(encrypted));
      // What cannot be opened again must not replace what can.
      if (!MessageDigest.isEqual(unwrap(wrapped, context, uri), secret)) {
        throw new GeneralSecurityException();
      }
      return wrapped;
    } catch (GeneralSecurityException failure) {
      throw new Refusal(
          "A key cannot be wrapped under " + uri + ". Check the KMS and this host's access to it",
          failure);
    }
  }

  /** {@code file} is for messages. */
  public byte[] unwrap(Stored stored, String context, Path file) {
    if (stored.dataKey() == null) {
      return Base64.getDecoder().decode(stored.secret());
    }
    List<Exception> failures = new ArrayList<>();
    for (String uri : uris) {
      try {
        return unwrap(stored, context, uri);
      } catch (GeneralSecurityException | Refusal failure) {
        failures.add(failure);
      }
    }
    throw failures.isEmpty()
        ? new Refusal(
            "The key " + file + " is wrapped by a KMS. Name that under 'kms' in the settings.")
        : new Refusal("The KMS does not unwrap the key " + file, failures.get(0));
  }

  /** Whether a key other than the one that wraps can open it, as after a move to a new key. */
  boolean isUnderAnotherKey(Stored stored, String context) {
    for (String uri : uris.subList(1, uris.size())) {
      try {
        return unwrap(stored, context, uri).length > 0;
      } catch (GeneralSecurityException | Refusal notThisOne) {
        // The next may be the one.
      }
    }
    return false;
  }

  private byte[] unwrap(Stored stored, String context, String uri) throws GeneralSecurityException {
    AeadConfig.register();
    byte[] wrappedKey = Base64.getDecoder().decode(stored.dataKey());
    return aead(TinkProtoKeysetFormat.parseEncryptedKeyset(wrappedKey, remote(uri), bytes(context)))
        .decrypt(Base64.getDecoder().decode(stored.secret()), bytes(context));
  }

  private static Aead aead(KeysetHandle dataKey) throws GeneralSecurityException {
    return dataKey.getPrimitive(RegistryConfiguration.get(), Aead.class);
  }

  private Aead remote(String uri) {
    return remotes.computeIfAbsent(uri, same -> KeyStores.installed().remoteKey(uri, settings));
  }

  private static byte[] bytes(String context) {
    return ("lethe/" + context).getBytes(UTF_8);
  }
}
