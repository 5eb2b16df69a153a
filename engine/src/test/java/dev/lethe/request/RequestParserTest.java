package dev.lethe.request;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.ledger.Reason;
import dev.lethe.settings.Settings;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestParserTest {
  private static final String ID = "R-77";
  @TempDir static Path folder;
  private static Settings settings;

  @BeforeAll
  static void settings() {
    settings =
        Settings.read(
            Setups.write(folder.resolve("lethe.yaml"), "subjects: {rider: {id: [rider_id]}}"),
            name -> null);
  }

  private static Incoming parse(String changes) {
    Map<String, Object> fields =
        Setups.json("{'request_id':'q1','subject_type':'rider','subject_ids':['" + ID + "']}");
    fields.putAll(Setups.json("{" + changes + "}"));
    return RequestParser.parse(settings, fields, "madeup");
  }

  @Test
  void requestIsAPlanUnlessItSaysOtherwise() {
    Incoming.Request request =
        (Incoming.Request)
            parse(
                "'confirm':'ERASE','case_ref':'CR-770','subject_ids':['007',42],'requested_at':1767225600000,'own':1");
    assertThat(request.dryRun()).isTrue();
    assertThat(request.ids()).containsExactly("007", "42");
    assertThat(request.requestedAt()).isEqualTo("2026-01-01T00:00:00Z");
    assertThat(request.toString()).doesNotContain("007");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'dry_run':false,'case_ref':'c' | NOT_CONFIRMED | q1",
        "'dry_run':false,'case_ref':'c','confirm':'erase' | NOT_CONFIRMED | q1",
        "'dry_run':false,'confirm':'ERASE','case_ref':' ' | NO_CASE | q1",
        "'dry_run':'false' | MALFORMED | q1",
        "'planId':'p' | MALFORMED | q1",
        "'subject_type':'R-77' | UNKNOWN_SUBJECT_TYPE | q1",
        "'subject_ids':[] | MALFORMED | q1",
        "'subject_ids':['R-77',null] | MALFORMED | q1",
        "'subject_ids':['***REDACTED***'] | MALFORMED | q1",
        "'subject_ids':'R-77','request_id':'for R-77' | MALFORMED | madeup",
        "'subject_ids':null,'subjectIds':['R-77'],'case_ref':'R-77' | MALFORMED | q1",
        "'requested_at':1767225600 | MALFORMED | q1",
        "'request_id':'erase-r-77' | ID_IN_TEXT | madeup",
        "'case_ref':'ticket (R-77)' | ID_IN_TEXT | q1",
        "'requested_by':'R-77' | ID_IN_TEXT | q1"
      })
  void badRequestIsRefusedAndNamesNoOne(String changes, Reason reason, String requestId) {
    Incoming.Refused refused = (Incoming.Refused) parse(changes);
    assertThat(refused.reason()).isEqualTo(reason);
    assertThat(refused.requestId()).isEqualTo(requestId);
    assertThat(Json.write(refused.evidence())).doesNotContainIgnoringCase(ID);
  }

  @Test
  void tenThousandIdsAreTheLimit() {
    IntFunction<String> ids =
        count ->
            IntStream.range(0, count)
                .mapToObj(i -> "'i" + i + "'")
                .collect(joining(",", "'subject_ids':[", "]"));
    assertThat(parse(ids.apply(10_000))).isInstanceOf(Incoming.Request.class);
    assertThat(((Incoming.Refused) parse(ids.apply(10_001))).reason())
        .isEqualTo(Reason.TOO_MANY_IDS);
  }
}
