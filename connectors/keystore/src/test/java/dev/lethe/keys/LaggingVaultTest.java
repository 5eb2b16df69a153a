package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.json.Json;
import dev.lethe.settings.KeySettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Vault behind a load balancer, where a standby with an older state answers some requests. */
class LaggingVaultTest {
  private static final class Key {
    int latest = 1;
    int oldest = 1;
  }

  @TempDir Path home;
  private final Map<String, Key> keys = new HashMap<>();
  private HttpServer vault;
  private volatile int readsLag;
  private volatile int encryptionLag;
  private volatile int staleEncryptions = Integer.MAX_VALUE;

  @BeforeEach
  void start() throws IOException {
    vault = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    vault.createContext("/", this::answer);
    vault.start();
  }

  @AfterEach
  void stop() {
    vault.stop(0);
  }

  private synchronized void answer(HttpExchange call) throws IOException {
    List<String> path = List.of(call.getRequestURI().getPath().split("/"));
    String name = path.get(4);
    Key key = key(name);
    String text = new String(call.getRequestBody().readAllBytes(), UTF_8);
    JsonNode body = Json.read(text.isEmpty() ? "{}" : text, JsonNode.class, "The request");
    Map<String, Object> data = new HashMap<>();
    int status = 200;
    switch (path.get(path.size() > 5 ? 5 : 3)) {
      case "rotate" -> key.latest++;
      case "trim" -> key.oldest = body.get("min_available_version").asInt();
      case "keys" -> data.put("latest_version", Math.max(1, key.latest - readsLag));
      case "encrypt" -> {
        int version = key.latest - (staleEncryptions-- > 0 ? encryptionLag : 0);
        data.put(
            "ciphertext", "vault:v" + version + ":" + name + ":" + body.get("plaintext").asText());
      }
      case "decrypt" -> {
        List<String> parts = List.of(body.get("ciphertext").asText().split(":"));
        int version = Integer.parseInt(parts.get(1).substring(1));
        status = version >= key.oldest && parts.get(2).equals(name) ? 200 : 400;
        data.put("plaintext", parts.get(3));
      }
      default -> {}
    }
    call.sendResponseHeaders(status, 0);
    try (call) {
      call.getResponseBody().write(Json.write(Map.of("data", data)).getBytes(UTF_8));
    }
  }

  private synchronized Key key(String name) {
    return keys.computeIfAbsent(name, any -> new Key());
  }

  private WrappingKeys wrapping(String... names) {
    String engine = "hcvault+http://127.0.0.1:" + vault.getAddress().getPort() + "/transit/keys/";
    return new WrappingKeys(
        new KeySettings(
            home.resolve("store"),
            Optional.empty(),
            home.resolve("wrapping"),
            new KeySettings.Kms(
                List.of(engine + "files"),
                Stream.of(names).map(engine::concat).toList(),
                Optional.empty(),
                Optional.empty())));
  }

  private static void roll(WrappingKeys wrapping, int generation) {
    wrapping.create("store", generation);
    wrapping.destroyBefore(generation);
    assertThat(wrapping.get("store", generation)).isNotNull();
  }

  @Test
  void rollIsRefusedWhileTheStandbyEncryptsWithTheOldVersion() {
    WrappingKeys wrapping = wrapping("own");
    roll(wrapping, 1);
    encryptionLag = 1;
    assertThatThrownBy(() -> roll(wrapping, 2)).hasMessageContaining("standby that lags");
    assertThat(wrapping.generations()).containsExactly(1);
    assertThat(key("own").oldest).isEqualTo(1);
  }

  @Test
  void rollWaitsForAStandbyThatCatchesUp() {
    WrappingKeys wrapping = wrapping("own");
    roll(wrapping, 1);
    encryptionLag = 1;
    staleEncryptions = 1;
    roll(wrapping, 2);
    assertThat(key("own").oldest).isEqualTo(2);
  }

  @Test
  void staleReadsDoNotLetTheOldVersionLive() {
    WrappingKeys wrapping = wrapping("own");
    roll(wrapping, 1);
    readsLag = 1;
    roll(wrapping, 2);
    assertThat(key("own").oldest).isEqualTo(2);
    encryptionLag = 1;
    assertThatThrownBy(() -> roll(wrapping, 3)).hasMessageContaining("standby that lags");
  }

  @Test
  void versionThatAnEarlierReleaseNotedWronglyIsNotBelieved() throws IOException {
    WrappingKeys wrapping = wrapping("own");
    wrapping.create("store", 2);
    Path file = home.resolve("wrapping/2.key");
    assertThat(file).content().contains("\"kms_version\":2");
    Files.writeString(file, Files.readString(file).replace("_version\":2", "_version\":3"));
    roll(wrapping, 2);
    assertThat(key("own").oldest).isEqualTo(2);
  }

  @Test
  void newKeyInVaultCountsItsVersionsAfresh() {
    key("own").latest = 40;
    roll(wrapping("own"), 2);
    roll(wrapping("next", "own"), 3);
    assertThat(key("next").oldest).isEqualTo(2);
  }
}
