package dev.lethe.delta.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.table.RewriteFailure;
import org.junit.jupiter.api.Test;

class RewriteFailureTest {
  @Test
  void keepsNeitherTheCauseNorTheRowThatItQuotes() {
    RewriteFailure failure =
        SparkFailures.of(true, new IllegalStateException("CHECK violated by name=Ann"));
    assertThat(failure)
        .hasNoCause()
        .hasMessageContaining("Spark could not rewrite")
        .hasMessageNotContaining("Ann");
  }
}
