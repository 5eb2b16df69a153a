package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class AdoptIT extends Reaching {
  @Test
  void findingsInATableAndInFilesAreShownAdoptedAndErased() throws IOException {
    lake.configure(rider(BY_EMAIL, "") + "# Ours\n", Setups.contract("riders", ID, EMAIL));
    write(
        "riders",
        "{'rider_id':'R1','email':'ann@example.com'}~{'rider_id':'R2','email':'bob@example.com'}");
    Path events = lake.folder.resolve("lake/raw/events");
    lake.sql(
        "CREATE TABLE delta.`"
            + events
            + "` USING delta AS SELECT * FROM VALUES"
            + " ('{\"rider_id\":\"R1\",\"email\":\"ann@example.com\",\"ip\":\"203.0.113.7\",\"fare\":5}'),"
            + " ('{\"rider_id\":\"R2\",\"email\":\"bob@example.com\"}') AS t(payload)");
    Path csv =
        Setups.write(
            lake.folder.resolve("lake/exports/signups.csv"),
            "Email,Plan\nann@example.com,gold\nbob@example.com,free\n");
    String request = open();
    String settings = Files.readString(lake.folder.resolve("lethe.yaml"));

    assertThat(lake.lethe("adopt", request).exits(0).out())
        .contains("json_column: payload}", "files: exports}", "Nothing was changed")
        .doesNotContain("ann@");
    lake.lethe("adopt", request, "--confirm", "yes").exits(2);
    assertThat(lake.folder.resolve("lethe.yaml")).hasContent(settings);
    JsonNode done = lake.lethe("adopt", request, "--confirm", "ADOPT", "--json").exits(0).json();

    assertThat(done.at("/request/status").asText()).isEqualTo("applied");
    assertThat(done.get("rows").toString()).isEqualTo("{\"exports\":1,\"raw/events\":1}");
    assertThat(lake.sql("SELECT payload FROM delta.`" + events + "`").toString())
        .contains("{\"rider_id\":\"R1\",\"email\":null,\"ip\":null,\"fare\":5}", "bob@example.com");
    assertThat(csv).hasContent("Email,Plan\n,gold\nbob@example.com,free\n");
    assertThat(lake.folder.resolve("lethe.yaml")).content().contains("# Ours");
    lake.lethe("evidence", "verify").exits(0);
  }

  private Path file(String name, String text) {
    return Setups.write(lake.folder.resolve("lake").resolve(name), text.replace('\'', '"'));
  }

  @Test
  void foldersOfRecordsBecomeCopiesAndOtherFilesGetAdvice() {
    lake.configure(
        rider(BY_EMAIL, ""),
        Setups.contract(
            "riders",
            ID,
            EMAIL,
            "name: full_name, type: string, pii: true",
            "name: street, type: string, pii: true"));
    write(
        "riders",
        "{'rider_id':'R1','email':'ann@example.com','full_name':'Ann Berg','street':'14 Alder"
            + " Road'}");
    String header = "Rider ID,email,full_name,street\n";
    String bob = "R2,bob@example.com,Bob Berg,14 Alder Road\n";
    Path day =
        file(
            "landing/2026-03-01/a.csv",
            header + "R1,ann@example.com,Ann Berg,14 Alder Road\n" + bob);
    Path news =
        file(
            "news/a.jsonl",
            "{'mail':'ann@example.com','last_ip':'203.0.113.77','note':'hello'}\n"
                + "{'mail':'bo@example.com','last_ip':'203.0.113.9','note':'from ann@example.com"
                + " today'}\n");
    Path post = file("post/a.csv", "name,street\nAnn Berg,14 Alder Road\nBob Berg,14 Alder Road\n");
    Path calls = file("calls/a.csv", "line,text\n4,Ann Berg of 14 Alder Road rang\n");
    file("dump.csv", "id,mail\n7,ann@example.com\n");
    file("mixed/a.csv", "id,mail\n7,ann@example.com\n");
    file("mixed/b.xml", "<a>nobody</a>\n");
    file("notes/call.txt", "Ring ann@example.com\n");
    String request = open();

    JsonNode done = lake.lethe("adopt", request, "--confirm", "ADOPT", "--json").exits(1).json();

    assertThat(done.get("diff").asText()).contains("{of: riders, files: landing}");
    assertThat(day).hasContent(header + "R1,,,\n" + bob);
    assertThat(news)
        .hasContent(
            ("{'mail':null,'last_ip':null,'note':'hello'}\n"
                    + "{'mail':'bo@example.com','last_ip':'203.0.113.9','note':'from [erased]"
                    + " today'}\n")
                .replace('\'', '"'));
    assertThat(post).hasContent("name,street\n,\nBob Berg,14 Alder Road\n");
    assertThat(calls).hasContent("line,text\n4,[erased] of [erased] rang\n");
    assertThat(done.get("left").findValuesAsText("place"))
        .containsExactly("dump.csv", "mixed", "notes");
    assertThat(done.at("/left/1/advice").asText()).contains("one of its files");
    assertThat(done.at("/left/2/advice").asText()).contains("Remove the file");
  }

  /** Erases the rider R1, whose findings keep the request open, and leaves no eraser running. */
  private String open() {
    EraserApp eraser = lake.eraser();
    String request = lake.apply("R1");
    lake.await(request, Status.INCOMPLETE);
    eraser.close();
    return request;
  }
}
