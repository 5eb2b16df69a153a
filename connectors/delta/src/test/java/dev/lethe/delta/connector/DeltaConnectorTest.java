package dev.lethe.delta.connector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.Append;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fixture.Setups;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Compute;
import dev.lethe.table.Connector;
import dev.lethe.table.ConnectorSuite;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeltaConnectorTest extends ConnectorSuite {
  @Override
  protected Connector connector() {
    return new DeltaConnector();
  }

  @Override
  protected Compute compute() {
    return new WithoutSpark();
  }

  @Override
  protected void create(Deployment deployment, String table) {
    new TableDefinition(deployment, deployment.table(table)).fit();
  }

  @Override
  protected void append(Deployment deployment, String table, List<Map<String, Object>> rows) {
    LakeTable lake = LakeTable.of(deployment, deployment.table(table).contract());
    new Append(lake, lake.require(), rows, List.of()).commit(Map.of());
  }

  @Test
  void probesOfPagesAndOfAPartitionColumnAddUp(@TempDir Path home) {
    Deployment deployment =
        Setups.deployment(
            home,
            "lake: lake",
            Setups.contract("t", "name: city, type: string", "name: note, type: string")
                + "materialization: {partition_by: [city]}");
    create(deployment, "t");
    append(
        deployment,
        "t",
        Stream.of("x/a", "x/b", "y/x", "y/c")
            .map(
                row ->
                    Map.<String, Object>of("city", row.substring(0, 1), "note", row.substring(2)))
            .toList());
    Snapshot snapshot =
        connector().open(deployment, deployment.table("t").contract()).orElseThrow().require();
    KeyFilter filter =
        KeyFilter.anyOf(
            Stream.of("city", "note")
                .map(
                    name -> new KeyFilter.Probe(name, (text, at, length) -> text[at] == 'x', false))
                .toList());
    List<String> rows = new ArrayList<>();
    for (Split split : snapshot.splits()) {
      snapshot.readRows(
          split,
          List.of("city", "note"),
          filter,
          (row, number) -> rows.add(row.get("city") + "/" + row.get("note")));
    }
    assertThat(snapshot.partitionColumns()).containsExactly("city");
    assertThat(rows).containsExactlyInAnyOrder("x/a", "x/b", "y/x");
  }
}
