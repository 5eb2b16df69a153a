package dev.lethe.keys;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.crypto.tink.Aead;
import com.google.crypto.tink.subtle.AesGcmJce;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.json.Json;
import dev.lethe.settings.KeySettings;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that wrap person keys, one file for each generation. Destroying a generation makes every
 * copy of the store from its time useless, so this folder must be in no backup.
 */
public final class WrappingKeys {
  private static final int FORMAT = 1;
  private static final String CONTEXT = "wrapping";
  private static final int ATTEMPTS = 5;
  private static final Duration CATCHING_UP = Duration.ofMillis(250);

  /** Also the draft that a crash can leave, which has the same secret. */
  private static final Pattern FILE = Pattern.compile("(\\.)?(\\d{1,9})\\.key.*");

  @JsonInclude(JsonInclude.Include.NON_NULL)
  private record KeyFile(
      int format,
      String store,
      @Nullable Integer kmsVersion,
      @Nullable String dataKey,
      String secret) {}

  /** A roll has destroyed the generation, or this is another store's folder. */
  static final class Gone extends Refusal {

    private Gone(Path file) {
      super(
          "The wrapping key "
              + file
              + " is missing. If a roll has destroyed it, this store of person keys is an old copy:"
              + " use the current one, or 'lethe restore'. Otherwise check"
              + " person_keys.wrapping_keys.");
    }
  }

  private final Path folder;
  private final Envelope envelope;
  private final Optional<KeyVersions> ownKey;
  private final Map<Map.Entry<String, Integer>, Aead> opened = new ConcurrentHashMap<>();

  WrappingKeys(KeySettings settings) {
    KeySettings.Kms kms = settings.kms();
    this.folder = settings.wrapping();
    this.envelope =
        new Envelope(Stream.concat(kms.wrappingUris().stream(), kms.uris().stream()).toList(), kms);
    this.ownKey =
        kms.wrappingUris().stream()
            .findFirst()
            .flatMap(uri -> KeyStores.installed().versions(uri, kms));
  }

  public Path folder() {
    return folder;
  }

  /** Those that have not been destroyed. */
  public List<Integer> generations() {
    return files()
        .filter(name -> name.group(1) == null)
        .map(name -> Integer.valueOf(name.group(2)))
        .sorted()
        .toList();
  }

