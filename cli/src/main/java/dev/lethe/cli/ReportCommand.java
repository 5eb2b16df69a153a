package dev.lethe.cli;

import dev.lethe.client.EvidenceLedger;
import dev.lethe.client.LetheClient;
import dev.lethe.evidence.Verifier;
import dev.lethe.report.Report;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.subject.Deployment;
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
    Deployment deployment = deployment();

    EvidenceLedger evidence = new LetheClient(deployment.settings()).evidence();
    Verifier.Result verified = evidence.verify(evidence.publicKeys(), null);
    if (!verified.valid() && !evidence.export().isEmpty()) {
      tell("No report was written, because the ledger does not verify. " + verified.problem());
      return Lethe.NO;
    }
    RequestState request = new OpenLedger(deployment.settings()).request(requestId);
    write(file, new Report(deployment, request, verified, Instant.now()).html());
    say("Wrote " + file);
    return Lethe.FINE;
  }
}
