package dev.lethe.keys;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.KeySettings;
import dev.lethe.text.DurableFiles;
import dev.lethe.text.Words;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A folder with one file for each purpose. A file is JSON with {@code format}, {@code purpose} and
 * {@code secret}: 32 bytes or a Tink keyset, in base64. Under a KMS the secret is encrypted, by the
 * wrapped key in {@code data_key}.
 */
record KeyFolder(Path folder, KeySettings.Kms kms) {
  private static final int PLAIN_FORMAT = 1;
  private static final int FORMAT = 2;

  /** The desk opens its keys for each call, and must not ask the KMS each time. */
  private static final Map<List<Object>, byte[]> UNWRAPPED = new ConcurrentHashMap<>();

  @JsonInclude(JsonInclude.Include.NON_NULL)
  private record KeyFile(
      int format, Keys.Purpose purpose, @Nullable String dataKey, String secret) {}

  Path location(Keys.Purpose purpose) {
    return folder.resolve(Words.of(purpose) + ".key");
  }

  /** Whether the secret lies under a KMS, and not in clear. */
  boolean isWrapped(Keys.Purpose purpose) {
    return parse(purpose).dataKey() != null;
  }

  /** Refuses a secret that is missing or damaged, and says how to mend that. */
  byte[] read(Keys.Purpose purpose) {
    KeyFile key = parse(purpose);
    Envelope.Stored stored = new Envelope.Stored(key.dataKey(), key.secret());
    Supplier<byte[]> unwrap =
        () -> new Envelope(kms.uris(), kms).unwrap(stored, Words.of(purpose), location(purpose));
    try {
      byte[] secret =
          key.dataKey() == null
              ? unwrap.get()
              : UNWRAPPED.computeIfAbsent(List.of(kms, key), same -> unwrap.get());
      if (secret.length < 32) {
        throw damaged(purpose);
      }
      return secret;
    } catch (IllegalArgumentException notBase64) {
      throw damaged(purpose);
    }
  }

  private KeyFile parse(Keys.Purpose purpose) {
    Path file = location(purpose);
    try {
      KeyFile key = Json.read(Files.readString(file), KeyFile.class, "The key " + file);
      if (key.format() > FORMAT) {
        throw new Refusal("The key " + file + " was written by a newer Lethe. Upgrade this one.");
      }
      if (key.purpose() != purpose || key.secret() == null) {
        throw damaged(purpose);
      }
      return key;
    } catch (NoSuchFileException missing) {
      throw new Refusal(
          "The key "
              + file
              + " is missing. Restore it from your backup; in a new set-up, run 'lethe init'.");
    } catch (IOException failure) {
      throw new Refusal("The key " + file + " cannot be read", failure);
    }
  }

  /** Stores a secret unless there is one, and answers whether it did. */
  boolean create(Keys.Purpose purpose, byte[] secret) {
    try {
      DurableFiles.createSecretFolder(folder);
      return !Files.exists(location(purpose))
          && DurableFiles.createSecret(location(purpose), encode(purpose, secret));
    } catch (IOException failure) {
      throw new Refusal("The keys cannot be written to " + folder, failure);
    }
  }

  /** Replaces a secret, while no other process can. */
  void replace(Keys.Purpose purpose, Supplier<byte[]> next) {
    try (FileChannel lock =
        FileChannel.open(
            folder.resolve(".lock"),
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            DurableFiles.permissions("rw-------"))) {
      lock.lock();
      DurableFiles.replace(
          location(purpose), encode(purpose, next.get()), DurableFiles.permissions("rw-------"));
    } catch (IOException failure) {
      throw new Refusal("The key " + location(purpose) + " cannot be replaced", failure);
    }
  }

  private String encode(Keys.Purpose purpose, byte[] secret) {
    Envelope.Stored stored = new Envelope(kms.uris(), kms).wrap(secret, Words.of(purpose));
    int format = stored.dataKey() == null ? PLAIN_FORMAT : FORMAT;
    return Json.write(new KeyFile(format, purpose, stored.dataKey(), stored.secret())) + "\n";
  }

  Refusal damaged(Keys.Purpose purpose) {
    return new Refusal(
        "The key " + location(purpose) + " is damaged. Restore it from your backup.");
  }
}
