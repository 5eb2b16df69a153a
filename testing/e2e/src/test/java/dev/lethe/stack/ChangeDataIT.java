package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.ledger.Status;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;

/** Debezium's documented forms, sent by hand. {@link PostgresIT} has the real connector. */
class ChangeDataIT extends Scenario {
  private static final String KEYED =
      "primary_key: [rider_id]\nmaterialization: {strategy: merge}\n";
  private static final String UNCHANGED = "__debezium_unavailable_value";

  private void start(String contract) {
    lake
        .configure(
            RIDER
                + "headers: [__debezium.oldkey]\n"
                + "streams: {riders: {topic: ~raw, envelope: debezium, clear: all}}\n",
            contract)
        .stream();
    lake.keeper();
  }

  private void send(String id, String json, Header... headers) {
    lake.publish(
        new ProducerRecord<>(
            lake.prefix + "raw",
            null,
            id == null ? null : ("{\"rider_id\":\"" + id + "\"}").getBytes(UTF_8),
            json == null ? null : json.replace('\'', '"').getBytes(UTF_8),
            List.of(headers)));
  }

  private void change(String operation, int place, String id, String name, Header... headers) {
    send(
        id,
        "{'op':'%s','source':{'file':'bin.000001','pos':%d,'row':0},'before':{'rider_id':'%s','name':'%s'},'after':%s}"
            .formatted(
                operation,
                place,
                id,
                SECRET,
                name == null ? null : "{'rider_id':'" + id + "','name':'" + name + "','added':1}"),
        headers);
    if (operation.equals("d")) {
      send(id, null);
    }
  }

  @Test
  void replayAndLargeValuesBringNobodyBack() {
    start(RIDERS + KEYED);
    lake.eraser();
    change("r", 1, "A", "Ann");
    change("r", 1, "B", "Bob");
    change("c", 2, "C", "Cy");
    change("d", 3, "C", null);
    change(
        "d",
        4,
        "B",
        null,
        new RecordHeader("__debezium.newkey", "{\"rider_id\":\"D\"}".getBytes(UTF_8)));
    change("c", 4, "D", UNCHANGED, new RecordHeader("__debezium.oldkey", SECRET.getBytes(UTF_8)));
    change("c", 5, "B", "Bea");
    lake.land("riders");
    assertThat(riders()).containsExactlyInAnyOrder("A Ann", "B Bea", "D Bob");

    lake.await(lake.apply("A", "E"), Status.APPLIED);
    lake.stopApps();
    start(RIDERS + KEYED);
    send("B", null);
    change("c", 2, "C", "Cy");
    change("d", 4, "B", null);
    change("r", 6, "A", "Ann");
    change(
        "d",
        7,
        "D",
        null,
        new RecordHeader("__debezium.newkey", "{\"rider_id\":\"E\"}".getBytes(UTF_8)));
    lake.land("riders");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bea", "E null");
    assertThat(lake.read("riders.rejected")).isEmpty();
    assertThat(lake.lethe("status", "q1").out())
        .contains("the database that riders is streamed from");
    assertThat(lake.lethe("doctor").exits(0).out()).contains("they do not land: added.");
    assertThat(residue()).isEmpty();
    assertThat(lake.bytesOf("riders.masked")).doesNotContain(SECRET, UNCHANGED);
  }

  @Test
  void largeValueKeepsWhatIsNotPersonalAndARedriveKeepsItsEpoch() {
    String contract =
        contract(
                "riders",
                ID,
                "name: trip.phone, type: string, pii: true",
                "name: trip.email, type: string, pii: true",
                "name: trip.fare, type: long",
                "name: n, type: %s")
            + KEYED;
    String settings =
        "subjects: {rider: {id: [rider_id], links: {email: {from: riders.trip.email, columns:"
            + " [trip.email]}}}}\n"
            + "streams: {riders: {topic: ~raw, envelope: debezium, epoch: %d, clear: all}}\n";
    String update = "{'op':'u','source':{'lsn':%d},'after':{'rider_id':'%s','trip':'%s','n':%s}}";
    lake.configure(settings.formatted(1), contract.formatted("long, required: true")).stream();
    lake.keeper();
    lake.eraser();
    send("A", update.formatted(1, "A", "{\\'phone\\':\\'123\\',\\'fare\\':7}", 1));
    send("B", update.formatted(900, "B", "{}", null));
    lake.land("riders");
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.stopApps();

    lake.configure(settings.formatted(2), contract.formatted("long")).stream();
    lake.keeper();
    send("A", update.formatted(2, "A", UNCHANGED, 2));
    send("B", update.formatted(3, "B", "null", 3));
    send("", update.formatted(4, "", UNCHANGED, 4).replace("''", "null"));
    lake.land("riders");
    assertThat(lake.lethe("redrive", "riders", "--json").exits(1).json().get("redriven").asInt())
        .isOne();
    lake.land("riders");
    assertThat(lake.rows("riders", "rider_id", "trip", "n"))
        .containsExactlyInAnyOrder("A {\"phone\":null,\"email\":null,\"fare\":7} 2", "B null 3");
    assertThat(lake.read("riders.rejected"))
        .extracting(record -> record.get("code"))
        .containsExactly("missing_required", "unsent_key");
  }

  @Test
  void appendTableKeepsTheHistory() {
    start(RIDERS);
    change("c", 10, "A", "Ann");
    change("u", 11, "A", UNCHANGED);
    change("d", 12, "A", null);
    change("t", 13, null, null);
    send(null, "{'op':'m','source':{},'message':{'content':'" + SECRET + "'}}");
    send(null, "{'op':'u','source':{},'after':'" + SECRET + "'}");
    lake.land("riders");
    assertThat(
            lake.sql(
                "SELECT _lethe_op, rider_id, name, _lethe_missing FROM @riders ORDER BY"
                    + " _lethe_position"))
        .containsExactly("c A Ann null", "u A null name", "d A null null", "t null null null");
    assertThat(lake.read("riders.rejected"))
        .extracting(record -> record.get("code"))
        .containsExactly("not_a_change");
    assertThat(lake.bytesOf("riders.masked") + lake.bytesOf("riders.rejected"))
        .doesNotContain(SECRET);
  }

  @Test
  void flattenedRecordsDeleteByTombstoneOrByMarkAndDoctorAsksForTheSourcesTime() {
    start(RIDERS + KEYED);
    send("A", "{'rider_id':'A','name':'Ann','__lsn':4}");
    send("B", "{'rider_id':'B','name':'Bob','__lsn':5}");
    send("A", null);
    send("B", null);
    send("C", "{'rider_id':'C','name':'Cy','__lsn':6,'__deleted':'false'}");
    send("D", "{'rider_id':'D','name':'Di','__source_lsn':7,'__op':'c','__deleted':'false'}");
    send("C", "{'rider_id':'C','name':'" + SECRET + "','__lsn':8,'__deleted':'true'}");
    send("C", "{'rider_id':'C','name':'Cy','__lsn':6,'__deleted':'false'}");
    lake.publish(lake.prefix + "raw", "{\"rider_id\":\"E\",\"region\":1}", null);
    lake.land("riders");
    assertThat(riders()).containsExactly("D Di");
    assertThat(lake.bytesOf("riders.masked")).doesNotContain(SECRET);
    assertThat(lake.lethe("doctor").exits(0).out())
        .contains("add.fields", "key also has region,")
        .doesNotContain("do not land");
  }
}
