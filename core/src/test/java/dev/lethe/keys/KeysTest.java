package dev.lethe.keys;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeysTest {
  @TempDir Path folder;
  private Keys keys;

  @BeforeEach
  void create() {
    keys = new Keys(folder.resolve("keys"));
    keys.createMissing();
  }

  @Test
  void keysAreOwnerOnlyAndNeverOverwritten() throws IOException {
    String fingerprint = keys.token().fingerprint();
    assertThat(keys.createMissing()).isEmpty();
    assertThat(new Keys(folder.resolve("keys")).token().fingerprint()).isEqualTo(fingerprint);
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(folder.resolve("keys/token.key"))))
        .isEqualTo("rw-------");
  }

  @Test
  void oldCiphertextsAndSignaturesOpenAfterRotation() {
    String ciphertext = keys.encryption().encrypt("Zoë");
    String signature = keys.signer().sign("entry");
    String oldId = keys.signer().keyId();
    keys.rotate(Keys.Purpose.ENCRYPTION);
    keys.rotate(Keys.Purpose.SIGNING);
    assertThat(keys.encryption().decrypt(ciphertext)).contains("Zoë");
    assertThat(keys.encryption().encrypt("Zoë").substring(0, 13))
        .as("the key's id")
        .isNotEqualTo(ciphertext.substring(0, 13));
    assertThat(keys.signer().keyId()).isNotEqualTo(oldId);
    String pem = keys.signer().publicKeys().stream().map(VerifyingKey::pem).collect(joining());
    assertThat(VerifyingKey.fromPem(pem))
        .extracting(key -> key.verifies("entry", signature))
        .containsExactly(true, false);
  }

  @Test
  void changedCiphertextDoesNotOpen() {
    String ciphertext = keys.encryption().encrypt("Zoë");
    assertThat(
            keys.encryption()
                .decrypt(
                    ciphertext.substring(0, 20)
                        + (ciphertext.charAt(20) == 'A' ? 'B' : 'A')
                        + ciphertext.substring(21)))
        .isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"TOKEN", "SUPPRESSION", "EVIDENCE"})
  void keysBehindStoredDigestsDoNotRotate(Keys.Purpose purpose) {
    assertThatThrownBy(() -> keys.rotate(purpose)).hasMessageContaining("cannot be rotated: ");
  }
}
