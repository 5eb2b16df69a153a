package dev.lethe.keys;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.crypto.tink.Aead;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.aead.AeadConfig;
import com.google.crypto.tink.aead.XChaCha20Poly1305Parameters;
import com.google.crypto.tink.signature.Ed25519Parameters;
import com.google.crypto.tink.signature.SignatureConfig;
import dev.lethe.fault.Refusal;
import dev.lethe.text.DurableFiles;
import dev.lethe.text.Json;
import dev.lethe.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The keys folder: one file for each purpose, read when first needed, so that an app can be given
 * only those that it uses. A file is JSON with {@code format}, {@code purpose} and {@code secret}:
 * 32 bytes or a Tink keyset, in base64.
 */
public final class Keys {
  private static final int FORMAT = 1;

  /** What a key is for. */
  public enum Purpose {
    TOKEN,
    SUPPRESSION,
    EVIDENCE,
    ENCRYPTION,
    SEALING,
    SIGNING
  }

  private record KeyFile(int format, Purpose purpose, String secret) {}

  private final Path folder;
  private final Map<Purpose, Hmac> hmacs = new ConcurrentHashMap<>();
  private final Map<Purpose, Encryption> ciphers = new ConcurrentHashMap<>();

  public Keys(Path folder) {
    this.folder = folder;
  }

  public Hmac token() {
    return hmac(Purpose.TOKEN);
  }

  public Hmac suppression() {
    return hmac(Purpose.SUPPRESSION);
  }

  public Hmac evidence() {
    return hmac(Purpose.EVIDENCE);
  }

  public Encryption encryption() {
    return cipher(Purpose.ENCRYPTION);
  }

  public Encryption sealing() {
    return cipher(Purpose.SEALING);
  }

  public Signer signer() {
    try {
      return new Signer(keyset(Purpose.SIGNING));
    } catch (GeneralSecurityException failure) {
      throw damaged(Purpose.SIGNING);
    }
  }

  /** Writes the keys that are missing, and answers their files. */
  public List<Path> createMissing() {
    List<Path> created = new ArrayList<>();
    try {
      Files.createDirectories(requireNonNull(folder.toAbsolutePath().getParent()));
      Files.createDirectories(folder, DurableFiles.permissions("rwx------"));
      for (Purpose purpose : Purpose.values()) {
        if (!Files.exists(file(purpose))
            && DurableFiles.createSecret(file(purpose), encode(purpose, newSecret(purpose)))) {
          created.add(file(purpose));
        }
      }
    } catch (IOException | GeneralSecurityException failure) {
      throw new Refusal("The keys cannot be written to " + folder, failure);
    }
    return created;
  }

  private static String encode(Purpose purpose, byte[] secret) {
    return Json.write(new KeyFile(FORMAT, purpose, Base64.getEncoder().encodeToString(secret)))
        + "\n";
  }

  private static byte[] newSecret(Purpose purpose) throws GeneralSecurityException {
    return switch (purpose) {
      case TOKEN, SUPPRESSION, EVIDENCE -> Hmac.randomSecret();
      case ENCRYPTION, SEALING, SIGNING -> {
        registerAlgorithms();
        yield serialize(KeysetHandle.generateNew(parameters(purpose)));
      }
    };
  }

  // XChaCha20's long nonce stays safe past the four billion values that AES-GCM allows a key.
  private static com.google.crypto.tink.Parameters parameters(Purpose purpose) {
    return purpose == Purpose.SIGNING
        ? Ed25519Parameters.create(Ed25519Parameters.Variant.NO_PREFIX)
        : XChaCha20Poly1305Parameters.create(XChaCha20Poly1305Parameters.Variant.TINK);
  }

  private static byte[] serialize(KeysetHandle keyset) throws GeneralSecurityException {
    return TinkProtoKeysetFormat.serializeKeyset(keyset, InsecureSecretKeyAccess.get());
  }

  private static void registerAlgorithms() throws GeneralSecurityException {
    AeadConfig.register();
    SignatureConfig.register();
  }

  private Hmac hmac(Purpose purpose) {
    return hmacs.computeIfAbsent(purpose, key -> new Hmac(secret(key)));
  }

  private Encryption cipher(Purpose purpose) {
    return ciphers.computeIfAbsent(
        purpose,
        key -> {
          try {
            return new Encryption(
                keyset(key).getPrimitive(RegistryConfiguration.get(), Aead.class));
          } catch (GeneralSecurityException failure) {
            throw damaged(key);
          }
        });
  }

  private KeysetHandle keyset(Purpose purpose) throws GeneralSecurityException {
    registerAlgorithms();
    return TinkProtoKeysetFormat.parseKeyset(secret(purpose), InsecureSecretKeyAccess.get());
  }

  private byte[] secret(Purpose purpose) {
    Path file = file(purpose);
    try {
      KeyFile key = Json.read(Files.readString(file), KeyFile.class, "The key " + file);
      if (key.format() > FORMAT) {
        throw new Refusal("The key " + file + " was written by a newer Lethe. Upgrade this one.");
      }
      byte[] secret = Base64.getDecoder().decode(requireNonNullElse(key.secret(), ""));
      if (key.purpose() != purpose || secret.length < 32) {
        throw damaged(purpose);
      }
      return secret;
    } catch (NoSuchFileException missing) {
      throw new Refusal(
          "The key "
              + file
              + " is missing. Restore it from your backup; in a new set-up, run"
              + " 'lethe init'.");
    } catch (IOException | IllegalArgumentException failure) {
      throw new Refusal("The key " + file + " cannot be read", failure);
    }
  }

  private Refusal damaged(Purpose purpose) {
    return new Refusal("The key " + file(purpose) + " is damaged. Restore it from your backup.");
  }

  private Path file(Purpose purpose) {
    return folder.resolve(Words.of(purpose) + ".key");
  }
}
