package dev.lethe.delta;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Faults;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableDefinitionTest {
  private static final String ID = "name: rider_id, type: string";
  private static final String EMAIL = "name: email, type: string, pii: true, masking: hash";

  @TempDir Path folder;

  private TableDefinition fit(String... fields) {
    Deployment deployment =
        Setups.deployment(folder, "subjects: {rider: {id: [rider_id]}}", contract("t", fields));
    TableDefinition definition = new TableDefinition(deployment, deployment.table("t"));
    definition.fit();
    return definition;
  }

  private static void append(TableDefinition definition, Snapshot on, String json, long offset) {
    new Append(definition.table(), on, List.of(Setups.json(json)), definition.statistics(List.of()))
        .commit(Map.of("partition", offset));
  }

  @Test
  void logHasNoStatisticsOnPersonalOrSubjectColumnsAndIsCheckpointed() {
    TableDefinition definition = fit(ID, EMAIL, "name: city, type: string");
    for (int i = 1; i <= 10; i++) {
      append(
          definition,
          definition.table().require(),
          "{'rider_id':'R-77','email':'secret','city':'Hull'}",
          i);
    }
    assertThat(Json.write(definition.table().actions(1).orElseThrow()))
        .contains("Hull")
        .doesNotContain("R-77", "secret");
    assertThat(new TableLog(definition.table()).lastCheckpoint()).contains(10L);
    assertThat(Append.progress(definition.table().require(), "partition")).contains(10L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a b", "a%20b", "a#b?c"})
  void filesLandInsideTheTableWhateverItsFolderIsCalled(String name) {
    LakeTable table = new LakeTable(Place.of(folder.resolve(name)));
    table.create(
        new StructType().add("x", StringType.STRING).add("p", StringType.STRING),
        List.of("p"),
        Map.of());
    new Append(table, table.require(), List.of(Map.of("x", "1", "p", "a b:c%")), List.of())
        .commit(Map.of());
    Path file = TableScan.files(table.require()).get(0).path().path();
    assertThat(file).exists().hasParent(table.folder().path().resolve("p=a b%3Ac%25"));
    assertThat(table.actions(1).orElseThrow().get(1).at("/add/path").asText())
        .startsWith("p=a%20b%253Ac%2525/");
  }

  @Test
  void gainedFieldWidensTheTable() {
    TableDefinition before = fit(ID, "name: a.b, type: long");
    append(before, before.table().require(), "{'rider_id':'1','a':{'b':1}}", 1);
    Map<String, Object> row =
        TableScan.rows(
                fit(ID, "name: a.b, type: long", "name: a.c, type: long", EMAIL).table().require())
            .get(0);
    assertThat(row)
        .containsAllEntriesOf(Setups.json("{'rider_id':'1','a':{'b':1,'c':null},'email':null}"));
  }

  @Test
  void changeThatWouldUnmaskOrLoseDataIsRefused() {
    fit(ID, EMAIL);
    assertThatThrownBy(() -> fit(ID, "name: email, type: string, pii: true"))
        .hasMessageContaining("would unmask");
    assertThatThrownBy(() -> fit(ID)).hasMessageContaining("'email' of t is no longer declared");
    assertThatThrownBy(() -> fit("name: rider_id, type: long", EMAIL))
        .hasMessageContaining("could lose data");
  }

  @Test
  void anotherTokenKeyIsRefused() throws IOException {
    fit(ID, EMAIL);
    Files.delete(folder.resolve("keys/token.key"));
    assertThatThrownBy(() -> fit(ID, EMAIL)).hasMessageContaining("another token key");
  }

  @Test
  void staleAppendFailsAndLeavesNoFile() {
    TableDefinition definition = fit(ID);
    Snapshot stale = definition.table().require();
    append(definition, stale, "{'rider_id':'1'}", 150);
    assertThatThrownBy(() -> append(definition, stale, "{'rider_id':'2'}", 200))
        .isInstanceOf(CommitConflict.class);
    assertThat(definition.table().folder().path().toFile().list())
        .filteredOn(name -> name.endsWith(".parquet"))
        .hasSize(1);
  }

  @Test
  void compactionMayPassAnAppendAndNotAFence() {
    TableDefinition definition = fit(ID);
    Runnable commit = () -> append(definition, definition.table().require(), "{'rider_id':'1'}", 1);
    commit.run();
    CommitGuard.notAcrossAFence(1, commit);
    definition
        .table()
        .setProperties(definition.table().require(), FenceMark.fresh(1, 0, null).asProperties());
    assertThatThrownBy(() -> CommitGuard.notAcrossAFence(3, commit))
        .satisfies(failure -> assertThat(Faults.find(failure, CommitConflict.class)).isPresent());
    assertThat(definition.table().require().getVersion()).isEqualTo(3);
  }

  @Test
  void keyColumnCannotChangeItsMasking() {
    Function<String, TableDefinition> keyedBy =
        field -> {
          Deployment deployment =
              Setups.deployment(
                  folder,
                  "",
                  contract("t", field)
                      + "primary_key: [rider_id]\nmaterialization: {strategy: merge}");
          return new TableDefinition(deployment, deployment.table("t"));
        };
    keyedBy.apply(ID).fit();
    assertThatThrownBy(keyedBy.apply(ID + ", masking: hash")::fit)
        .hasMessageContaining("no record would find its row");
  }

  @Test
  void writerThatStalledAcrossALogCutCannotCommit() throws IOException {
    TableDefinition definition = fit(ID);
    Append stalled =
        new Append(
            definition.table(),
            definition.table().require(),
            List.of(Setups.json("{'rider_id':'late'}")),
            List.of());
    for (int i = 1; i <= 10; i++) {
      append(definition, definition.table().require(), "{'rider_id':'1'}", i);
    }
    new TableLog(definition.table()).cutBelow(10);
    assertThatThrownBy(() -> stalled.commit(Map.of())).isInstanceOf(CommitConflict.class);
    assertThat(TableScan.rows(new LakeTable(definition.table().folder()).require())).hasSize(10);
  }
}
