package dev.lethe.contract;

import static dev.lethe.fixture.Setups.corpus;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.check.Review;
import dev.lethe.check.Rule;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CorpusTest {
  @Test
  void rideflowLoadsUnchanged() {
    Review review = Review.of(ContractFolder.read(corpus("rideflow")), null, tables -> List.of());
    assertThat(review.contracts()).isEqualTo(50);
    assertThat(review.personalFields()).isEqualTo(61);
    assertThat(review.findings())
        .filteredOn(finding -> finding.rule() == Rule.PERSONAL_UNMASKED)
        .hasSize(33);
    assertThat(review.findings())
        .noneMatch(finding -> finding.severity() == Rule.Severity.CRITICAL);
  }

  @Test
  void rideflowTakesNamesStrategiesAndWindowsFromItsDefaults() {
    Map<String, Contract> tables =
        ContractFolder.read(corpus("rideflow")).requireSound().stream()
            .collect(toMap(Contract::table, table -> table));
    Contract riders = tables.get("bronze_rideflow_rider_profiles");
    assertThat(riders.domain()).isEqualTo("marketplace");
    assertThat(riders.erasure()).isEqualTo(ErasureStrategy.NULLIFY);
    assertThat(riders.retention()).contains("P7D");
    assertThat(tables.get("bronze_hubspot_email_campaigns").erasure())
        .isEqualTo(ErasureStrategy.REDACT);
    tables.values().forEach(Contract::requireWritable);
  }

  @ParameterizedTest
  @ValueSource(strings = {"olc/valid", "olc/examples", "odcs"})
  void eachValidFileLoads(String folder) {
    for (File file : corpus(folder).toFile().listFiles()) {
      boolean hasTable = !file.getName().equals("database-table-sla.odcs.yaml");
      assertThat(!ContractFolder.read(file.toPath()).requireSound().isEmpty())
          .as(file.getName())
          .isEqualTo(hasTable);
    }
  }

  @Test
  void eachInvalidFileIsRefusedWithFileAndLine() {
    File[] files = corpus("olc/invalid").toFile().listFiles();
    assertThat(files).hasSize(7);
    for (File file : files) {
      assertThatThrownBy(() -> ContractFolder.read(file.toPath()).requireSound())
          .hasMessageMatching("(?s).*" + file.getName() + ":\\d+: .+");
    }
  }
}
