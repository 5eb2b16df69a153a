package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import dev.lethe.fault.Limits;
import dev.lethe.fixture.Encodings;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.registry.SchemaId;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.registry.WriterSchema;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Protobuf and JSON Schema, registered as text and read through the REST API. */
class RegistryFormatsTest extends WithRegistry {
  private static final String EVERYTHING =
      """
      syntax = "proto3";
      package shop;
      import "geo/address.proto";
      import "google/protobuf/duration.proto";
      import "google/protobuf/struct.proto";
      import "google/protobuf/timestamp.proto";
      import "google/protobuf/wrappers.proto";
      import "google/type/date.proto";
      import "confluent/type/decimal.proto";
      message Zone { string name = 1; }
      message Batch {
        message Order {
          enum State { NEW = 0; PAID = 1; }
          geo.Address home = 1;
          oneof payer { string card = 2; int64 account = 3; }
          map<int32, geo.Address> stops = 4;
          repeated sint32 steps = 5;
          State state = 6;
          optional string note = 7;
          string plain = 8;
          uint64 big = 9;
          google.protobuf.Timestamp at = 10;
          google.protobuf.Duration took = 11;
          google.protobuf.StringValue nick = 12;
          google.protobuf.Struct extra = 13;
          google.type.Date born = 14;
          confluent.type.Decimal price = 15;
        }
      }
      """;

  private final SchemaRegistry registry = client();
  private final RecordDecoder decoder = new RecordDecoder(registry, "t");

  /** Each reference is the first version of the subject that has its name. */
  private JsonNode register(String subject, String type, String schema, String... references) {
    return post(
        subject,
        Map.of(
            "schemaType",
            type,
            "schema",
            schema.replace('\'', '"'),
            "references",
            Arrays.stream(references)
                .map(name -> Map.of("name", name, "subject", name, "version", 1))
                .toList()));
  }

  private int id(JsonNode answer) {
    assertThat(answer.has("id")).as(answer.toString()).isTrue();
    return answer.get("id").asInt();
  }

  private List<Descriptor> types(int id) {
    return ((WriterSchema.Protobuf) registry.writerSchema(SchemaId.of(id)).orElseThrow())
        .file()
        .getMessageTypes();
  }

  private static DynamicMessage message(Descriptor type, String text) throws IOException {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    TextFormat.merge(text, message);
    return message.build();
  }

  private void assertRejected(byte[] value, String code) {
    assertThatThrownBy(() -> decoder.decode(value))
        .isInstanceOf(Rejection.class)
        .hasMessageContaining(code);
  }

  @Test
  void protobufGivesPlainValuesByIdAndByGuid() throws IOException {
    id(
        register(
            "geo/address.proto",
            "PROTOBUF",
            "syntax = 'proto3'; package geo; message Address { string street = 1; }"));
    JsonNode order = register("t-value", "PROTOBUF", EVERYTHING, "geo/address.proto");
    byte[] body =
        message(
                types(id(order)).get(1).getNestedTypes().get(0),
                """
                home { street: "Elm" } account: 0 stops { key: -1 value { street: "Oak" } } steps: [-1, 2] state: PAID
                big: 18446744073709551615 at { seconds: 86400 nanos: 5000 } took { seconds: 90 } nick { value: "" }
                extra { fields { key: "a" value { list_value { values { bool_value: true } values { null_value: NULL_VALUE } } } } }
                born { year: 1990 month: 4 day: 1 } price { value: "\\004\\342" scale: 2 }
                """)
            .toByteArray();
    byte[] path = {4, 2, 0};
    UUID guid = UUID.fromString(order.get("guid").asText());
    byte[] header =
        ByteBuffer.allocate(20)
            .put((byte) 1)
            .putLong(guid.getMostSignificantBits())
            .putLong(guid.getLeastSignificantBits())
            .put(path)
            .array();
    assertThat(
            Stream.of(
                    decoder.decode(
                        Encodings.framed(
                            id(order),
                            ByteBuffer.allocate(path.length + body.length)
                                .put(path)
                                .put(body)
                                .array())),
                    decoder.decode(body, header))
                .map(Json::write))
        .containsOnly(
            ("{'card':null,'account':0,'home':{'street':'Elm'},'stops':{'-1':{'street':'Oak'}},'steps':[-1,2],'state':'PAID','note':null,'plain':'',"
                 + "'big':18446744073709551615,'at':'1970-01-02T00:00:00.000005Z','took':'PT1M30S','nick':'','extra':{'a':[true,null]},'born':'1990-04-01','price':12.50}")
                .replace('\'', '"'));
  }

