package dev.lethe.stream.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.change.SourcePosition;
import dev.lethe.contract.Field;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.Setups;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DebeziumRecordTest {
  @TempDir private Path folder;

  private String landed(String declared, String schema, String value) {
    Deployment deployment =
        Setups.deployment(folder, "", Setups.contract("t", "name: id, type: long", declared));
    String envelope = "{'op':'u','source':{},'before':null,'after':{'id':1,'v':" + value + "}}";
    Map<String, Object> record =
        Setups.json(
            schema == null
                ? envelope
                : "{'schema':{'fields':[{'field':'after','fields':[{'field':'v',"
                    + schema
                    + "}]}]},'payload':"
                    + envelope
                    + "}");
    try {
      SourceChange change =
          DebeziumRecord.of(record)
              .orElseThrow()
              .change(deployment.table("t").contract().fields(), 1, false)
              .orElseThrow();
      return change.unchanged().isEmpty()
          ? Values.text(
              RecordShaper.masking(deployment.table("t").contract(), deployment.keys())
                  .shape(change.row())
                  .get("v"))
          : "unchanged";
    } catch (Rejection rejection) {
      return Words.of(rejection.code());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          date         | 'name':'io.debezium.time.Date'                | -1                  | 1969-12-31
          long         | 'name':'io.debezium.time.Date'                | 7                   | 7
          string       | 'name':'io.debezium.time.MicroTime'           | 3723000001          | 01:02:03.000001
          string       | 'name':'io.debezium.time.Time'                | 86400000            | 24:00:00
          timestamp    | 'name':'io.debezium.time.Timestamp'           | 1001                | 1970-01-01T00:00:01.001Z
          timestamp    | 'name':'io.debezium.time.MicroTimestamp'      | 1001                | 1970-01-01T00:00:00.001001Z
          timestamp    | 'name':'io.debezium.time.NanoTimestamp'       | 1001                | 1970-01-01T00:00:00.000001Z
          timestamp    | 'name':'io.debezium.time.MicroTimestamp'      | 9223372036825200000 | type_mismatch
          timestamp    | 'type':'int64'                                | 1001                | type_mismatch
          timestamp    |                                               | 1001                | unknown_unit
          date         |                                               | 7                   | unknown_unit
          date         |                                               | '2026-01-02Z'       | 2026-01-02
          timestamp    |                                               | '2026-01-02T03:00:00+01:00' | 2026-01-02T02:00:00Z
          decimal(6,2) | 'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'} | '+x4=' | -12.50
          decimal(6,2) |                                               | 'BOI='              | unknown_unit
          decimal(6,2) |                                               | '1234'              | unknown_unit
          decimal(6,2) | 'type':'string'                               | '1234'              | 1234.00
          decimal(6,2) |                                               | '12.5'              | 12.50
          double       |                                               | {'scale':1,'value':'fQ=='} | 12.5
          binary       |                                               | 'AAE='              | AAE=
          array<date>  | 'items':{'name':'io.debezium.time.Date'}      | [1,null]            | ["1970-01-02",null]
          struct<a:long> | 'name':'io.debezium.data.Json'              | '{\\"a\\":1,\\"b\\":2}' | {"a":1}
          json         | 'name':'io.debezium.data.Json'                | '[1, 2]'            | [1, 2]
          string       |                                               | '__debezium_unavailable_value' | unchanged
          binary       |                                               | 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==' | unchanged
          array<string> |                                              | ['__debezium_unavailable_value'] | unchanged
          array<long>  | | [95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101] | unchanged
          """)
  void valuesLandAsTheContractsTypesAndNoUnitIsGuessed(
      String type, String schema, String value, String expected) {
    assertThat(landed("name: v, type: '" + type + "'", schema, value)).isEqualTo(expected);
  }

  @Test
  void nanosecondsOfThisCenturyAreATime() {
    assertThat(
            landed(
                "name: v, type: timestamp",
                "'name':'io.debezium.time.NanoTimestamp'",
                "1767323045000001000"))
        .isEqualTo("2026-01-02T03:04:05.000001Z");
  }

  @Test
  void largeValueThatIsNowRedactedIsNotTakenFromTheStoredRow() {
    assertThat(
            landed(
                "name: v, type: string, masking: redact", null, "'__debezium_unavailable_value'"))
        .isEqualTo(RecordShaper.REDACTED);
  }

  @Test
  void avroHasItsUnitsInTheSchemasProperties() {
    MemoryRegistry registry = new MemoryRegistry();
    byte[] value =
        MemoryRegistry.framed(
            registry,
            "{'type':'record','name':'Envelope','fields':[{'name':'op','type':'string'},"
                + "{'name':'source','type':{'type':'record','name':'Source','fields':[{'name':'lsn','type':'long'}]}},"
                + "{'name':'after','type':['null',{'type':'record','name':'Value','fields':[{'name':'v','type':['null',{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}]}]}]}]}",
            "{'op':'c','source':{'lsn':255},'after':{'Value':{'v':{'long':5}}}}");
    List<Field> fields =
        Setups.deployment(folder, "", Setups.contract("t", "name: v, type: timestamp"))
            .table("t")
            .contract()
            .fields();
    SourceChange change =
        DebeziumRecord.of(new RecordDecoder(registry).decode(value))
            .orElseThrow()
            .change(fields, 1, false)
            .orElseThrow();
    assertThat(Values.text(change.row().get("v"))).isEqualTo("1970-01-01T00:00:00.000005");
    assertThat(change.position().text())
        .isEqualTo("0001-000000000000000000ff-000000000000000000ff-000000-ud");
  }

  private static SourcePosition position(String source) {
    SourcePosition position =
        SourceLog.position(
            Setups.json("{" + source + "}")::get,
            source.contains("epoch") ? 2 : 1,
            source.contains("snapshot"),
            false);
    assertThat(SourcePosition.parse(position.text())).isEqualTo(position);
    return position;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'sequence':'[\\"100\\",\\"150\\"]'            | 'sequence':'[\\"200\\",\\"120\\"]'
          'sequence':'[\\"9\\",\\"15\\"]'               | 'sequence':'[\\"9\\",\\"16\\"]'
          'sequence':'[null,\\"100\\"]'                 | 'sequence':'[\\"90\\",\\"105\\"]'
          'sequence':'[\\"90\\",\\"105\\"]'             | 'lsn':200,'snapshot':'true'
          'lsn':200,'snapshot':'true'                   | 'sequence':'[\\"210\\",\\"190\\"]'
          'file':'bin.000009','pos':900,'row':0         | 'file':'bin.000010','pos':4,'row':0
          'commit_lsn':'00000000:0000150f:0000000000048fca','change_lsn':'00000000:00000000:00000000047f4fd6' | 'commit_lsn':'00000000:00001510:0000000000000001','change_lsn':'00000000:00000000:00000000047f0000'
          'commit_lsn':'00000000:0000150f:0000000000048fca','snapshot':'true' | 'commit_lsn':'00000000:00001510:0000000000000001','change_lsn':'00000000:00000000:00000000047f0000'
          'connector':'informix','commit_lsn':'999','change_lsn':'998' | 'connector':'informix','commit_lsn':'1000','change_lsn':'900'
          'connector':'oracle','scn':'95','commit_scn':'99' | 'connector':'oracle','scn':'90','commit_scn':'100'
          'scn':'95','commit_scn':'99','txSeq':9        | 'scn':'95','commit_scn':'99','txSeq':10
          'scn':'97','snapshot':'true'                  | 'scn':'95','commit_scn':'99'
          'scn':'99'                                    | 'scn':'100'
          'sequence':'[\\"90\\",\\"80\\"]'               | 'sequence':'[\\"100\\",\\"70\\"]','snapshot':'incremental'
          'commit_lsn':'00000027:00000758:0005','change_lsn':'00000027:00000758:0004' | 'commit_lsn':'00000027:00000AC0:0007','change_lsn':'00000027:00000100:0002'
          'lsn':900                                     | 'lsn':5,'epoch':2
          """)
  void positionsFollowTheSourcesLog(String older, String newer) {
    assertThat(position(older).isBefore(position(newer))).isTrue();
    assertThat(position(newer).isBefore(position(older))).isFalse();
    assertThat(position(newer).isBefore(position(newer))).isFalse();
  }

  @Test
  void changesAtOnePlaceInABinlogCountInTheOrderOfTheirArrival() {
    String event = "'file':'bin.000009','pos':900,'row':";
    SourcePosition released =
        SourcePosition.parse("0001-00000009000000000384-00000009000000000384-000002-cd");
    assertThat(position(event + 0).isBefore(position(event + 2))).isFalse();
    assertThat(position(event + 0).isBefore(released)).isFalse();
    assertThat(position("'file':'bin.000009','pos':899,'row':5").isBefore(released)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"'vgtid':'[]'", "'connector':'other','lsn':5", "'commit_lsn':'A/B'", "'lsn':-1"})
  void positionThatIsNotKnownIsNotGuessed(String source) {
    assertThat(SourceLog.position(Setups.json("{" + source + "}")::get, 1, false, false)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "r, postgresql, false, true",
    "c, postgresql, false, true",
    "c, postgresql, true, false",
    "u, postgresql, false, false",
    "c, oracle, false, false"
  })
  void placeholderIsARealValueWhereNothingIsLeftOut(
      String operation, String connector, boolean hasOldKey, boolean real) {
    Deployment deployment =
        Setups.deployment(folder, "", Setups.contract("t", "name: v, type: string"));
    String record =
        "{'op':'%s','source':{'connector':'%s'},'after':{'v':'__debezium_unavailable_value'}}";
    SourceChange change =
        DebeziumRecord.of(Setups.json(record.formatted(operation, connector)))
            .orElseThrow()
            .change(deployment.table("t").contract().fields(), 1, hasOldKey)
            .orElseThrow();
    assertThat(change.row().containsKey("v")).isEqualTo(real);
  }

  @Test
  void transactionThatWasOpenDuringTheSnapshotIsNotLostUnlessItComesLate() {
    assertThat(
            new SourceChange("u", position("'lsn':190"), Map.of(), List.of())
                .late()
                .position()
                .isBefore(position("'lsn':200,'snapshot':'true'")))
        .isTrue();
    assertThat(
            position("'sequence':'[null,\\\"190\\\"]'")
                .isBefore(position("'lsn':200,'snapshot':'true'")))
        .isFalse();
  }
}
