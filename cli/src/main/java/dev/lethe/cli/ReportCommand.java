package dev.lethe.cli;

import dev.lethe.evidence.Export;
import dev.lethe.evidence.Verifier;
import dev.lethe.report.Report;
import dev.lethe.request.RequestState;
import dev.lethe.subject.Estate;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "report",
    description = "Write the page to attach to a ticket: one offline HTML file that names no one.")
final class ReportCommand extends Subcommand {
  @Parameters(paramLabel = "REQUEST", description = "A request_id.")
  private String requestId;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      required = true,
      description = "The HTML file to write.")
  private Path file;

  @Override
  public Integer call() {
    Estate estate = estate();

    Verifier verifier = new Verifier(estate.keys().signer().publicKeys(), null);
    List<String> lines = Export.lines(estate.settings());
    lines.forEach(verifier::read);
    if (!verifier.result().valid() && !lines.isEmpty()) {
      err()
          .println(
              "No report was written, because the ledger does not verify. "
                  + verifier.result().problem());
      return Lethe.NO;
    }
    RequestState request = new OpenLedger(estate.settings()).request(requestId);
    write(file, new Report(estate, request, verifier.result(), Instant.now()).html());
    out().println("Wrote " + file);
    return Lethe.FINE;
  }
}
