package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.Run;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** From a lake that another program wrote to a purged request, with a drafted configuration. */
class ShopIT extends Scenario {
  private static final String[] HERS = {
    "Zenobia", "zenobia", "ZENOBIA", "Quillfeather", "Marzipan", "7946 0321"
  };

  private String shop(String command) throws IOException, InterruptedException {
    return Python.run(
        Setups.root().resolve("testing/e2e/src/test/python/shop.py"),
        command,
        lake.folder.resolve("lake").toString());
  }

  private Run draft() {
    return Run.lethe(
        "scan",
        lake.folder.resolve("lake").toString(),
        "--draft",
        lake.folder.toString(),
        "--json");
  }

  @Test
  void scanDraftEraseByEmailAndPurge() throws Exception {
    assumeTrue(Python.isInstalled(), "LETHE_PYTHON names no Python with delta-rs");
    lake = new TestDeployment(Files.createDirectory(lake.folder.resolveSibling("shop")));
    shop("build");
    Run scan = draft().exits(1);
    assertThat(scan.out() + scan.err()).doesNotContain(HERS).doesNotContain("example.org");
    assertThat(scan.json().findValuesAsText("column"))
        .contains("billing_address", "requester_email", "phone", "payload")
        .doesNotContain("amount", "name", "title", "customer_id");
    String drafted = Files.readString(lake.folder.resolve("lethe.yaml"));
    Run.lethe("init", "-c", lake.folder.resolve("lethe.yaml").toString()).exits(0);
    String settings =
        drafted.replaceFirst("# mentions: .*", "mentions: [tickets.body]")
            + REPAIR
            + """
            copies:
              - {of: customer, files: landing/customer}
              - {of: customer, table: quarantine/customer}
              - {of: customer, table: dead_letters, json_column: payload}
            """;
    lake.configure(settings).lethe("check").exits(0);
    lake.lethe("scan").exits(0);
    shop("scratch");
    List<String> before = shop("dump").lines().toList();
    lake.eraser();

    JsonNode open =
        lake.lethe(
                "erase",
                "--subject",
                "customer",
                "--by",
                "email",
                "--id",
                "Zenobia.Quillfeather7@example.org",
                "--case",
                "DSR-1",
                "--confirm",
                "ERASE",
                "--json")
            .exits(1)
            .json();
    assertThat(open.get("reason").asText()).as(open.toPrettyString()).isEqualTo("found_undeclared");
    assertThat(open.get("notes").toString()).contains("tmp/winback.contact");
    assertThat(shop("dump").lines().filter(line -> Stream.of(HERS).anyMatch(line::contains)))
        .singleElement()
        .asString()
        .startsWith("tmp/winback");

    lake.stopApps();
    assertThat(draft().json().at("/draft/written")).hasSize(1);
    lake.configure(settings).eraser();
    String request = open.get("request_id").asText();
    assertThat(lake.await(request, Status.APPLIED).outcome().notCovered())
        .extracting(Outcome.Gap::kind)
        .doesNotContain("landing", "quarantine", "no_contract");
    purge(0);

    assertThat(Residue.find(lake.folder.resolve("lake"), HERS)).isEmpty();
    List<String> after = shop("dump").lines().toList();
    assertThat(after)
        .hasSameSizeAs(before)
        .containsAll(
            before.stream().filter(line -> Stream.of(HERS).noneMatch(line::contains)).toList());
    assertThat(String.join("\n", after))
        .doesNotContain(HERS)
        .contains(
            "My neighbour ([erased], [erased]) has my disc. Please ask her.",
            "'customer_id': 7, 'staff_id': 1, 'rental_id': 6, 'amount': Decimal('4.99'),"
                + " 'billing_address': None");
    assertThat(lake.bytesOf("erasure-evidence")).doesNotContain(HERS);
    lake.lethe("evidence", "verify").exits(0);
    scanForResidue();
  }

  /** With an independent scanner, where the public test material lies beside the project. */
  private void scanForResidue() throws IOException, InterruptedException {
    Path scanner = Setups.root().resolveSibling("shared/tools/residue_scan.py");
    if (Files.exists(scanner)) {
      // That scanner cannot decode Avro, which the dump above has read.
      Files.delete(lake.folder.resolve("lake/landing/customer/2024/d.avro"));
      Python.run(
          scanner,
          Stream.concat(Stream.of(lake.folder.resolve("lake").toString()), Stream.of(HERS))
              .toArray(String[]::new));
    }
  }
}
