package dev.lethe.stack;

import dev.lethe.delta.rewrite.RewriterSuite;
import dev.lethe.delta.rewrite.TableRewriter;
import dev.lethe.delta.spark.SparkRewriter;
import dev.lethe.delta.spark.SparkTables;

class SparkRewriterIT extends RewriterSuite {
  @Override
  protected TableRewriter rewriter() {
    return new SparkRewriter(new SparkTables(Servers.SPARK));
  }
}
