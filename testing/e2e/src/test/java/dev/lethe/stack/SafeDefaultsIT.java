package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamsApp;
import dev.lethe.text.JsonService;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Lethe does with settings that say nothing. */
class SafeDefaultsIT extends Scenario {
  private static final String ANN = "{'rider_id':'1','name':'" + SECRET + "'}";

  @ParameterizedTest
  @ValueSource(strings = {"", "scale: {share_from_tables: 1}\n"})
  void unmaskedPersonalFieldStopsItsTableAndNoOther(String scale) {
    String others = contract("others", ID, NAME + ", masking: hash");
    lake.configure(scale + "streams: {riders: ~raw, others: ~others}", RIDERS, others);
    StreamsApp app = lake.stream();
    lake.land("others", ANN);
    eventually(
        () -> !StreamHooks.problems(app, "riders").isEmpty(), () -> "riders has not stopped");

    String line = "riders: {topic: " + lake.prefix + "raw, clear: [name]}";
    assertThat(StreamHooks.problems(app, "riders").get(0)).contains(line);
    assertThat(lake.lethe("check").exits(1).out()).contains(line);
    assertThat(lake.lethe("doctor").exits(1).out()).contains(line);
    assertThat(lake.lethe("redrive", "riders").exits(2).err()).contains(line);
    assertThat(lake.table("riders").latest()).isEmpty();
    lake.send("riders", ANN);

    lake.stopApps();
    lake.configure(scale + "streams: {" + line + ", others: ~others}").stream();
    lake.land("riders");
    assertThat(riders()).containsExactly("1 " + SECRET);
    lake.lethe("check").exits(0);
  }

  @Test
  void streamWithNoTableThatMayRunDoesNotStart() {
    lake.configure("streams: {riders: ~raw}", RIDERS);
    assertThat(lake.lethe("stream").exits(2).err()).contains("would land in clear: name");
  }

  @Test
  void hashedKeysOfAMapReachNoTopicOrFileAndCannotBeUnmaskedOrComeLate() {
    String values = "name: 'seen{}', type: long";
    String keys = "name: 'seen{key}', type: string, masking: hash";
    String streams = "streams: {riders: ~raw, late: ~late}";
    lake
        .configure(streams, contract("riders", ID, values, keys), contract("late", ID, values))
        .stream();
    lake.land("riders", "{'rider_id':'1','seen':{'" + SECRET + "':4}}");
    assertThat(lake.sql("SELECT map_keys(seen)[0], map_values(seen)[0] FROM @riders"))
        .containsExactly(lake.deployment().keys().token().hex(SECRET) + " 4");
    assertThat(lake.bytesOf("riders.masked")).doesNotContain(SECRET);
    assertThat(residue()).isEmpty();

    lake.land("late", "{'rider_id':'1','seen':{'a':4}}");
    lake.stopApps();
    assertThatThrownBy(lake.configure(streams, contract("riders", ID, values))::stream)
        .hasMessageContaining("'seen{key}' of riders");
    assertThatThrownBy(
            lake.configure(
                    streams,
                    contract("riders", ID, values, keys),
                    contract("late", ID, values, keys))
                ::stream)
        .hasMessageContaining("late has rows from before 'seen{key}' was hashed");
  }

  @Test
  void idThatAProducerHasEncryptedIsRejectedInARecordAndInARequest() {
    String link = "links: {email: {from: riders.email, columns: [mail.recipient], match: email}}";
    lake
        .configure(
            "streams: {riders: {topic: ~raw, clear: all}}\nsubjects: {rider: {id: [rider_id], "
                + link
                + "}}",
            contract("riders", ID, NAME, "name: email, type: string, pii: true"),
            contract("mail", "name: recipient, type: string"))
        .stream();
    lake.eraser();
    lake.publish(lake.prefix + "raw", null, encrypted("raw", "rider_id", "{'rider_id':'AbC='}"));
    lake.publish(
        lake.prefix + "raw", null, encrypted("raw", "email", "{'rider_id':'2','email':'AbC='}"));
    lake.land("riders", ANN);
    assertThat(riders()).containsExactly("1 " + SECRET);
    assertThat(lake.lethe("rejected", "riders").exits(1).out())
        .contains("encrypted_id", "rider_id", "email");

    lake.await(lake.request("", "1"), Status.PLANNED);
    lake.publish(
        lake.prefix + "erasure-requests",
        null,
        encrypted(
            "erasure-requests",
            "subject_ids",
            "{'request_id':'r','subject_type':'rider','subject_ids':['AbC=']}"));
    lake.await(lake.request("", "1"), Status.PLANNED);
    assertThat(lake.book().unreadSince(Instant.EPOCH))
        .singleElement()
        .satisfies(request -> assertThat(request.notes().get(0)).contains("ENCRYPT rule"));
  }

  /** A record of a JSON Schema whose rule encrypts one field. */
  private byte[] encrypted(String topic, String field, String record) {
    Map<String, Object> schema =
        Setups.json("{'properties':{'" + field + "':{'confluent:tags':['PII']}}}");
    int id =
        new JsonService(Optional.empty(), Map.of(), "No registry")
            .post(
                Servers.REGISTRY + "/subjects/" + lake.prefix + topic + "-value/versions",
                Map.of(
                    "schemaType", "JSON",
                    "schema", Json.write(schema),
                    "ruleSet",
                        Setups.json(
                            "{'domainRules':[{'name':'e','kind':'TRANSFORM','mode':'WRITEREAD','type':'ENCRYPT','tags':['PII']}]}")))
            .body()
            .get("id")
            .asInt();
    byte[] json = record.replace('\'', '"').getBytes(UTF_8);
    return ByteBuffer.allocate(5 + json.length).put((byte) 0).putInt(id).put(json).array();
  }

  @Test
  void scratchTableIsSearchedWithoutBeingAskedFor() {
    lake.configure(RIDER, RIDERS);
    writeOwnRiders("riders", "RDR100042 " + SECRET);
    Servers.SPARK
        .session()
        .sql("SELECT 'call RDR100042 back' AS note")
        .write()
        .format("delta")
        .save(lake.folder.resolve("lake/scratch").toString());
    lake.eraser();
    assertThat(lake.await(lake.apply("RDR100042"), Status.INCOMPLETE).outcome().reason())
        .isEqualTo(Reason.FOUND_UNDECLARED);
  }
}
