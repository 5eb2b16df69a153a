package dev.lethe.keystore;

import com.google.crypto.tink.Aead;
import com.google.crypto.tink.integration.awskms.AwsKmsClient;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.KeyDatabase;
import dev.lethe.keys.KeyStores;
import dev.lethe.keys.KeyVersions;
import dev.lethe.settings.KeySettings;
import java.security.GeneralSecurityException;
import java.util.Optional;

/** Picks the store or the KMS that the settings name. */
public final class StandardKeyStores implements KeyStores {
  private static final String VAULT = "hcvault";

  @Override
  public KeyDatabase database(KeySettings settings) {
    return new SqlKeyDatabase(
        settings
            .database()
            .<Database>map(PostgresDatabase::new)
            .orElseGet(() -> new FolderDatabase(settings.folder())));
  }

  @Override
  public Aead remoteKey(String uri, KeySettings.Kms settings) {
    return uri.startsWith(VAULT) ? new VaultTransit(uri, settings) : aws(uri);
  }

  @Override
  public Optional<KeyVersions> versions(String uri, KeySettings.Kms settings) {
    return uri.startsWith(VAULT) ? Optional.of(new VaultTransit(uri, settings)) : Optional.empty();
  }

  private static Aead aws(String uri) {
    try {
      // Otherwise the SDK prints a page about its own future on each start.
      System.setProperty("aws.java.v1.disableDeprecationAnnouncement", "true");
      return new AwsKmsClient().withDefaultCredentials().getAead(uri);
    } catch (GeneralSecurityException failure) {
      throw new Refusal(
          uri + " cannot be used. Check it, and this host's AWS credentials", failure);
    }
  }
}
