package dev.lethe.stream;

import static dev.lethe.fixture.MemoryRegistry.framed;
import static dev.lethe.fixture.Setups.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.lethe.fault.Limits;
import dev.lethe.json.Json;
import dev.lethe.registry.SchemaRegistry;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MaskingTopologyTest {
  private static final String EMAIL = "jane@example.com";
  private static final String ONE_STRING =
      "{'type':'record','name':'R','fields':[{'name':'email','type':'string'}]}";

  @TempDir Path folder;
  private Bench bench;

  private Bench bench(String... fields) {
    bench = new Bench(folder, fields);
    return bench;
  }

  @AfterEach
  void close() {
    bench.close();
  }

  @Test
  void undeclaredCopiesOfAMaskedFieldAreDroppedAndCounted() {
    bench("name: ssn, type: string, masking: redact", "name: after.city, type: string")
        .send("{'ssn':'1','before':{'ssn':'1'},'after':{'ssn':'1','city':'Hull'}}");
    assertThat(bench.rows())
        .containsExactly(json("{'ssn':'***REDACTED***','after':{'city':'Hull'}}"));
    assertThat(bench.table.counts().droppedFields()).isEqualTo(2);
  }

  @Test
  void everyElementIsMaskedAndTheShapeIsKept() {
    bench("name: 'contacts[].email', type: string, masking: partial")
        .send("{'contacts':[{'email':'ann@a.org'},null,{'email':'bob@b.org'}]}");
    bench.send("{'contacts':[]}");
    assertThat(bench.land(bench.rows()))
        .containsExactly(
            json("{'contacts':[{'email':'a***@a.org'},null,{'email':'b***@b.org'}]}"),
            json("{'contacts':[]}"));
  }

  @Test
  void oneAvroTypeInTwoFieldsGetsTwoStrategies() {
    String schema =
        "{'type':'record','name':'R','fields':[{'name':'home','type':['null',{'type':'record','name':'Address','fields':[{'name':'street','type':'string'}]}]},{'name':'work','type':['null','Address']}]}";
    bench(
        "name: home.street, type: string, masking: redact",
        "name: work.street, type: string, masking: hash");
    bench.send(
        null,
        framed(
            bench.registry,
            schema,
            "{'home':{'Address':{'street':'Elm'}},'work':{'Address':{'street':'Oak'}}}"));
    bench.send(null, framed(bench.registry, schema, "{'home':null,'work':null}"));
    assertThat(bench.rows())
        .containsExactly(
            json(
                "{'home':{'street':'***REDACTED***'},'work':{'street':'"
                    + bench.token("Oak")
                    + "'}}"),
            json("{'home':null,'work':null}"));
  }

  @Test
  void tombstonePassesUnderTheSameKeyToken() {
    bench("name: a, type: long");
    Stream.of("{\"a\":1}", null, "{\"a\":2}")
        .forEach(value -> bench.send("k", value == null ? null : value.getBytes(UTF_8)));
    assertThat(bench.read("t.masked"))
        .extracting(record -> record.key(), record -> record.value() == null)
        .containsExactly(
            tuple(bench.token("k"), false),
            tuple(bench.token("k"), true),
            tuple(bench.token("k"), false));
  }

  @Test
  void addressInKeyHeaderAndValueIsInNoOutput() {
    bench("name: email, type: string, masking: hash");
    bench.send(
        EMAIL,
        framed(bench.registry, ONE_STRING, "{'email':'" + EMAIL + "'}"),
        new RecordHeader("from", EMAIL.getBytes(UTF_8)),
        new RecordHeader("trace", "t1".getBytes(UTF_8)));
    assertThat(Bench.everything(bench.read("t.masked").get(0)))
        .doesNotContain(EMAIL, "from")
        .contains(bench.token(EMAIL), "tracet1");
  }

  @Test
  void nullifiedFieldIsNullInDeltaWhateverItsDefault() {
    bench("name: dob, type: string, masking: nullify");
    bench.send(
        null,
        framed(
            bench.registry,
            "{'type':'record','name':'R','fields':[{'name':'dob','type':'string','default':'unknown'}]}",
            "{'dob':'1990'}"));
    assertThat(bench.land(bench.rows())).containsExactly(json("{'dob':null}"));
  }

  @Test
  void badRecordsAreRejectedWithACodeAndNoPayloadAndTheStreamGoesOn() {
    bench("name: email, type: string, masking: hash");
    byte[] good = framed(bench.registry, ONE_STRING, "{'email':'" + EMAIL + "'}");
    byte[] wrongMagic = good.clone();
    wrongMagic[0] = 7;
    byte[] unknownId = good.clone();
    unknownId[3] = 9;
    Stream.of(
            wrongMagic,
            unknownId,
            Arrays.copyOf(good, good.length - 1),
            new byte[Limits.RECORD_BYTES + 1])
        .forEach(
            value -> bench.send(EMAIL, value, new RecordHeader("trace", EMAIL.getBytes(UTF_8))));
    bench.send("{'email': " + EMAIL + "}");
    bench.send("{'" + EMAIL + "':1,'" + EMAIL + "':2}");
    bench.send("{'" + EMAIL + "':" + "[".repeat(100));
    bench.send("{'" + EMAIL + "':1}");
    bench.send("\uFEFF {'email':'x'}");
    List<String> rejected = bench.read("t.rejected").stream().map(Bench::everything).toList();
    assertThat(rejected)
        .noneMatch(text -> text.contains("jane"))
        .extracting(text -> text.replaceFirst(".*\"code\":\"(\\w+)\".*", "$1"))
        .containsExactly(
            "unknown_format",
            "unknown_schema",
            "malformed_avro",
            "too_large",
            "malformed_json",
            "repeated_key",
            "too_deep",
            "no_declared_field");
    assertThat(bench.rows()).hasSize(1);
  }

  @Test
  void registryOutageRejectsNothing() {
    bench("name: email, type: string, masking: hash");
    byte[] good = framed(bench.registry, ONE_STRING, "{'email':'x'}");
    bench.registry.setDown(true);
    assertThatThrownBy(() -> bench.send(null, good))
        .hasRootCauseInstanceOf(SchemaRegistry.Unavailable.class);
    assertThat(bench.read("t.rejected")).isEmpty();
  }

  @Test
  void enumsFixedMapsLogicalTypesAndAliasesComeThrough() {
    String schema =
        "{'type':'record','name':'R','fields':[{'name':'kind','type':{'type':'enum','name':'K','symbols':['A','B']}},"
            + "{'name':'code','type':{'type':'fixed','name':'F','size':2}},{'name':'tags','type':{'type':'map','values':['int','string']}},"
            + "{'name':'day','type':{'type':'int','logicalType':'date'}},{'name':'at','type':{'type':'long','logicalType':'timestamp-micros'}},"
            + "{'name':'fare','type':{'type':'bytes','logicalType':'decimal','precision':4,'scale':2}},{'name':'mail','aliases':['email'],'type':'string'}]}";
    bench(
        "name: kind, type: string",
        "name: code, type: string",
        "name: tags, type: 'map<string,string>'",
        "name: day, type: date",
        "name: at, type: timestamp",
        "name: fare, type: 'decimal(6,2)'",
        "name: email, type: string, masking: redact");
    bench.send(
        null,
        framed(
            bench.registry,
            schema,
            "{'kind':'B','code':'ab','tags':{'x':{'int':1}},'day':1,'at':1000001,'fare':'d','mail':'m'}"));
    assertThat(Json.write(bench.land(bench.rows()).get(0)).replace('"', '\''))
        .isEqualTo(
            "{'kind':'B','code':'ab','tags':{'x':'1'},'day':'1970-01-02','at':'1970-01-01T00:00:01.000001Z','fare':1.00,'email':'***REDACTED***'}");
  }
}
