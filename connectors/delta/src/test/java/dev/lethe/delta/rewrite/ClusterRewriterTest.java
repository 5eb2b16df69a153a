package dev.lethe.delta.rewrite;

/** The direct rewriter, with each file's work done as a cluster's worker does it. */
class ClusterRewriterTest extends RewriterSuite {
  @Override
  protected TableRewriter rewriter() {
    return new DirectRewriter(new NearCluster());
  }
}
