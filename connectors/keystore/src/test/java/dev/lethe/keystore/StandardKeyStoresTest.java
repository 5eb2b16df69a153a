package dev.lethe.keystore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.keys.KeyStores;
import dev.lethe.settings.KeySettings;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StandardKeyStoresTest {
  @Test
  void awsClientIsBuiltWithoutAskingAws() {
    String uri =
        "aws-kms://arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab";
    KeySettings.Kms kms =
        new KeySettings.Kms(List.of(uri), List.of(), Optional.empty(), Optional.empty());

    assertThat(KeyStores.installed().remoteKey(uri, kms).getClass().getSimpleName())
        .isEqualTo("AwsKmsAead");
    assertThat(KeyStores.installed().versions(uri, kms)).isEmpty();
  }
}