  private Stream<Matcher> files() {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> FILE.matcher(String.valueOf(file.getFileName())))
          .filter(Matcher::matches)
          .toList()
          .stream();
    } catch (NoSuchFileException notYet) {
      return Stream.empty();
    } catch (IOException failure) {
      throw new Refusal("The wrapping keys in " + folder + " cannot be listed", failure);
    }
  }

  /** Makes a generation's key, unless another process has. */
  void create(String store, int generation) {
    try {
      DurableFiles.createSecretFolder(folder);
      DurableFiles.sync(requireNonNull(folder.getParent()));
      DurableFiles.create(folder.resolve(".gitignore"), "*\n");
      if (Files.notExists(file(generation))) {
        // A stream makes the first one, and needs no right to rotate.
        boolean rotates = generation > 1 && ownKey.isPresent();
        Envelope.Stored stored =
            rotates ? underANewVersion(ownKey.get()) : envelope.wrap(Hmac.randomSecret(), CONTEXT);
        Integer version = rotates ? ownKey.get().versionOf(stored.dataKey()) : null;
        KeyFile key = new KeyFile(FORMAT, store, version, stored.dataKey(), stored.secret());
        DurableFiles.createSecret(file(generation), Json.write(key) + "\n");
      }
    } catch (IOException failure) {
      throw new Refusal("No wrapping key can be written to " + folder, failure);
    }
  }

  // Under the last key's version, a copy of that key would outlive the roll.
  private Envelope.Stored underANewVersion(KeyVersions vault) {
    int least = Math.max(lastVersion(vault) + 1, vault.rotate());
    for (int attempt = 1; ; attempt++) {
      Envelope.Stored stored = envelope.wrap(Hmac.randomSecret(), CONTEXT);
      if (vault.versionOf(stored.dataKey()) >= least) {
        return stored;
      }
      if (attempt == ATTEMPTS || !new StopSignal().pause(CATCHING_UP)) {
        throw new Refusal(
            "Vault still encrypts with an old version of kms.wrapping_uri, as a standby that lags"
                + " does. Nothing was destroyed. Run the roll again, or name the active node.");
      }
    }
  }

  private int lastVersion(KeyVersions vault) {
    return existing().stream()
        .map(key -> new Envelope.Stored(key.dataKey(), key.secret()))
        .filter(key -> key.dataKey() != null && !envelope.isUnderAnotherKey(key, CONTEXT))
        .mapToInt(key -> vault.versionOf(key.dataKey()))
        .max()
        .orElse(0);
  }

  private List<KeyFile> existing() {
    List<KeyFile> keys = new ArrayList<>();
    for (int generation : generations()) {
      try {
        keys.add(read(generation));
      } catch (Gone destroyedByAnotherRoll) {
        // It needs no version any more.
      }
    }
    return keys;
  }

  public Aead get(String store, int generation) {
    return opened.computeIfAbsent(Map.entry(store, generation), same -> open(store, generation));
  }

  private Aead open(String store, int generation) {
    KeyFile key = read(generation);
    Path file = file(generation);
    if (!store.equals(key.store())) {
      throw new Refusal(
          "The wrapping keys in "
              + folder
              + " are those of another store of person keys. Check the 'person_keys' settings.");
    }
    try {
      return new AesGcmJce(
          envelope.unwrap(new Envelope.Stored(key.dataKey(), key.secret()), CONTEXT, file));
    } catch (GeneralSecurityException | IllegalArgumentException damaged) {
      throw new Refusal(
          "The wrapping key " + file + " is damaged. Take it from the folder's mirror.");
    }
  }

  public boolean isWrapped(int generation) {
    return read(generation).dataKey() != null;
  }

  private KeyFile read(int generation) {
    Path file = file(generation);
    try {
      KeyFile key = Json.read(Files.readString(file), KeyFile.class, "The wrapping key " + file);
      if (key.format() > FORMAT) {
        throw new Refusal(
            "The wrapping key " + file + " was written by a newer Lethe. Upgrade this one.");
      }
      return key;
    } catch (NoSuchFileException missing) {
      throw new Gone(file);
    } catch (IOException failure) {
      throw new Refusal("The wrapping key " + file + " cannot be read", failure);
    }
  }

  /**
   * Destroys all that is older than a generation: the files, and the versions of their own key in
   * Vault.
   */
  void destroyBefore(int generation) {
    try {
      for (Matcher name :
          files().filter(name -> Integer.parseInt(name.group(2)) < generation).toList()) {
        Files.deleteIfExists(folder.resolve(name.group()));
      }
      DurableFiles.sync(folder);
    } catch (IOException failure) {
      throw new Refusal("An old wrapping key in " + folder + " cannot be removed", failure);
    }
    forget();
    // Never past what a file still needs: other rolls may be under way.
    if (ownKey.isPresent()) {
      KeyVersions vault = ownKey.get();
      ToIntFunction<KeyFile> needed =
          key -> key.kmsVersion() == null ? 0 : vault.versionOf(key.dataKey());
      vault.trim(existing().stream().mapToInt(needed).min().orElse(0));
    }
  }

  void forget() {
    opened.clear();
  }

  private Path file(int generation) {
    return folder.resolve(generation + ".key");
  }

  WrappedKey wrap(KeyTables.Head head, PersonDigest digest, long id, byte[] key) {
    try {
      byte[] wrapped = get(head.id(), head.generation()).encrypt(key, binding(digest, id));
      return new WrappedKey(digest, id, head.generation(), wrapped);
    } catch (GeneralSecurityException failure) {
      throw new Refusal("A person's key cannot be wrapped", failure);
    }
  }

  WrappedKey rewrap(KeyTables.Head head, WrappedKey key) {
    return wrap(head, key.digest(), key.id(), unwrap(head.id(), key));
  }

  byte[] unwrap(String store, WrappedKey key) {
    try {
      return get(store, key.generation()).decrypt(key.wrapped(), binding(key.digest(), key.id()));
    } catch (GeneralSecurityException damaged) {
      throw new Refusal(
          "A key in the store of person keys is damaged, or lies under another wrapping key. Move"
              + " the store away, and run 'lethe restore'.");
    }
  }

  // Nobody who can write the store can give one person's key to another.
  private static byte[] binding(PersonDigest digest, long id) {
    return ByteBuffer.allocate(20).put(digest.bytes()).putLong(id).array();
  }
}
