package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.json.Json;
import dev.lethe.record.Rejection;
import dev.lethe.stream.RejectedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A redrive or a replay puts no old record over a newer row. */
class RedriveOrderIT extends Scenario {
  private void start(String stream, boolean strict, boolean ordered) {
    lake.stopApps();
    lake
        .configure(
            "topics: {prefix: ~, partitions: 1}\nstreams: {t: {topic: ~raw" + stream + "}}\n",
            contract(
                    "t",
                    "name: id, type: string",
                    "name: consent, type: string",
                    "name: at, type: long",
                    "name: n, type: long, required: " + strict)
                + "primary_key: [id]\nmaterialization: {strategy: merge}\n"
                + (ordered ? "extensions: {dev.lethe: {order_column: at}}\n" : ""))
        .stream();
    lake.keeper();
  }

  private void send(String id, String consent, int at, boolean fits) {
    publish(
        id,
        "{'id':'%s','consent':'%s','at':%d,'n':%s}".formatted(id, consent, at, fits ? 1 : null));
  }

  private void publish(String key, String json) {
    lake.publish(
        lake.prefix + "raw", key, json == null ? null : json.replace('\'', '"').getBytes(UTF_8));
  }

  private List<String> rows() {
    lake.land("t");
    return lake.rows("t", "id", "consent");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void redriveAndReplayLeaveNewerRowsAndDeletionsAlone(boolean ordered) throws IOException {
    start("", true, ordered);
    send("newer", "yes", 1, false);
    send("newer", "withdrawn", 1, true);
    send("deleted", "yes", 1, false);
    publish("deleted", null);
    send("both", "yes", 1, false);
    send("both", "withdrawn", 2, false);
    send("last", "yes", 1, true);
    send("last", "withdrawn", 2, false);
    send("ranked", "high", 9, false);
    send("ranked", "low", 5, true);
    send("filed", "yes", 1, false);
    lake.land("t");
    Path file = Files.writeString(lake.folder.resolve("t.csv"), "id,consent,at,n\nfiled,no,1,1\n");
    lake.lethe("table", "upsert", "t", file.toString()).exits(0);

    start("", false, ordered);
    assertThat(lake.lethe("redrive", "t", "--json").exits(0).json().get("superseded").asInt())
        .isEqualTo(ordered ? 3 : 4);
    List<String> right =
        List.of(
            "newer withdrawn",
            "both withdrawn",
            "last withdrawn",
            ordered ? "ranked high" : "ranked low",
            "filed no");
    assertThat(rows()).containsExactlyInAnyOrderElementsOf(right);

    lake.stopApps();
    String before = lake.bytesOf("t.masked");
    lake.lethe("table", "resume", "t", "--from", "start", "--confirm", "RESUME").exits(0);
    start("", false, ordered);
    assertThat(rows()).containsExactlyInAnyOrderElementsOf(right);
    assertThat(lake.bytesOf("t.masked").substring(before.length()))
        .as("what the replay has sent")
        .contains("withdrawn")
        .doesNotContain("yes");
  }

  @Test
  void redrivenTombstoneLeavesANewerRow() {
    start("", false, false);
    long now = System.currentTimeMillis();
    lake.publish(
        new ProducerRecord<>(lake.prefix + "raw", 0, now, "A".getBytes(UTF_8), (byte[]) null));
    send("A", "yes", 1, true);
    lake.land("t");
    // As a registry that lagged behind the tombstone's producer would have caused.
    RejectedRecord rejection =
        new RejectedRecord(
            1, lake.prefix + "raw", 0, 0, now, Rejection.Code.UNKNOWN_SCHEMA, null, null);
    lake.publish(
        lake.prefix + "t.rejected", rejection.key(), Json.write(rejection).getBytes(UTF_8));
    assertThat(lake.lethe("redrive", "t").exits(0).out()).contains("Redrove 1 record");
    assertThat(rows()).containsExactly("A yes");
  }

  private void change(
      String operation, int place, String id, String consent, Integer n, String to) {
    String json =
        "{'op':'%s','source':{'lsn':%d},'after':{'id':'%s','consent':'%s','n':%s}}"
            .formatted(operation, place, id, consent, n);
    lake.publish(
        new ProducerRecord<>(
            lake.prefix + "raw",
            null,
            ("{\"id\":\"" + id + "\"}").getBytes(UTF_8),
            json.replace('\'', '"').getBytes(UTF_8),
            to == null
                ? List.of()
                : List.of(
                    new RecordHeader(
                        "__debezium.newkey", ("{\"id\":\"" + to + "\"}").getBytes(UTF_8)))));
  }

  @Test
  void rejectedLargeValueReachesARowThatHasMovedOn() {
    String unchanged = "__debezium_unavailable_value";
    start(", envelope: debezium", true, false);
    for (String id : List.of("A", "B", "C")) {
      change("c", 1, id, "old", 1, null);
      change("u", 2, id, "rejected", null, null);
      change("u", 3, id, id.equals("B") ? "newest" : unchanged, 3, null);
    }
    change("d", 4, "C", null, null, "D");
    change("c", 4, "D", unchanged, 4, null);
    assertThat(rows()).containsExactlyInAnyOrder("A old", "B newest", "D old");
    assertThat(lake.lethe("doctor").exits(1).out()).contains("lacks 3 rejected changes");

    start(", envelope: debezium", false, false);
    lake.lethe("redrive", "t").exits(0);
    lake.land("t");
    assertThat(lake.rows("t", "id", "consent", "n"))
        .containsExactlyInAnyOrder("A rejected 3", "B newest 3", "D rejected 4");
  }
}