  @Test
  void eachVersionOfAProtobufSchemaIsReadAsItWasWrittenAfterARestart() throws IOException {
    int first =
        id(
            register(
                "t-value",
                "PROTOBUF",
                "syntax = 'proto2'; message R { required string id = 1; optional int32 n = 2"
                    + " [default = 5]; }"));
    int second =
        id(
            register(
                "t-value",
                "PROTOBUF",
                "syntax = 'proto3'; message R { string id = 1; reserved 2; string city = 3; }"));
    stopRegistry();
    startRegistry();
    assertThat(decoder.decode(Encodings.protobuf(first, message(types(first).get(0), "id: 'a'"))))
        .isEqualTo(Map.of("id", "a", "n", 5L));
    assertThat(decoder.decode(Encodings.protobuf(second, message(types(second).get(0), "id: 'b'"))))
        .isEqualTo(Map.of("id", "b", "city", ""));
    assertRejected(Encodings.framed(first, new byte[] {0}), "malformed_protobuf");
    assertRejected(Encodings.framed(first, new byte[] {0, 10, 1, -1}), "malformed_protobuf");
  }

  @Test
  void protobufThatIsDamagedDeepOrVastIsRejected() throws IOException {
    int id =
        id(
            register(
                "t-value",
                "PROTOBUF",
                "syntax = 'proto3'; message N { repeated N next = 1; string text = 2; }"));
    for (byte[] body :
        List.of(
            new byte[0],
            new byte[] {2, 2},
            new byte[] {1},
            new byte[] {0, 16, 1},
            new byte[] {0, 18, 9, 65},
            new byte[] {0, 12})) {
      assertRejected(Encodings.framed(id, body), "malformed_protobuf");
    }
    assertRejected(
        Encodings.protobuf(id, message(types(id).get(0), "next {".repeat(70) + "}".repeat(70))),
        "too_deep");
    byte[] empties = new byte[1 + 2 * (Limits.VALUES_PER_RECORD + 1)];
    IntStream.range(0, empties.length / 2).forEach(i -> empties[1 + 2 * i] = 10);
    assertRejected(Encodings.framed(id, empties), "too_large");
  }

  @Test
  void jsonIsHeldToItsSchemaAndToThoseThatItRefersTo() {
    id(register("address.json", "JSON", "{'required':['street']}"));
    for (String own :
        List.of(
            "",
            "'$id':'https://example.com/schemas/order.json','$schema':'https://json-schema.org/draft/2020-12/schema',")) {
      int id =
          id(
              register(
                  "t-value",
                  "JSON",
                  "{"
                      + own
                      + "'properties':{'home':{'$ref':'address.json'},'n':{'type':'integer'}}}",
                  "address.json"));
      assertThat(decoder.decode(json(id, "{'home':{'street':'Elm'},'n':12345678901234567890}")))
          .containsEntry("n", new BigDecimal("12345678901234567890"));
      assertRejected(json(id, "{'home':{}}"), "schema_mismatch");
      assertRejected(json(id, "{'n':'7'}"), "schema_mismatch");
      assertRejected(json(id, "{'n':1,'n':2}"), "repeated_key");
    }
    int endless = id(register("t-value", "JSON", "{'allOf':[{'$ref':'#'}]}"));
    assertRejected(json(endless, "{}"), "unusable_schema");
  }

  @Test
  void schemaThatLeadsOutOfTheRegistryIsRefused() throws IOException {
    Path file = Setups.write(folder.resolve("outside.json"), "{}");
    for (String address :
        List.of(file.toUri().toString(), url + "/config", "classpath:draft-07/schema")) {
      assertThat(register("t-value", "JSON", "{'$ref':'" + address + "'}").path("message").asText())
          .contains("not among its references");
    }
    assertThat(
            register(
                    "t-value",
                    "PROTOBUF",
                    "syntax = 'proto3'; import 'gone.proto'; message M { Gone gone = 1; }")
                .path("error_code")
                .asInt())
        .isEqualTo(42201);
  }

  private static byte[] json(int id, String text) {
    return Encodings.framed(id, text.replace('\'', '"').getBytes(UTF_8));
  }
}
