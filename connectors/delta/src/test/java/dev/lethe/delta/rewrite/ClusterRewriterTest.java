package dev.lethe.delta.rewrite;

import dev.lethe.table.Rewrite;
import dev.lethe.table.TableWriter.PlannedRewrite;

/** The direct rewriter, with each file's work done as a cluster's worker does it. */
class ClusterRewriterTest extends RewriterSuite {
  @Override
  protected PlannedRewrite plan(MatchedFiles files, Rewrite rewrite) {
    return new DirectRewrite(files, rewrite, new NearCluster());
  }
}
