package dev.lethe.cli;

import dev.lethe.evidence.Export;
import dev.lethe.evidence.Verifier;
import dev.lethe.report.Report;
import dev.lethe.request.RequestState;
import dev.lethe.subject.Estate;
import java.nio.file.Path;
import java.time.Instant;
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
    RequestState request = new OpenLedger(estate.settings()).request(requestId);
    Verifier verifier = new Verifier(estate.keys().signer().publicKeys(), null);
    Export.lines(estate.settings()).forEach(verifier::read);
    if (!verifier.result().valid()) {
      err()
          .println(
              "No report was written, because the ledger does not verify. "
                  + verifier.result().problem());
      return Lethe.NO;
    }
    write(file, new Report(estate, request, verifier.result(), Instant.now()).html());
    out().println("Wrote " + file);
    return Lethe.FINE;
  }
}
