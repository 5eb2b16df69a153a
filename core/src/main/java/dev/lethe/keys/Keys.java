package dev.lethe.keys;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.crypto.tink.Aead;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.Parameters;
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
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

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

  /** Whether this host was given the key. */
  public boolean has(Purpose purpose) {
    return Files.isReadable(file(purpose));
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

  /**
   * A key as it may be shown.
   *
   * @param ids fingerprints, or the ids in a keyset with the current one last; none if it is
   *     missing
   */
  public record Summary(Purpose purpose, List<String> ids, boolean rotates) {}

  public Summary summary(Purpose purpose) {
    boolean rotates = whyFixed(purpose).isEmpty();
    if (Files.notExists(file(purpose))) {
      return new Summary(purpose, List.of(), rotates);
    }
    try {
      List<String> ids =
          switch (purpose) {
            case TOKEN, SUPPRESSION, EVIDENCE -> List.of(hmac(purpose).fingerprint());
            case SIGNING -> signer().publicKeys().stream().map(VerifyingKey::id).toList();
            case ENCRYPTION, SEALING -> {
              KeysetHandle keyset = keyset(purpose);
              yield IntStream.range(0, keyset.size())
                  .mapToObj(i -> HexFormat.of().toHexDigits(keyset.getAt(i).getId()))
                  .toList();
            }
          };
      return new Summary(purpose, ids, rotates);
    } catch (GeneralSecurityException failure) {
      throw damaged(purpose);
    }
  }

  /** Adds a key for new data, and keeps the old ones for what they wrote. */
  public void rotate(Purpose purpose) {
    whyFixed(purpose)
        .ifPresent(
            why -> {
              throw new Refusal(
                  "The " + Words.of(purpose) + " key cannot be rotated: " + why + ".");
            });
    // Of two rotations at once, one would lose its key, and all that had been written with it.
    try (FileChannel lock =
        FileChannel.open(
            folder.resolve(".lock"),
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            DurableFiles.permissions("rw-------"))) {
      lock.lock();
      KeysetHandle rotated =
          KeysetHandle.newBuilder(keyset(purpose))
              .addEntry(
                  KeysetHandle.generateEntryFromParameters(parameters(purpose))
                      .withRandomId()
                      .makePrimary())
              .build();
      DurableFiles.replace(
          file(purpose),
          encode(purpose, serialize(rotated)),
          DurableFiles.permissions("rw-------"));
      ciphers.remove(purpose);
    } catch (IOException | GeneralSecurityException failure) {
      throw new Refusal("The key " + file(purpose) + " cannot be rotated", failure);
    }
  }

  private static Optional<String> whyFixed(Purpose purpose) {
    return switch (purpose) {
      case TOKEN ->
          Optional.of(
              "stored tokens cannot be computed again, so joins would break and erasures would miss"
                  + " old rows");
      case SUPPRESSION ->
          Optional.of(
              "the erased ids are gone, so their digests cannot be computed again and those people"
                  + " could return");
      case EVIDENCE ->
          Optional.of(
              "holds, plans and 'evidence find' would no longer recognise anyone in the ledger");
      case ENCRYPTION, SEALING, SIGNING -> Optional.empty();
    };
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
  private static Parameters parameters(Purpose purpose) {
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
