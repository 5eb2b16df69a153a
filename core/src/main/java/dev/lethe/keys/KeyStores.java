package dev.lethe.keys;

import com.google.crypto.tink.Aead;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Installed;
import dev.lethe.settings.KeySettings;
import java.util.Optional;

/** Reaches the databases and key services that the settings name. A connector provides it. */
public interface KeyStores {
  /** It connects only when it is used. */
  KeyDatabase database(KeySettings settings);

  /** A key that stays in its KMS. */
  Aead remoteKey(String uri, KeySettings.Kms settings);

  /** Empty if the KMS cannot destroy one version of that key. */
  Optional<KeyVersions> versions(String uri, KeySettings.Kms settings);

  static KeyStores installed() {
    return Installed.find(KeyStores.class)
        .orElseThrow(
            () ->
                new Refusal(
                    "No key store can be reached. Put lethe-connector-keystore on the class"
                        + " path."));
  }
}
