package dev.lethe.keeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fixture.Setups;
import dev.lethe.subject.Deployment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** None of these reaches Spark, so the rewriter is absent. */
class CompactionTest {
  @TempDir Path folder;
  private Deployment deployment;

  @BeforeEach
  void createTable() {
    deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id]}}",
            Setups.contract(
                "t",
                "name: rider_id, type: string",
                "name: name, type: string, pii: true",
                "name: city, type: string"));
    TableDefinition definition = new TableDefinition(deployment, deployment.table("t"));
    definition.fit();
    new Append(
            definition.table(),
            definition.table().require(),
            List.of(Setups.json("{'rider_id':'1'}")),
            List.of())
        .commit(Map.of());
  }

  @ParameterizedTest
  @ValueSource(strings = {"rider_id", "NAME"})
  void sortingByAPersonalColumnIsRefusedSinceItsValuesWouldReachTheLog(String column) {
    assertThatThrownBy(
            () -> Compaction.run(deployment, deployment.table("t"), List.of(column), null))
        .hasMessageContaining("is personal or names a subject");
  }

  @Test
  void singleFileIsLeftAlone() {
    assertThat(Compaction.run(deployment, deployment.table("t"), List.of(), null))
        .isEqualTo(new Compaction.Report("t", 1, 1, 1));
  }
}
