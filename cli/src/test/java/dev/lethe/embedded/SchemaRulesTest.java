package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.contract.FieldPath;
import dev.lethe.json.Json;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.text.Words;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Schemas that hide who a record is about, or that take for ever to check. */
class SchemaRulesTest extends WithRegistry {
  private static final String AVRO =
      "{'type':'record','name':'R','namespace':'shop','fields':["
          + "{'name':'id','type':'string','confluent:tags':['KEY']},"
          + "{'name':'note','type':'string','confluent:tags':['TEXT']}]}";
  private static final byte[] AVRO_RECORD = {2, 'a', 2, 'b'};

  private final RecordDecoder decoder =
      new RecordDecoder(client(), "t").identifyingBy(List.of(new FieldPath(List.of("id"))));

  private int register(String type, String schema, String rule, String tags) {
    Map<String, Object> body =
        Map.of(
            "schemaType", type,
            "schema", schema.replace('\'', '"'),
            "ruleSet", json(rule.isEmpty() ? "{}" : "{'domainRules':[{" + rule + "}]}"),
            "metadata", json("{'tags':{" + tags + "}}"));
    return post("t-value", body).get("id").asInt();
  }

  private static JsonNode json(String text) {
    return Json.read(text.replace('\'', '"'), JsonNode.class, "The test's JSON");
  }

  private String verdict(int id, byte[] payload) {
    byte[] framed =
        ByteBuffer.allocate(5 + payload.length).put((byte) 0).putInt(id).put(payload).array();
    Rejection rejection = catchThrowableOfType(Rejection.class, () -> decoder.decode(framed));
    return rejection == null ? "read" : Words.of(rejection.code());
  }

  private String verdict(int id, String json) {
    return verdict(id, json.replace('\'', '"').getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'type':'ENCRYPT','mode':'WRITEREAD','tags':['KEY'] | ""                    | encrypted_id
          'type':'ENCRYPT'                                   | ""                    | encrypted_id
          'type':'ENCRYPT','tags':['PII']                    | 'shop.R.id':['PII']   | encrypted_id
          'type':'ENCRYPT','tags':['PII']                    | '**.i?':['PII']       | encrypted_id
          'type':'ENCRYPT','tags':['PII']                    | '*.id':['PII']        | read
          'type':'ENCRYPT','tags':['PII']                    | 'shop.R.note':['PII'] | read
          'type':'ENCRYPT','tags':['TEXT']                   | ""                    | read
          'type':'ENCRYPT','tags':['KEY'],'disabled':true    | ""                    | read
          'type':'CEL','tags':['KEY']                        | ""                    | read
          'type':'ENCRYPT_PAYLOAD'                           | ""                    | unusable_schema
          """)
  void avroIsRefusedOnlyWhereARuleEncryptsTheId(String rule, String tags, String verdict) {
    assertThat(verdict(register("AVRO", AVRO, rule, tags), AVRO_RECORD)).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({"KEY, encrypted_id", "OTHER, read"})
  void protobufAndJsonSchemaHaveTagsToo(String tag, String verdict) {
    String rule = "'type':'ENCRYPT','tags':['" + tag + "']";
    for (String option : List.of(".tags = 'KEY'", " = {tags: ['A', 'KEY']}")) {
      String proto =
          "syntax = 'proto3'; import 'confluent/meta.proto';"
              + " message R { string id = 1 [(confluent.field_meta)%s]; }".formatted(option);
      assertThat(verdict(register("PROTOBUF", proto, rule, ""), new byte[] {0, 10, 1, 'a'}))
          .isEqualTo(verdict);
    }
    String tagged = "{'allOf':[{'properties':{'id':{'type':'string','confluent:tags':['KEY']}}}]}";
    assertThat(verdict(register("JSON", tagged, rule, ""), "{'id':'a'}")).isEqualTo(verdict);
    assertThat(
            verdict(
                register("JSON", "{'properties':{'id':{}}}", rule, "'$.id':['KEY']"), "{'id':'a'}"))
        .isEqualTo(verdict);
  }

  @Test
  void patternThatBacktracksEndsInARejectionAndOthersAreJudgedAsEver() {
    int id =
        register("JSON", "{'properties':{'name':{'pattern':'^([A-Za-z]+ ?){1,12}$'}}}", "", "");
    assertThat(verdict(id, "{'name':'" + "a".repeat(69) + ".'}")).isEqualTo("schema_too_slow");
    assertThat(verdict(id, "{'name':'Ann Lee'}")).isEqualTo("read");
    assertThat(verdict(id, "{'name':'Ann 7'}")).isEqualTo("schema_mismatch");
    assertThat(verdict(id, "{'name':'" + "a".repeat(8 << 20) + "'}")).isEqualTo("read");
  }

  @Test
  void soDoAPatternOnKeysAndAChoiceThatRefersToItself() {
    int keys = register("JSON", "{'patternProperties':{'^([a-z]+ ?){1,12}$':{}}}", "", "");
    assertThat(verdict(keys, "{'" + "a".repeat(69) + ".':1}")).isEqualTo("schema_too_slow");

    String branch = "{'properties':{'a':{'$ref':'#'}}}";
    int tree = register("JSON", "{'allOf':[" + branch + "," + branch + "]}", "", "");
    assertThat(verdict(tree, "{'a':".repeat(5) + "1" + "}".repeat(5))).isEqualTo("read");
    assertThat(verdict(tree, "{'a':".repeat(60) + "1" + "}".repeat(60)))
        .isEqualTo("schema_too_slow");
  }
}
