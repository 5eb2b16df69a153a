package dev.lethe.keystore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.crypto.tink.Aead;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.KeyVersions;
import dev.lethe.settings.KeySettings;
import dev.lethe.text.Certificates;
import dev.lethe.text.JsonService;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One key of Vault's Transit engine, as Tink sees a remote key. */
final class VaultTransit implements Aead, KeyVersions {
  private static final Pattern VERSION = Pattern.compile("vault:v(\\d{1,9}):");

  private final String uri;
  private final String engine;
  private final String name;
  private final JsonService vault;

  VaultTransit(String uri, KeySettings.Kms settings) {
    int keys = uri.lastIndexOf("/keys/");
    this.uri = uri;
    this.engine =
        uri.substring(0, keys)
            .replaceFirst(
                "^[^/]+//([^/]+)",
                (uri.startsWith("hcvault+http:") ? "http" : "https") + "://$1/v1");
    this.name = uri.substring(keys + "/keys/".length());
    this.vault =
        new JsonService(
            settings.authorities().map(file -> Certificates.trusting(file, "kms.ca")),
            settings.token().map(token -> Map.of("X-Vault-Token", token)).orElse(Map.of()),
            "Vault does not answer for " + uri + ". Check the server and the 'kms' settings");
  }

  @Override
  public byte[] encrypt(byte[] plaintext, byte[] associatedData) {
    return post(
            "/encrypt/" + name,
            Map.of("plaintext", base64(plaintext), "associated_data", base64(associatedData)))
        .path("ciphertext")
        .asText()
        .getBytes(UTF_8);
  }

  @Override
  public byte[] decrypt(byte[] ciphertext, byte[] associatedData) {
    return Base64.getDecoder()
        .decode(
            post(
                    "/decrypt/" + name,
                    Map.of(
                        "ciphertext",
                        new String(ciphertext, UTF_8),
                        "associated_data",
                        base64(associatedData)))
                .path("plaintext")
                .asText());
  }

  // A standby may answer a read with an older state, so only a ciphertext tells which version opens
  // it.
  @Override
  public int rotate() {
    int before = describe().path("latest_version").asInt();
    return Math.max(
        before + 1, post("/keys/" + name + "/rotate", Map.of()).path("latest_version").asInt());
  }

  @Override
  public int versionOf(@Nullable String dataKey) {
    Matcher version =
        VERSION.matcher(
            dataKey == null ? "" : new String(Base64.getDecoder().decode(dataKey), ISO_8859_1));
    return version.find() ? Integer.parseInt(version.group(1)) : 0;
  }

  @Override
  public void trim(int kept) {
    if (describe().path("min_available_version").asInt() < kept) {
      post(
          "/keys/" + name + "/config",
          Map.of("min_decryption_version", kept, "min_encryption_version", kept));
      post("/keys/" + name + "/trim", Map.of("min_available_version", kept));
    }
  }

  private JsonNode describe() {
    return data(vault.get(engine + "/keys/" + name));
  }

  private JsonNode post(String path, Map<String, ?> body) {
    return data(vault.post(engine + path, body));
  }

  private JsonNode data(JsonService.Answer answer) {
    if (answer.isFine()) {
      return answer.body().path("data");
    }
    String wayOut =
        switch (answer.status()) {
          case 403 -> "Check kms.token and its policy.";
          case 404 -> "Check that the engine and the key exist.";
          case 400 -> "The key may be missing, or not the one that wrapped this.";
          default -> "Check that it is unsealed and active.";
        };
    throw new Refusal(
        "Vault refuses a request for " + uri + " (HTTP " + answer.status() + "). " + wayOut);
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
