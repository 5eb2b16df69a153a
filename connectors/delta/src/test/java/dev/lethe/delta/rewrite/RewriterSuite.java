package dev.lethe.delta.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.contract.FieldPath;
import dev.lethe.delta.Append;
import dev.lethe.delta.Commit;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Rewrite;
import dev.lethe.table.Schema;
import dev.lethe.table.TableWriter.PlannedRewrite;
import io.delta.kernel.Snapshot;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What every kind of {@link PlannedRewrite} must do. Each one's test extends this. */
public abstract class RewriterSuite {
  @TempDir Path folder;
  private TableScope scope;
  private LakeTable table;
  private RowJudge judge;
  private IdentifierForms terms;

  protected abstract PlannedRewrite plan(MatchedFiles files, Rewrite rewrite);

  private void create(String strategy, boolean unlink) {
    Deployment deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id], unlink: " + unlink + "}}",
            Setups.contract(
                    "t",
                    "name: rider_id, type: string",
                    "name: name, type: string, pii: true",
                    "name: city, type: string")
                + Setups.strategy(strategy));
    scope = deployment.table("t");
    terms = new IdentifierForms(deployment);
    judge = new RowJudge(scope, scope.keyColumns(), terms);
    TableDefinition definition = new TableDefinition(deployment, scope);
    definition.createIfMissing();
    table = definition.table();
    append(
        "{'rider_id':'R-77','name':'Ann','city':'Hull'}",
        "{'rider_id':'B','name':'Bob','city':'York'}");
  }

  private void append(String... json) {
    List<Map<String, Object>> rows = Stream.of(json).map(Setups::json).toList();
    rows.forEach(row -> row.put(Schema.INGESTED_AT, Instant.EPOCH));
    new Append(table, table.require(), rows, List.of()).commit(Map.of());
  }

  private void eraseAnn(Snapshot on) {
    SubjectRef ann = new SubjectRef(1);
    SubjectMatcher wanted =
        SubjectMatcher.of(
            terms.ofId(scope.subjectTypes().get(0), "R-77").stream()
                .collect(Collectors.toMap(term -> term, term -> List.of(ann))));
    List<Object> key = List.of("R-77");
    Rewrite rewrite =
        new Rewrite(
            "w1",
            table.folder(),
            on.getVersion() + 1,
            scope.contract(),
            List.of(new FieldPath(List.of("rider_id"))),
            List.of(new Rewrite.Rows(key, judge.judge(key, null, wanted))),
            Set.of(),
            subject -> "ab".repeat(32));
    MatchedFiles matched = new MatchedFiles(table, on, scope, rowsOf(rewrite, on), version -> true);
    PlannedRewrite planned = plan(matched, rewrite);
    if (planned instanceof DirectRewrite direct) {
      assertThat(direct.isPossible()).isTrue();
    }
    planned.commit();
  }

  private List<String> rows() {
    return TableScan.rows(table.require()).stream()
        .map(row -> row.get("rider_id") + " " + row.get("name") + " " + row.get("city"))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "nullify,R-77 null Hull",
    "redact,R-77 \\*{3}[A-Z_]+\\*{3} Hull",
    "hash,R-77 erased:\\p{XDigit}{64} Hull"
  })
  void givesThePersonsRowTheStrategyAndKeepsTheOthers(String strategy, String erased) {
    create(strategy, false);
    eraseAnn(table.require());
    assertThat(rows()).hasSize(2).contains("B Bob York").anyMatch(row -> row.matches(erased));
  }

  @Test
  void deletesTheWholeRow() {
    create("delete", false);
    eraseAnn(table.require());
    assertThat(rows()).containsExactly("B Bob York");
  }

  @Test
  void replacesAnUnlinkedIdByTheGivenStandIn() {
    create("nullify", true);
    eraseAnn(table.require());
    assertThat(rows())
        .containsExactlyInAnyOrder(StandIns.PREFIX + "ab".repeat(32) + " null Hull", "B Bob York");
  }

  @Test
  void commitsOnceUnderItsLabelAndLogsNoValue() {
    create("nullify", false);
    eraseAnn(table.require());
    assertThat(table.require().getVersion()).isEqualTo(2);
    assertThat(Commit.read(table, 2).orElseThrow().label()).isEqualTo(Rewrite.label("w1"));
    assertThat(Json.write(table.actions(2).orElseThrow())).doesNotContain("R-77", "Ann");
  }

  @Test
  void commitsNothingAfterAFence() {
    create("nullify", false);
    Snapshot stale = table.require();
    table.setProperties(stale, FenceMark.fresh(2, 0, null).asProperties());
    append("{'rider_id':'C','name':'Cy','city':'Bath'}");
    assertThatThrownBy(() -> eraseAnn(stale)).isInstanceOf(CommitConflict.class);
    assertThat(rows()).containsExactlyInAnyOrder("R-77 Ann Hull", "B Bob York", "C Cy Bath");
  }

  @Test
  void passesAppendsAndLosesNone() {
    create("nullify", false);
    Snapshot stale = table.require();
    append("{'rider_id':'C','name':'Cy','city':'Bath'}");
    append("{'rider_id':'D','name':'Di','city':'Bath'}");
    eraseAnn(stale);
    assertThat(Commit.read(table, 4).orElseThrow().label()).isEqualTo(Rewrite.label("w1"));
    assertThat(rows())
        .containsExactlyInAnyOrder("R-77 null Hull", "B Bob York", "C Cy Bath", "D Di Bath");
  }

  /** Finds a rewrite's rows, as a search would. */
  private static Map<TableScan.DataFile, Map<List<@Nullable Object>, int[]>> rowsOf(
      Rewrite rewrite, Snapshot on) {
    Set<List<@Nullable Object>> keys =
        rewrite.rows().stream().map(Rewrite.Rows::key).collect(Collectors.toSet());
    TableScan scan = new TableScan(on, rewrite.keys().stream().map(FieldPath::first).toList());
    Map<TableScan.DataFile, Map<List<@Nullable Object>, int[]>> rows = new HashMap<>();
    for (TableScan.DataFile file : TableScan.files(on)) {
      Map<List<@Nullable Object>, IntStream.Builder> numbers = new HashMap<>();
      scan.readNumbered(
          file,
          (row, number) -> {
            List<@Nullable Object> key = new ArrayList<>();
            rewrite.keys().forEach(path -> key.add(path.valueIn(row)));
            if (keys.contains(key)) {
              numbers.computeIfAbsent(key, same -> IntStream.builder()).add(number);
            }
          });
      numbers.forEach(
          (key, found) ->
              rows.computeIfAbsent(file, same -> new HashMap<>())
                  .put(key, found.build().toArray()));
    }
    return rows;
  }
}
