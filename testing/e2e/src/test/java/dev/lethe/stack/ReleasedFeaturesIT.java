package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.DeskTools;
import dev.lethe.desk.Desk;
import dev.lethe.fault.StopSignal;
import dev.lethe.json.Json;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Status;
import dev.lethe.reload.Reloader;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipInputStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Opens what tools/make-released-features had a released commit write, and carries on. */
class ReleasedFeaturesIT extends Keyed {
  private static final String COMMITS = "dev.lethe.stack.ReleasedInstallation#commitsWithFeatures";

  private final int deskPort = Ports.next();

  @ParameterizedTest
  @MethodSource(COMMITS)
  void everyFeatureOpensWholeAndCarriesOn(String commit) throws Exception {
    try (AutoCloseable servers = open(commit + "/features.zip", "")) {
      carryOn();
    }
  }

  @Tag("platform")
  @ParameterizedTest
  @MethodSource(COMMITS)
  void soItDoesWithItsKeysUnderVault(String commit, @TempDir Path folder) throws Exception {
    try (Vault vault = new Vault(folder)) {
      String kms =
          "kms: {uri: '%s', wrapping_uri: '%s', token: '%s', ca: '%s'}"
              .formatted(vault.key("files"), vault.key("wrapping"), Vault.ROOT, vault.authority);
      try (AutoCloseable servers = open(commit + "/features-in-vault.zip", kms)) {
        for (Map.Entry<String, JsonNode> key : known().get("transit").properties()) {
          vault.post(
              "transit/restore/" + key.getKey(), Map.of("backup", key.getValue(), "force", true));
        }
        carryOn();
      }
    }
  }

  @ParameterizedTest
  @MethodSource(COMMITS)
  void itsBackupBringsBackTheKeysTheLedgerAndTheWaitingRequest(String commit) throws Exception {
    try (AutoCloseable servers = open(commit + "/features.zip", "")) {
      for (String lost :
          List.of("keys", "person-keys", "lake/_lethe/ledger", "lake/_lethe/sealed")) {
        FileUtils.deleteDirectory(lake.folder.resolve(lost).toFile());
      }

      lake.lethe("restore").exits(0);

      assertThat(openedThen("SHREDDED01", "WAITING003")).containsExactly("erased", "Waltraud");
      lake.eraser();
      lake.lethe("approve", "third", "--as", "officer").exits(0);
      lake.await("third", Status.APPLIED);
      lake.lethe("evidence", "verify").exits(0);
    }
  }

  private AutoCloseable open(String zip, String kms) throws IOException {
    return ReleasedInstallation.open(
        zip,
        lake,
        settings -> settings.replace("19480", "" + deskPort).replaceAll("kms: .*", "") + kms);
  }

  private void carryOn() throws Exception {
    assertThat(openedThen("SHREDDED01", "WAIVED0002", "WAITING003", "EXPORTED04"))
        .containsExactly("erased", "erased", "Waltraud", "Eleonora");
    assertThat(lake.book().find("first").orElseThrow().shredded()).isPresent();
    assertThat(lake.book().find("second").orElseThrow().waivers())
        .map(ProofRecord.Waiver::reason)
        .containsExactly("Audit");
    lake.eraser().awaitStarted(new StopSignal());
    lake.stream();
    lake.keeper();
    lake.onClose(
        new Desk(
                Reloader.open(lake.deployment().settings().file(), Clock.systemUTC()),
                new DeskTools())
            ::close);

    assertThat(textIn(desk("officer", "GET", "exports/" + known().get("export").asText()).body()))
        .contains("Eleonora");
    mirrorRemembersItsDeletionAndFollowsItsSource();

    assertThat(desk("sender", "POST", "requests/third/approve").statusCode()).isEqualTo(403);
    assertThat(desk("officer", "POST", "requests/third/approve").statusCode()).isEqualTo(200);
    assertThat(summary(lake.await("third", Status.APPLIED)))
        .containsExactlyInAnyOrder(
            "../landing applied 1 1", "accounts applied 1 1", "riders applied 1 1");

    lake.lethe("purge", "--confirm", "PURGE").exits(0);
    lake.await("third", request -> request.shredded().isPresent());
    Path landing = lake.folder.resolve("landing");
    assertThat(landing.toFile().list()).containsExactly("riders.jsonl");
    assertThat(Files.readString(landing.resolve("riders.jsonl")))
        .hasLineCount(4)
        .endsWith("{\"rider_id\": \"EXPORTED04\", \"name\": \"Eleonora\"}\n")
        .doesNotContain("Sigismund", "Wilhelmina", "Waltraud");
    assertThat(openedThen("WAITING003", "EXPORTED04")).containsExactly("erased", "Eleonora");
    lake.lethe("backup").exits(0);
    lake.lethe("evidence", "verify").exits(0);
  }

  private void mirrorRemembersItsDeletionAndFollowsItsSource() {
    change("c", 2, 2, "CLOSED0005", "basic");
    change("u", 5, 1, "EXPORTED04", "gold");
    lake.land("accounts");
    assertThat(lake.rows("accounts", "account", "tariff"))
        .containsExactlyInAnyOrder("1 gold", "3 basic");
  }

  private void change(String operation, int place, int account, String rider, String tariff) {
    String change =
        "{'op':'%s','source':{'connector':'postgresql','db':'shop','schema':'public','table':'accounts','snapshot':'false','lsn':%d,'sequence':'[\\'%d\\',\\'%2$d\\']'},'after':{'account':%d,'rider_id':'%s','holder':'Someone','tariff':'%s'}}"
            .formatted(operation, place * 100, place * 100 - 50, account, rider, tariff);
    lake.publish(
        "shop.public.accounts",
        "{\"account\": " + account + "}",
        change.replace('\'', '"').getBytes(UTF_8));
  }

  private JsonNode known() throws IOException {
    return Json.read(Files.readString(lake.folder.resolve("known.json")), JsonNode.class, "It");
  }

  /** What the riders' names open to, as the table had them before any erasure. */
  private List<String> openedThen(String... riders) throws IOException {
    JsonNode ciphertexts = known().get("ciphertexts");
    return opened(Stream.of(riders).map(rider -> ciphertexts.get(rider).asText()).toList());
  }

  private HttpResponse<InputStream> desk(String who, String method, String path) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + deskPort + "/v1/" + path))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Authorization", "Bearer " + known().at("/tokens/" + who).asText())
                .method(
                    method, HttpRequest.BodyPublishers.ofString(method.equals("GET") ? "" : "{}"))
                .build(),
            HttpResponse.BodyHandlers.ofInputStream());
  }

  private static String textIn(InputStream zipped) throws IOException {
    StringBuilder text = new StringBuilder();
    try (ZipInputStream zip = new ZipInputStream(zipped)) {
      while (zip.getNextEntry() != null) {
        text.append(new String(zip.readAllBytes(), UTF_8));
      }
    }
    return text.toString();
  }
}
