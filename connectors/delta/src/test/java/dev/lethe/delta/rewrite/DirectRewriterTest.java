package dev.lethe.delta.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.settings.Place;
import dev.lethe.table.Cluster;
import dev.lethe.table.Rewrite;
import dev.lethe.table.TableWriter.PlannedRewrite;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectRewriterTest extends RewriterSuite {
  @Override
  protected PlannedRewrite plan(MatchedFiles files, Rewrite rewrite) {
    return new DirectRewrite(files, rewrite, Cluster.NONE);
  }

  @Test
  void leavesAloneATableWithPhysicalNamesAndNoColumnMapping(@TempDir Path other)
      throws IOException {
    LakeTable table = new LakeTable(Place.of(other));
    table.create(new StructType().add("x", StringType.STRING), List.of(), Map.of());
    assertThat(WriterFeatures.allowRewrite(table.require(), List.of())).isTrue();
    Path commit = table.commitFile(0).path();
    Files.writeString(
        commit,
        Files.readString(commit)
            .replace(
                "metadata\\\":{}",
                "metadata\\\":{\\\"delta.columnMapping.physicalName\\\":\\\"col-1\\\"}"));
    assertThat(WriterFeatures.allowRewrite(new LakeTable(table.folder()).require(), List.of()))
        .isFalse();
  }
}
