package dev.lethe.keys;

import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.Parameters;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.aead.AeadConfig;
import com.google.crypto.tink.aead.XChaCha20Poly1305Parameters;
import com.google.crypto.tink.signature.Ed25519Parameters;
import com.google.crypto.tink.signature.SignatureConfig;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.KeySettings;
import dev.lethe.settings.Settings;
import dev.lethe.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * One key for each purpose. Each is read when first needed, so an app can be given only its own.
 */
public final class Keys {

  /** What a key is for. */
  public enum Purpose {
    TOKEN,
    SUPPRESSION,
    EVIDENCE,
    ENCRYPTION,
    SEALING,
    SIGNING
  }

  private final KeyFolder source;
  private final Map<Purpose, Hmac> hmacs = new ConcurrentHashMap<>();
  private final Map<Purpose, Encryption> ciphers = new ConcurrentHashMap<>();

  /** For a folder whose keys are in clear. */
  public Keys(Path folder) {
    this(folder, KeySettings.Kms.NONE);
  }

  private Keys(Path folder, KeySettings.Kms kms) {
    this.source = new KeyFolder(folder, kms);
  }

  /** The keys that the settings name, under their KMS if they have one. */
  public static Keys of(Settings settings) {
    return in(settings.keys(), settings);
  }

  /** The same for a copy of those keys. */
  public static Keys in(Path folder, Settings settings) {
    return new Keys(folder, settings.custody().kms());
  }

  public boolean isWrapped(Purpose purpose) {
    return source.isWrapped(purpose);
  }

  /** Stores a key again, under the KMS of the settings. The key itself stays the same. */
  public void wrap(Purpose purpose) {
    source.replace(purpose, () -> source.read(purpose));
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
    return fromKeyset(Purpose.SIGNING, Signer::new);
  }

  /** Whether this host was given the key. */
  public boolean has(Purpose purpose) {
    return Files.isReadable(source.location(purpose));
  }

  /** Writes the keys that are missing, and answers their files. */
  public List<Path> createMissing() {
    List<Path> created = new ArrayList<>();
    for (Purpose purpose : Purpose.values()) {
      try {
        if (source.create(purpose, newSecret(purpose))) {
          created.add(source.location(purpose));
        }
      } catch (GeneralSecurityException failure) {
        throw new Refusal("The key " + source.location(purpose) + " cannot be made", failure);
      }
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
    boolean isMissing = Files.notExists(source.location(purpose));
    return new Summary(purpose, isMissing ? List.of() : ids(purpose), whyFixed(purpose).isEmpty());
  }

  private List<String> ids(Purpose purpose) {
    return switch (purpose) {
      case TOKEN, SUPPRESSION, EVIDENCE -> List.of(hmac(purpose).fingerprint());
      case SIGNING -> signer().publicKeys().stream().map(VerifyingKey::id).toList();
      case ENCRYPTION, SEALING -> fromKeyset(purpose, Keys::ids);
    };
  }

  private static List<String> ids(KeysetHandle keyset) {
    return IntStream.range(0, keyset.size())
        .mapToObj(i -> HexFormat.of().toHexDigits(keyset.getAt(i).getId()))
        .toList();
  }

  /** Adds a key for new data, and keeps the old ones for what they wrote. */
  public void rotate(Purpose purpose) {
    Optional<String> why = whyFixed(purpose);
    if (why.isPresent()) {
      throw new Refusal("The " + Words.of(purpose) + " key cannot be rotated: " + why.get() + ".");
    }
    // Of two rotations at once, one would lose its key, and all that had been written with it.
    source.replace(purpose, () -> withNewPrimary(purpose));
    ciphers.remove(purpose);
  }

  private byte[] withNewPrimary(Purpose purpose) {
    try {
      KeysetHandle.Builder keys = KeysetHandle.newBuilder(keyset(purpose));
      var added = KeysetHandle.generateEntryFromParameters(parameters(purpose));
      return serialize(keys.addEntry(added.withRandomId().makePrimary()).build());
    } catch (GeneralSecurityException failure) {
      throw new Refusal("The key " + source.location(purpose) + " cannot be rotated", failure);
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
    return hmacs.computeIfAbsent(purpose, key -> new Hmac(source.read(key)));
  }

  private Encryption cipher(Purpose purpose) {
    return ciphers.computeIfAbsent(purpose, same -> fromKeyset(purpose, Encryption::new));
  }

  private interface KeysetUse<T> {
    T of(KeysetHandle keyset) throws GeneralSecurityException;
  }

  private <T> T fromKeyset(Purpose purpose, KeysetUse<T> use) {
    try {
      return use.of(keyset(purpose));
    } catch (GeneralSecurityException failure) {
      throw source.damaged(purpose);
    }
  }

  private KeysetHandle keyset(Purpose purpose) throws GeneralSecurityException {
    registerAlgorithms();
    return TinkProtoKeysetFormat.parseKeyset(source.read(purpose), InsecureSecretKeyAccess.get());
  }
}
