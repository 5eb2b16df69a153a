package dev.lethe.ledger;

import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import dev.lethe.keys.Signer;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The public keys by which a ledger is believed: those in the signing key, where a host has it, and
 * those that lie beside the ledger, authenticated under the suppression key that every app has.
 */
final class TrustedKeys {
  private static final int FORMAT = 1;

  private record Published(int format, String pem, String mac) {}

  private final Keys keys;
  private final Place folder;
  private final Map<String, VerifyingKey> known = new HashMap<>();

  TrustedKeys(Keys keys, Place ledger) {
    this.keys = keys;
    this.folder = ledger.resolve("_public_keys");
  }

  /** False on a host with no keys, and until an eraser of this version has run. */
  boolean canVerify() {
    if (known.isEmpty()) {
      load();
    }
    return !known.isEmpty();
  }

  /** Why an entry is not to be believed, if that is so. */
  Optional<String> fault(Entry entry) {
    VerifyingKey key = find(entry.header().keyId()).orElse(null);
    if (key == null) {
      return Optional.of("was signed with a key that this host does not know");
    }
    return key.verifies(entry.signed(), entry.signature())
        ? Optional.empty()
        : Optional.of("has a signature that does not fit it");
  }

  Optional<VerifyingKey> find(String id) {
    if (!known.containsKey(id)) {
      load();
    }
    return Optional.ofNullable(known.get(id));
  }

  void publish(Signer signer) {
    for (VerifyingKey key :
        keys.has(Keys.Purpose.SUPPRESSION) ? signer.publicKeys() : List.<VerifyingKey>of()) {
      Place file = folder.resolve(key.id() + ".json");
      // One that is there stays, so that a wrong suppression key cannot take the streams' trust
      // away.
      if (!Store.of(file).has(file)) {
        Store.of(file)
            .create(file, Json.write(new Published(FORMAT, key.pem(), mac(key.pem()))) + "\n");
      }
    }
  }

  private void load() {
    if (keys.has(Keys.Purpose.SIGNING)) {
      keys.signer().publicKeys().forEach(key -> known.put(key.id(), key));
    }
    if (keys.has(Keys.Purpose.SUPPRESSION)) {
      Store.of(folder).list(folder).stream()
          .filter(file -> file.kind() == Store.Kind.FILE && file.bytes() < 4096)
          .flatMap(file -> Store.of(folder).read(file.place()).stream())
          .flatMap(text -> authentic(text).stream())
          .forEach(key -> known.put(key.id(), key));
    }
  }

  private List<VerifyingKey> authentic(String text) {
    try {
      Published file = Json.read(text, Published.class, "A public key");
      return file.format() == FORMAT && file.pem() != null && mac(file.pem()).equals(file.mac())
          ? Signer.publicKeysIn(file.pem())
          : List.of();
    } catch (Refusal notOurs) {
      return List.of();
    }
  }

  // A term begins with a type's name, so no suppression can ever be this digest.
  private String mac(String pem) {
    return keys.suppression().hex("\0public key\0" + pem);
  }
}
