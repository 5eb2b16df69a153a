package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Programs that share no code with us write our input and read our output. */
@Tag("interop")
class InteropIT extends Scenario {
  // delta-rs decodes the %20 in the usual folder's name.
  @BeforeEach
  void usePlainFolder() throws IOException {
    lake = new TestDeployment(Files.createDirectory(lake.folder.resolveSibling("plain")));
  }

  private String outside(String... args) throws Exception {
    return Python.run(
        Setups.root().resolve("testing/e2e/src/test/python/outside.py"),
        Stream.concat(Stream.of(Servers.KAFKA, Servers.REGISTRY.toString()), Arrays.stream(args))
            .toArray(String[]::new));
  }

  @Test
  void confluentsClientAndDeltaRsWorkWithUs() throws Exception {
    lake
        .configure(
            STREAMED,
            contract(
                "riders",
                ID,
                NAME,
                "name: home.street, type: string, pii: true, masking: redact",
                "name: fare, type: 'decimal(6,2)'"),
            contract("vectors", ID, NAME))
        .stream();
    lake.eraser();
    lake.sql(
        "CREATE TABLE @vectors USING delta TBLPROPERTIES (delta.enableDeletionVectors = true) AS"
            + " SELECT /*+ COALESCE(1) */ * FROM VALUES ('A','Ann'), ('B','Bob'), ('X','Gone')"
            + " t(rider_id,name)",
        "DELETE FROM @vectors WHERE rider_id = 'X'");
    outside("produce", lake.prefix + "raw");
    lake.land("riders");
    assertThat(
            outside("consume", lake.prefix + "riders.masked", "rider_id", "home", "fare").lines())
        .containsExactly("A {'street': '***REDACTED***'} 12.50", "B None 12.50");

    String pem = lake.folder.resolve("lethe.pem").toString();
    lake.lethe("keys", "export-public", "--out", pem).exits(0);
    Path examples = Setups.root().resolve("examples/python");
    Python.run(
        examples.resolve("request_erasure.py"),
        Servers.KAFKA,
        Servers.REGISTRY.toString(),
        lake.prefix + "erasure-requests",
        "py1",
        "rider",
        "A",
        "CASE");
    assertThat(
            Python.run(
                    examples.resolve("verify_evidence.py"),
                    Servers.KAFKA,
                    Servers.REGISTRY.toString(),
                    lake.prefix + "erasure-evidence",
                    pem,
                    "py1")
                .lines())
        .containsExactly("riders applied 1", "vectors applied 1", "(request) applied 2");

    for (String table : List.of("riders", "vectors")) {
      assertThat(outside("read", lake.table(table).folder().toString()).lines())
          .containsExactly("A None", "B Bob");
    }
  }

  @Test
  void confluentsSerializersWriteEveryFormatWithIdsAndGuids() throws Exception {
    lake
        .configure(
            STREAMED,
            contract(
                "riders",
                ID,
                NAME,
                "name: home.street, type: string, pii: true, masking: redact",
                "name: seen, type: timestamp"))
        .stream();
    lake.eraser();
    formats("riders");
    lake.land("riders");
    assertThat(lake.rows("riders", "home", "seen"))
        .hasSize(6)
        .containsOnly("{\"street\":\"***REDACTED***\"} 2026-01-02T03:04:05Z");
    for (String format : List.of("protobuf", "json")) {
      formats("request", format, format + "-header");
      lake.await("by-" + format, Status.APPLIED);
    }
    assertThat(outside("read", lake.table("riders").folder().toString()).lines())
        .containsExactly(
            "avro-header Ann",
            "avro-payload Ann",
            "json-header None",
            "json-payload Ann",
            "protobuf-header None",
            "protobuf-payload Ann");
  }

  private void formats(String... args) throws Exception {
    Python.run(
        Setups.root().resolve("testing/e2e/src/test/python/formats.py"),
        Stream.concat(
                Stream.of(
                    Servers.KAFKA,
                    Servers.REGISTRY.toString(),
                    lake.prefix + "raw",
                    lake.prefix + "erasure-requests"),
                Arrays.stream(args))
            .toArray(String[]::new));
  }

  @Test
  void reportRendersInChromiumWithUsersTextAsText() throws Exception {
    String hostile = "<img src=x><script>document.title=1</script>";
    lake.configure(RIDER, RIDERS).eraser();
    writeRiders("riders", "R-77 Ann");
    String request =
        lake.await(lake.applyWith("'case_ref':'" + hostile + "'", "R-77"), Status.APPLIED).id();
    Path page = lake.folder.resolve("report.html");
    lake.lethe("report", request, "--out", page.toString()).exits(0);
    List<String> chromium =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + lake.folder.resolve("profile"),
                page.toUri().toString()));
    if (System.getProperty("user.name").equals("root")) {
      chromium.add("--no-sandbox");
    }
    String dom =
        Programs.run(
            lake.folder,
            Stream.concat(chromium.stream(), Stream.of("--dump-dom")).toArray(String[]::new));
    assertThat(dom)
        .contains("&lt;img src=x&gt;", "erased from 1 row in 1 table", "<svg", "backups")
        .doesNotContain("<img", "<script", "R-77", "Ann", "omplian");
    Programs.run(
        lake.folder,
        Stream.concat(chromium.stream(), Stream.of("--print-to-pdf=report.pdf"))
            .toArray(String[]::new));
    assertThat(Files.readString(lake.folder.resolve("report.pdf"), StandardCharsets.ISO_8859_1))
        .containsPattern("/Count [12]\\b");
  }
}
