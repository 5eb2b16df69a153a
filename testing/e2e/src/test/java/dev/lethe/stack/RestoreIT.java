package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.embedded.DevStack;
import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.embedded.EmbeddedRegistry;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

class RestoreIT extends Keyed {
  private static final String TABLES =
      Setups.contract("riders", ID, SEALED_NAME, "name: city, type: string, pii: true");

  private void destroy(String... folders) throws IOException {
    for (String folder : folders) {
      FileUtils.deleteDirectory(lake.folder.resolve(folder).toFile());
    }
  }

  @Test
  void drillLosesTheLakeTheBrokerAndTheKeysAndBringsBackEveryoneButTheErased() throws Exception {
    String settings =
        "kafka: {bootstrap.servers: '127.0.0.1:%d'}\nschema_registry: {url: 'http://127.0.0.1:%d'}\nbackup: saved\n"
                .formatted(Ports.next(), Ports.next())
            + STREAM
            + OWN_KEYS;
    Settings own = lake.configure(settings, TABLES).deployment().settings();
    List<String> names;
    String id;
    String held;
    String head;
    try (EmbeddedRegistry registry = DevStack.registry(own);
        EmbeddedBroker broker = DevStack.broker(own)) {
      lake.stream();
      lake.eraser();
      lake.land(
          "riders",
          "{'rider_id':'A','name':'Ann','city':'" + SECRET + "'}",
          "{'rider_id':'B','name':'Bob','city':'Bonn'}",
          "{'rider_id':'C','name':'Cy','city':'Cork'}");
      names = names();
      lake.stopApps();
      replace("old-lake", "lake");
      replace("old-store", "person-keys");
      lake.lethe("backup").exits(0);
      replace("old-backup", "saved");

      lake.eraser();
      id = lake.await(lake.apply("A"), Status.APPLIED).id();
      hold("--subject rider --id C");
      held = lake.await(lake.apply("C"), Status.HELD).id();
      head = lake.lethe("evidence", "verify", "--json").json().get("head").asText();
      // Its roll saves the backup that the restore will use.
      purge(0);
      assertThat(lake.book().find(id).orElseThrow().shredded().orElseThrow().rolled()).isTrue();
      lake.close();
    }
    destroy("lake", ".lethe", "keys", "person-keys");
    replace("lake", "old-lake");

    assertThat(
            lake.lethe("restore", lake.folder.resolve("old-backup").toString(), "--dev")
                .exits(2)
                .err())
        .contains("only a backup from that roll or later opens");
    assertThat(lake.lethe("restore", "--dev", "--head", "f".repeat(64)).exits(2).err())
        .contains("behind the published evidence");
    JsonNode restored = lake.lethe("restore", "--dev", "--head", head, "--json").exits(0).json();

    assertThat(restored.at("/requests/0/request_id").asText()).isEqualTo(id);
    assertThat(lake.rows("riders", "rider_id", "city"))
        .containsExactlyInAnyOrder("A null", "B Bonn", "C Cork");
    assertThat(opened(names)).containsExactly("erased", "Bob", "Cy");
    lake.lethe("evidence", "verify", "--head", head).exits(0);
    carryOn(settings, held);
    replace("person-keys", "old-store");
    assertThat(lake.lethe("decrypt", names.get(0)).exits(2).err()).contains("is an old copy");
  }

  private void carryOn(String settings, String held) {
    lake = lake.reopened().configure(settings);
    Settings own = lake.deployment().settings();
    try (EmbeddedRegistry registry = DevStack.registry(own);
        EmbeddedBroker broker = DevStack.broker(own)) {
      lake.lethe("table", "resume", "riders", "--confirm", "RESUME").exits(0);
      lake.stream();
      lake.eraser();
      lake.land(
          "riders",
          "{'rider_id':'A','name':'Ann','city':'" + SECRET + "'}",
          "{'rider_id':'D','name':'Di','city':'Delft'}");
      release(lake.lethe("hold", "list", "--json").json().at("/holds/0/hold_id").asText());
      lake.await(held, Status.APPLIED);
      purge(0);

      assertThat(opened(names())).containsExactly("Bob", "Di");
      assertThat(Residue.find(lake.folder.resolve("lake"), SECRET, "Cork")).isEmpty();
      lake.lethe("doctor").exits(0);
      lake.close();
    }
  }

  @Test
  void ledgerBehindThePublishedEvidenceIsRefusedUntilItsLossIsAccepted() throws IOException {
    lake.configure(RIDER + "backup: saved\n", RIDERS);
    writeOwnRiders("riders", "A Ann", "B Bob");
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.lethe("backup").exits(0);
    lake.await(lake.apply("B"), Status.APPLIED);
    lake.stopApps();
    destroy("lake/_lethe");

    assertThat(lake.lethe("backup").exits(2).err())
        .contains("has ledger entries that this deployment lacks, so it is kept");
    assertThat(lake.lethe("restore").exits(2).err())
        .contains("behind the published evidence", "--accept-older");
    assertThat(lake.folder.resolve("lake/_lethe/ledger")).doesNotExist();
    assertThat(lake.lethe("restore", "--accept-older").exits(1).out())
        .contains("lethe evidence accept", "Not ready");
    lake.lethe("evidence", "accept", "--case", "LOSS", "--confirm", "ACCEPT").exits(0);

    assertThat(lake.lethe("restore").exits(0).out()).contains("Ready.");
  }

  @Test
  void damagedBackupAndOtherKeysAreRefusedAndNothingIsReplaced() throws IOException {
    lake.configure(RIDER + "backup: saved\n", RIDERS);
    hold("--subject rider --id A");
    lake.lethe("backup").exits(0);
    destroy("keys");
    lake.lethe("init").exits(0);

    assertThat(lake.lethe("backup").exits(2).err()).contains("has keys that this deployment lacks");
    assertThat(lake.lethe("restore").exits(2).err()).contains("token.key", "Move it away");
    Files.writeString(
        lake.folder.resolve("saved/lethe-backup-000000001/ledger-0.jsonl"),
        "\n",
        StandardOpenOption.APPEND);
    assertThat(lake.lethe("restore").exits(2).err()).contains("is missing or was changed");
  }

  @Test
  void eraserIsNotReadyUntilThePeopleOfARestoredTableAreErasedAgain() throws IOException {
    lake.configure(RIDER, RIDERS);
    writeOwnRiders("riders", "A Ann", "B Bob");
    String table = lake.folder.relativize(lake.table("riders").folder().path()).toString();
    replace("old-table", table);
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.awaitFirstRecheck();
    lake.stopApps();
    replace(table, "old-table");

    lake.eraser().awaitReady(new StopSignal());

    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
  }
}
