package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.Run;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** Waivers and the screening of staff's words, as an operator meets them. */
class WaiversIT extends Reaching {
  private void openShop(String settings) {
    lake.configure(
        rider(BY_EMAIL, "") + settings,
        Setups.contract(
            "riders",
            ID,
            EMAIL,
            "name: full_name, type: string, pii: true",
            "name: street, type: string, pii: true"),
        Setups.contract("memos", "name: body, type: string"));
    write(
        "riders",
        "{'rider_id':'A','email':'ann@example.com','full_name':'Ann Okafor','street':'3 Elm"
            + " Street'}~{'rider_id':'B','email':'bob@example.com'}");
    write("memos", "{'body':'Ann Okafor, 3 Elm Street'}~{'body':'ask bob@example.com'}");
  }

  private static String firstLine(Run run) {
    return run.out().lines().findFirst().orElseThrow();
  }

  private static void isRefused(Run run) {
    assertThat(run.exits(2).err()).contains("must name no one").doesNotContain("Okafor", "Elm");
  }

  @Test
  void waivedRequestSaysSoInItsFirstLineEverywhere() throws IOException {
    openShop(REPAIR);
    lake.eraser();
    String id = lake.await(lake.apply("A"), Status.INCOMPLETE).id();
    isRefused(lake.lethe("waive", id, "--table", "memos", "--reason", "Ms Okafor agreed"));
    isRefused(lake.lethe("waiver", "add", "memos", "--reason", "sent to 3 Elm St"));
    lake.lethe("waive", id, "--table", "memos", "--reason", "Kept for claims").exits(0);
    lake.await(id, Status.APPLIED);
    isRefused(
        lake.lethe(
            "lift",
            "--subject",
            "rider",
            "--id",
            "A",
            "--case",
            "Okafor is back",
            "--confirm",
            "LIFT"));

    String waived = Caveat.WAIVED.sentence();
    assertThat(firstLine(lake.lethe("purge", "--confirm", "PURGE").exits(0))).contains(waived);
    assertThat(firstLine(lake.lethe("status", id))).isEqualTo(waived);
    assertThat(firstLine(lake.lethe("evidence", "find", "--subject", "rider", "--id", "A")))
        .startsWith(waived);
    assertThat(lake.lethe("status", "--all").out()).contains("waived; ");
    assertThat(lake.lethe("status", id, "--json").json().at("/proofs/0/waived/0/reason").asText())
        .isEqualTo("Kept for claims");
    Path report = lake.folder.resolve("report.html");
    lake.lethe("report", id, "--out", report.toString()).exits(0);
    assertThat(Files.readString(report))
        .contains(
            "<h1>Erasure report (waived; ",
            "waived; applied",
            "What was proven",
            "Kept for claims");
    TestDeployment.eventually(
        () ->
            lake.read("erasure-evidence").stream()
                .anyMatch(
                    event ->
                        event.get("caveats").toString().equals("[waived]")
                            && event.get("proofs").toString().contains("Kept for claims")),
        () -> "no evidence");

    String standing =
        lake.lethe("waiver", "add", "memos/", "--reason", "Kept by law", "--json")
            .exits(0)
            .json()
            .get("standing_id")
            .asText();
    assertThat(lake.lethe("waiver", "list").out()).contains(standing);
    assertThat(lake.lethe("erase", "--subject", "rider", "--id", "B").out())
        .startsWith(waived)
        .contains(standing);
    lake.lethe("waiver", "end", standing).exits(0);
    assertThat(lake.lethe("waiver", "list").out()).doesNotContain(standing);
    lake.lethe("waiver", "end", standing).exits(2);
    lake.lethe("evidence", "verify").exits(0);
  }

  @Test
  void holdsAndExportsRecordNothingOfTheProfile() throws IOException {
    openShop(REPAIR);
    Path zip = lake.folder.resolve("ann.zip");
    isRefused(
        lake.lethe("hold", "place", "--subject", "rider", "--id", "A", "--case", "Okafor v Acme"));
    isRefused(
        lake.lethe(
            "hold",
            "place",
            "--subject",
            "rider",
            "--by",
            "email",
            "--id",
            "ann@example.com",
            "--case",
            "3 Elm St"));
    isRefused(
        lake.lethe(
            "export",
            "--subject",
            "rider",
            "--id",
            "A",
            "--case",
            "for Ann Okafor",
            "--out",
            zip.toString()));
    String hold = hold("--subject rider --id A");
    isRefused(lake.lethe("hold", "release", hold, "--case", "Okafor settled"));
    lake.lethe("hold", "release", hold, "--case", "Acme settled").exits(0);
    assertThat(
            lake.lethe(
                    "export",
                    "--subject",
                    "rider",
                    "--id",
                    "A",
                    "--case",
                    "DSR-9",
                    "--out",
                    zip.toString())
                .exits(1)
                .out())
        .contains("memos.body: It holds the person");
    try (ZipFile files = new ZipFile(zip.toFile())) {
      assertThat(files.stream().map(ZipEntry::getName))
          .containsExactlyInAnyOrder("index.html", "riders.json", "riders.csv");
      assertThat(files.getInputStream(files.getEntry("index.html")))
          .asString(UTF_8)
          .contains("these places: memos.body.");
    }
    assertThat(lake.lethe("evidence", "export").out()).doesNotContain("Okafor", "Elm");
  }

  @Test
  void cancelledRequestLosesItsProfileAtOnce() {
    openShop("erasure: {approval: required}\n");
    lake.eraser();
    Event.Accepted request = lake.await(lake.apply("A"), Status.AWAITING_APPROVAL).request();
    SealedProfiles profiles = new SealedProfiles(lake.deployment());
    TestDeployment.eventually(() -> profiles.open(request).isPresent(), () -> "no profile");
    lake.stopApps();

    isRefused(lake.lethe("cancel", request.requestId(), "--reason", "Ann withdrew it"));
    lake.lethe("cancel", request.requestId(), "--reason", "She withdrew it").exits(0);

    assertThat(profiles.open(request)).isEmpty();
  }
}
