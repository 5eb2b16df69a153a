package dev.lethe.delta.spark;

import dev.lethe.delta.WriterFeatures;
import dev.lethe.delta.rewrite.MatchedFiles;
import dev.lethe.delta.rewrite.TableRewriter;
import dev.lethe.table.Rewrite;

/** Erases with a MERGE. It takes any table, and finds the files by itself. */
public record SparkRewriter(SparkTables spark) implements TableRewriter {
  @Override
  public String name() {
    return "spark";
  }

  @Override
  public boolean takes(MatchedFiles files, Rewrite rewrite) {
    return true;
  }

  @Override
  public void prepare() {
    spark.prepare();
  }

  @Override
  public void erase(MatchedFiles files, Rewrite rewrite) {
    // Row ids, and Iceberg's copy of the log, depend on the version that Spark thinks it has.
    if (WriterFeatures.allowProperties(files.snapshot())
        && !files
            .snapshot()
            .getTableProperties()
            .containsKey("delta.compatibility.symlinkFormatManifest.enabled")) {
      spark.erasePastAppends(rewrite, files.addsNobody());
    } else {
      spark.erase(rewrite);
    }
  }
}
