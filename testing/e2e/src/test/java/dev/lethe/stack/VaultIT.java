package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.json.Json;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("platform")
class VaultIT extends Keyed {
  private static Vault vault;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    vault = new Vault(folder);
  }

  @AfterAll
  static void stopVault() {
    vault.close();
  }

  private static String kms(String keys, String token) {
    return "kms: {%s, token: '%s', ca: '%s'}\n".formatted(keys, token, vault.authority);
  }

  @ParameterizedTest
  @MethodSource("dev.lethe.stack.ReleasedInstallation#commits")
  void releasedKeysMoveUnderVaultAndAllThatTheyWroteStaysValid(String commit) throws Exception {
    try (AutoCloseable servers = ReleasedInstallation.open(commit, lake)) {
      String listed = lake.lethe("keys", "list").out();
      String secret =
          Json.read(
                  Files.readString(lake.folder.resolve("keys/token.key")),
                  JsonNode.class,
                  "The key")
              .get("secret")
              .asText();
      String plain = Files.readString(lake.deployment().settings().file());
      lake.configure(
          plain + "\n" + kms("uri: '" + vault.key("released" + commit) + "'", Vault.ROOT));
      assertThat(lake.lethe("doctor").exits(1).out()).contains("lethe keys wrap");

      lake.lethe("keys", "wrap").exits(0);

      lake.configure(Files.readString(lake.deployment().settings().file()));
      assertThat(Files.readString(lake.folder.resolve("keys/token.key"))).doesNotContain(secret);
      assertThat(lake.lethe("keys", "list").out()).isEqualTo(listed);
      assertThat(opened(ciphertexts("riders", "rider_id", "email")))
          .contains("stanislaus@example.com");
      lake.lethe("keys", "rotate", "signing").exits(0);
      lake.stream();
      lake.land("riders", "{'rider_id':'erased','name':'Back'}");
      lake.eraser();
      // One of the installation's tables is under a hold.
      assertThat(TestDeployment.summary(lake.await(lake.apply("stays"), Status.HELD)))
          .contains("riders applied 1 1");
      assertThat(riders()).contains("stays null").doesNotContain("erased Back");
      lake.lethe("evidence", "verify").exits(0);
      lake.stopApps();
      lake.configure(plain);
      assertThat(lake.lethe("keys", "list").exits(2).err()).contains("is wrapped by a KMS");
    }
  }

  @Test
  void rollDestroysTheOldVersionInVaultSoThatACopyOfTheWrappingKeyIsUseless() throws IOException {
    String settings =
        STREAM
            + OWN_KEYS
            + kms(
                "uri: '%s', wrapping_uri: '%s'"
                    .formatted(vault.key("files"), vault.key("wrapping")),
                Vault.ROOT);
    lake.configure(settings, ENCRYPTED).lethe("keys", "wrap").exits(0);
    lake.stream();
    lake.land("riders", ANN, BOB);
    List<String> names = names();
    replace("old-store", "person-keys");
    replace("old-wrapping", "wrapping-keys");
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.stopApps();
    String copies = settings + "person_keys: {store: old-store, wrapping_keys: old-wrapping}\n";
    lake.configure(copies);
    assertThat(opened(names)).as("before the roll").containsExactly("Ann", "Bob");

    lake.configure(settings);
    shred(1);
    purge(0);
    shred(0);

    assertThat(opened(names)).containsExactly("erased", "Bob");
    lake.lethe("doctor").exits(0);
    assertThat(lake.configure(copies).lethe("decrypt", names.get(0)).exits(2).err())
        .contains("The KMS does not unwrap", "HTTP 400");
  }

  @Test
  void streamsPolicyOpensItsOwnKeysAndNotTheSigningKey() {
    String uri = "uri: '" + vault.key("split") + "'";
    lake.configure(STREAM + OWN_KEYS + kms(uri, Vault.ROOT), ENCRYPTED)
        .lethe("keys", "wrap")
        .exits(0);
    String contexts =
        Stream.of("token", "suppression", "encryption", "wrapping")
            .map(
                purpose ->
                    '"'
                        + Base64.getEncoder().encodeToString(("lethe/" + purpose).getBytes(UTF_8))
                        + '"')
            .collect(joining(", "));
    lake.deployment().personKeys().open();
    String token =
        vault.token(
            "stream",
            "path \"transit/decrypt/split\" {\n"
                + " capabilities = [\"update\"]\n"
                + " allowed_parameters = {\"ciphertext\" = [], \"associated_data\" = ["
                + contexts
                + "]}\n}");
    lake.configure(STREAM + OWN_KEYS + kms(uri, token));

    assertThat(lake.lethe("keys", "export-public").exits(2).err())
        .contains("HTTP 403", "kms.token")
        .doesNotContain(token);
    lake.stream();
    lake.land("riders", ANN);
    assertThat(opened(names())).containsExactly("Ann");
  }
}
