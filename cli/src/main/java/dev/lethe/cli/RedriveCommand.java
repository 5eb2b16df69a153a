package dev.lethe.cli;

import com.google.common.collect.Iterables;
import dev.lethe.stream.Redrive;
import dev.lethe.stream.RejectedRecord;
import dev.lethe.text.Words;
import java.time.Clock;
import java.util.List;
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
    printJson(report);
    say(
        "Redrove %s. Still rejected: %s. No longer on the raw topic: %s.",
        Words.count(report.redriven(), "record"),
        report.stillRejected().size(),
        report.gone().size());
    if (report.superseded() > 0) {
      say(
          "Newer records had superseded %s of them, so those rows stay as they are.",
          report.superseded());
    }
    if (report.stillRejected().isEmpty() && report.gone().isEmpty()) {
      return Lethe.FINE;
    }
    TextTable listing = new TextTable("PARTITION", "OFFSET", "STATE", "CODE", "FIELD");
    list(report.stillRejected(), "rejected", listing);
    list(report.gone(), "gone", listing);
    listing.print(out());
    say("Up to 20 of each are shown. --json lists them all.");
    return Lethe.NO;
  }

  private static void list(List<RejectedRecord> records, String state, TextTable listing) {
    for (RejectedRecord record : Iterables.limit(records, 20)) {
      listing.row(record.partition(), record.offset(), state, record.code(), record.field());
    }
  }
}
