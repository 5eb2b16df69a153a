package dev.lethe.cli;

import dev.lethe.delta.spark.Spark;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.doctor.MirrorCheck;
import dev.lethe.keeper.Prune;
import dev.lethe.sink.StreamedTable;
import dev.lethe.text.Words;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "prune",
    description = {
      "Count, or remove, the rows of a mirror that its source's newest snapshot did not confirm.",
      "It is safe beside the keeper. Rows under a hold stay."
    })
final class PruneCommand extends ReportingCommand {
  @Parameters(paramLabel = "TABLE", description = "A keyed table of change data.")
  private String table;

  @Option(names = "--confirm", paramLabel = "PRUNE", description = "Remove the rows.")
  private @Nullable String confirm;

  @Override
  public Integer call() {
    boolean confirmed = isConfirmed(confirm, "PRUNE");
    StreamedTable mirror = new StreamedTable(deployment(), table);
    try (Prune prune = new Prune(mirror, Clock.systemUTC());
        Spark spark = new Spark(mirror.deployment().settings())) {
      MirrorCheck.requireAllLanded(mirror);
      Prune.Report report = confirmed ? prune.run(new SparkTables(spark)) : prune.preview();
      printJson(report);
      print(report);
      return report.held() == 0 ? Lethe.FINE : Lethe.NO;
    }
  }

  private void print(Prune.Report report) {
    String rows = Words.count(report.rows(), "row") + " that the newest snapshot did not confirm.";
    say((report.removed() ? "Removed " : "Would remove ") + rows);
    if (report.held() > 0) {
      say("A legal hold keeps " + Words.count(report.held(), "other row") + ".");
    }
    if (!report.removed() && report.rows() > 0) {
      say("If that snapshot was of the whole table and ran to its end, add --confirm PRUNE.");
    }
  }
}
