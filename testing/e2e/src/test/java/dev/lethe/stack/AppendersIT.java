package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.Append;
import dev.lethe.delta.Commit;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.request.Step;
import dev.lethe.table.CommitConflict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Erasures beside another program that keeps appending. */
class AppendersIT extends Scenario {
  private void create(boolean needsSpark) {
    lake.configure(RIDER, RIDERS);
    lake.sql(
        "CREATE TABLE @riders USING delta TBLPROPERTIES (delta.enableInCommitTimestamps = true,"
            + " delta.enableChangeDataFeed = "
            + needsSpark
            + ") AS SELECT /*+ COALESCE(1) */ * FROM VALUES ('A','Ann'), ('B','Bob')"
            + " t(rider_id,name)");
  }

  private long fences() {
    return Commit.history(lake.table("riders"))
        .filter(
            commit ->
                lake.table("riders").actions(commit.version()).orElseThrow().stream()
                    .anyMatch(action -> action.at("/metaData/configuration").has("lethe.fence")))
        .count();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rewritePassesAnAppendAndErasesThePersonFromThatToo(boolean needsSpark) {
    create(needsSpark);
    AtomicBoolean first = new AtomicBoolean(true);
    lake.eraser(
        step -> {
          if (step == Step.REWRITE_BEGUN && first.getAndSet(false)) {
            lake.sql(
                "INSERT INTO @riders VALUES ('C','Cy')", "INSERT INTO @riders VALUES ('A','Anne')");
          }
        });
    RequestState request = lake.await(lake.apply("A"), Status.APPLIED);
    assertThat(request.timeline()).hasSize(2);
    assertThat(summary(request)).containsExactly("riders applied 2 2");
    assertThat(lake.sql("SELECT * FROM @riders"))
        .containsExactlyInAnyOrder("A null", "A null", "B Bob", "C Cy");
    assertThat(fences()).isOne();
    assertThat(Commit.history(lake.table("riders")).map(Commit::time).toList())
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void erasureGetsPastASteadyAppenderWithOneRewriteAndOneFence(boolean needsSpark) {
    create(needsSpark);
    lake.eraser();
    LakeTable table = lake.table("riders");
    StopSignal stop = new StopSignal();
    CompletableFuture<Integer> appender =
        CompletableFuture.supplyAsync(
            () -> {
              int landed = 0;
              while (stop.pause(Duration.ofMillis(100))) {
                landed += append(table) ? 1 : 0;
              }
              return landed;
            });
    try {
      assertThat(lake.await(lake.apply("A"), Status.APPLIED).timeline()).hasSize(2);
    } finally {
      stop.stop();
    }
    int landed = appender.join();
    assertThat(lake.sql("SELECT count(*), count(name) FROM @riders"))
        .containsExactly((landed + 2) + " " + (landed + 1));
    assertThat(fences()).isOne();
    assertThat(
            lake.lethe("evidence", "export")
                .out()
                .lines()
                .filter(line -> line.contains("rewrite_begun")))
        .hasSize(1);
  }

  @Test
  void rewriteDoesNotPassACompaction() {
    create(false);
    lake.sql("INSERT INTO @riders VALUES ('C','Cy')");
    AtomicBoolean first = new AtomicBoolean(true);
    lake.eraser(
        step -> {
          if (step == Step.REWRITE_BEGUN && first.getAndSet(false)) {
            lake.sql("OPTIMIZE @riders");
          }
        });
    assertThat(summary(lake.await(lake.apply("A"), Status.APPLIED)))
        .containsExactly("riders applied 1 1");
    assertThat(lake.sql("SELECT * FROM @riders"))
        .containsExactlyInAnyOrder("A null", "B Bob", "C Cy");
  }

  private static boolean append(LakeTable table) {
    try {
      new Append(
              table,
              table.require(),
              List.of(Setups.json("{'rider_id':'C','name':'Cy'}")),
              List.of())
          .commit(Map.of());
      return true;
    } catch (CommitConflict lost) {
      return false;
    }
  }
}
