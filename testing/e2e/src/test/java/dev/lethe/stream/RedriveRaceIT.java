package dev.lethe.stream;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.stack.Scenario;
import java.time.Clock;
import org.junit.jupiter.api.Test;

class RedriveRaceIT extends Scenario {
  private void start(boolean strict) {
    lake.stopApps();
    lake
        .configure(
            STREAMED,
            contract("riders", ID, NAME, "name: n, type: long, required: " + strict)
                + "primary_key: [rider_id]\nmaterialization: {strategy: merge}\n")
        .stream();
    lake.keeper();
  }

  @Test
  void recordThatLandsWhileARedriveRunsIsNotUndone() {
    start(true);
    lake.land("riders", "{'rider_id':'A','name':'old'}", "{'rider_id':'B','name':'only'}");
    start(false);
    Redrive.Report report =
        Redrive.run(
            lake.deployment(),
            "riders",
            Clock.systemUTC(),
            () -> lake.land("riders", "{'rider_id':'A','name':'new'}"));
    lake.land("riders");
    assertThat(riders()).containsExactlyInAnyOrder("A new", "B only");
    assertThat(report.redriven()).isEqualTo(2);
    assertThat(report.superseded()).isOne();
  }
}
