package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.client.LetheClient;
import dev.lethe.client.People;
import dev.lethe.fixture.Setups;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;

class ExportIT extends Reaching {
  static Map<String, String> unzip(byte[] zip) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (ZipInputStream in = new ZipInputStream(new ByteArrayInputStream(zip))) {
      for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
        files.put(entry.getName(), new String(in.readAllBytes(), UTF_8));
      }
    }
    return files;
  }

  private Map<String, String> export(String flags) throws IOException {
    Path zip = lake.folder.resolve("copy.zip");
    Files.deleteIfExists(zip);
    lake.lethe(
            Stream.concat(
                    Stream.of(("export --case DSR --subject rider " + flags + " --out").split(" ")),
                    Stream.of(zip.toString()))
                .toArray(String[]::new))
        .exits(0);
    return unzip(Files.readAllBytes(zip));
  }

  @Test
  void itHasTheirOwnValuesFromEveryTableAndCopyAndNobodyElses() throws IOException {
    lake.configure(
        """
        streams: {riders: {topic: ~raw, clear: all}}
        copies: [{of: riders, files: landing}]
        subjects:
          rider: {id: [rider_id], links: {%s}, owns: [trips.pickup]}
          driver: {id: [driver_id], owns: [trips.plate]}
        """
            .formatted(BY_EMAIL),
        Setups.contract(
            "riders",
            ID,
            EMAIL,
            NAME + ", masking: encrypt",
            "name: phone, type: string, pii: true, masking: hash"),
        Setups.contract(
            "trips",
            ID,
            "name: driver_id, type: string",
            "name: pickup, type: string, pii: true",
            "name: plate, type: string, pii: true"),
        Setups.contract("mails", EMAIL, "name: title, type: string"));
    lake.stream();
    lake.land(
        "riders",
        "{'rider_id':'A','email':'ann@example.com','name':'<b>Ann</b>','phone':'07700900001'}",
        "{'rider_id':'B','email':'bob@example.com','name':'Bob'}");
    write("trips", "{'rider_id':'A','driver_id':'driver-seven','pickup':'=1+1','plate':'PLATE'}");
    write(
        "mails",
        "{'email':'ANN@example.com','title':'Welcome'}~{'email':'bob@example.com','title':'Bobs'}");
    Setups.write(lake.folder.resolve("lake/landing/day.csv"), "rider_id,name\nA,Annie\nB,Bob\n");

    Map<String, String> files = export("--by email --id ann@example.com");

    assertThat(files)
        .containsKeys(
            "index.html",
            "riders.json",
            "riders.csv",
            "trips.json",
            "trips.csv",
            "mails.json",
            "mails.csv");
    assertThat(files.get("riders.json")).contains("<b>Ann</b>");
    assertThat(files.get("index.html")).contains("hash").doesNotContain("<b>Ann");
    assertThat(files.get("trips.csv")).contains("'=1+1");
    assertThat(String.join("\n", files.values()))
        .contains("Welcome", "Annie")
        .doesNotContain("Bob", "bob@", "PLATE", "driver-seven");
    assertThat(lake.lethe("evidence", "export").out()).contains("exported").doesNotContain("ann@");
    assertThat(export("--id nobody")).containsOnlyKeys("index.html");
    LetheClient client = new LetheClient(lake.deployment().settings());
    assertThatThrownBy(() -> client.export(People.of("rider", "A"), "For ann@example.com", null))
        .hasMessageContaining("must name no one");
  }
}
