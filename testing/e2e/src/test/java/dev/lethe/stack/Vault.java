package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.text.Certificates;
import dev.lethe.text.JsonService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;

/**
 * Vault in development mode on loopback, from the program that LETHE_VAULT names. It serves TLS.
 */
final class Vault implements AutoCloseable {
  static final String ROOT = "dummy-root-token";

  final Path authority;
  private final String address = "127.0.0.1:" + Ports.next();
  private final Process process;
  private final JsonService api;

  Vault(Path folder) throws IOException {
    assertThat(System.getenv("LETHE_VAULT")).as("LETHE_VAULT, see docs/testing.md").isNotNull();
    // It also takes the next port, for its cluster.
    Ports.next();
    Path log = folder.resolve("log");
    authority = folder.resolve("vault-ca.pem");
    process =
        Programs.startServer(
            new ProcessBuilder(
                System.getenv("LETHE_VAULT"),
                "server",
                "-dev-tls",
                "-dev-tls-cert-dir=" + folder,
                "-dev-no-store-token",
                "-dev-root-token-id=" + ROOT,
                "-dev-listen-address=" + address),
            folder,
            () -> Uncheck.get(() -> Files.readString(log)).contains("Root Token"),
            "Vault");
    api =
        new JsonService(
            Optional.of(Certificates.trusting(authority, "the test")),
            Map.of("X-Vault-Token", ROOT),
            "Vault is down");
    post("sys/mounts/transit", Map.of("type", "transit"));
  }

  JsonNode post(String path, Object body) {
    JsonService.Answer answer = api.post("https://" + address + "/v1/" + path, body);
    assertThat(answer.isFine()).as(answer.body().toString()).isTrue();
    return answer.body();
  }

  /** Makes a key of the Transit engine, and answers its URI. */
  String key(String name) {
    post("transit/keys/" + name, Map.of());
    return "hcvault://" + address + "/transit/keys/" + name;
  }

  /** A token with this policy alone. */
  String token(String name, String policy) {
    post("sys/policies/acl/" + name, Map.of("policy", policy));
    return post("auth/token/create", Map.of("policies", List.of(name)))
        .at("/auth/client_token")
        .asText();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
