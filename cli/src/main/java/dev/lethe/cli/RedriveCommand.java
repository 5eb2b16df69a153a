package dev.lethe.cli;

import dev.lethe.stream.Redrive;
import dev.lethe.text.Words;
import java.time.Clock;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "redrive",
    description = {
      "Read a table's rejected records again from the raw topic.",
      "Run it once the cause is mended. Each record goes through at most once, however often this"
          + " runs."
    })
final class RedriveCommand extends ReportingCommand {
  @Parameters(paramLabel = "TABLE", description = "A table under 'streams' in the settings.")
  private String table;

  @Override
  public Integer call() {
    Redrive.Report report = Redrive.run(deployment(), table, Clock.systemUTC());
    answer(
        report,
        () -> {
          out()
              .println(
                  "Redrove "
                      + Words.count(report.redriven(), "record")
                      + ". Still rejected: "
                      + report.stillRejected().size()
                      + ". No longer on the raw topic: "
                      + report.gone().size()
                      + ".");
          if (report.superseded() > 0) {
            out()
                .println(
                    "Newer records had superseded "
                        + report.superseded()
                        + " of them, so those rows stay as they are.");
          }
          TextTable listing = new TextTable("PARTITION", "OFFSET", "STATE", "CODE", "FIELD");
          report.stillRejected().stream()
              .limit(20)
              .forEach(
                  record ->
                      listing.row(
                          record.partition(),
                          record.offset(),
                          "rejected",
                          record.code(),
                          record.field()));
          report.gone().stream()
              .limit(20)
              .forEach(
                  record ->
                      listing.row(
                          record.partition(),
                          record.offset(),
                          "gone",
                          record.code(),
                          record.field()));
          if (!report.stillRejected().isEmpty() || !report.gone().isEmpty()) {
            listing.print(out());
            out().println("Up to 20 of each are shown. --json lists them all.");
          }
        });
    return report.stillRejected().isEmpty() && report.gone().isEmpty() ? Lethe.FINE : Lethe.NO;
  }
}
