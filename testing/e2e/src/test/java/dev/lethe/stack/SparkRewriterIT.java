package dev.lethe.stack;

import dev.lethe.delta.rewrite.MatchedFiles;
import dev.lethe.delta.rewrite.RewriterSuite;
import dev.lethe.delta.spark.SparkRewrite;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.table.Rewrite;
import dev.lethe.table.TableWriter.PlannedRewrite;

class SparkRewriterIT extends RewriterSuite {
  @Override
  protected PlannedRewrite plan(MatchedFiles files, Rewrite rewrite) {
    return new SparkRewrite(new SparkTables(Servers.SPARK), files, rewrite);
  }
}
