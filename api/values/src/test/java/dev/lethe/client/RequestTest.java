package dev.lethe.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RequestTest {
  private static final People MANY =
      new People("rider", IntStream.range(0, 10_001).mapToObj(i -> "R-" + i).toList());

  @Test
  void planChangesNothingAndAnErasureIsConfirmed() {
    People people = People.of("rider", "B", "007", "B");
    assertThat(read(Request.plan(people).withId("q").records().get("q")))
        .containsEntry("dry_run", true)
        .containsEntry("subject_ids", List.of("007", "B"));
    assertThat(
            read(
                Request.erase(people, "T-1")
                    .withId("q")
                    .following("p")
                    .allowingBulk()
                    .askedAt(Instant.parse("2026-01-02T00:00:00Z"))
                    .records()
                    .get("q")))
        .containsAllEntriesOf(
            read(
                "{'dry_run':false,'confirm':'ERASE','case_ref':'T-1','plan_id':'p','allow_bulk':true,'requested_at':'2026-01-02T00:00:00Z'}"
                    .replace('\'', '"')));
  }

  @Test
  void longListIsSentInPartsThatEachFollowTheirOwnPlan() {
    Map<String, String> records = Request.erase(MANY, "T").withId("q").following("p").records();
    assertThat(records).containsOnlyKeys("q", "qp2");
    assertThat(read(records.get("qp2")))
        .containsEntry("plan_id", "pp2")
        .containsEntry("subject_ids", List.of("R-9999"));
  }

  @Test
  void caseThatNamesSomeoneInAnotherPartIsRefused() {
    assertThatThrownBy(() -> Request.erase(MANY, "for R-9999").records())
        .hasMessageContaining("contains one of the ids")
        .hasMessageNotContaining("9999");
  }

  @Test
  void nothingPrintsAnId() {
    assertThat(Request.erase(People.of("rider", "R-77"), "R-77").withId("R-77").toString())
        .doesNotContain("R-77");
  }

  @Test
  void blankIdAndEmptyListAreRefused() {
    assertThatThrownBy(() -> People.of("rider", " ")).hasMessageContaining("is empty");
    assertThatThrownBy(() -> People.of("rider")).hasMessageContaining("at least one id");
  }

  @SuppressWarnings("unchecked")
  private static Map<String, Object> read(String json) {
    return Json.read(json, Map.class, "The record");
  }
}
