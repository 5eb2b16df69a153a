package dev.lethe.cli;

import dev.lethe.client.EvidenceLedger;
import dev.lethe.fault.Refusal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "accept",
    description = {
      "Go on with a ledger that is behind what was published, or whose signing key was lost.",
      "Use it only when there is no better copy, and check the holds first. Without --confirm it"
          + " only says what would be accepted."
    })
final class AcceptCommand extends ReportingCommand {
  @Option(
      names = "--case",
      paramLabel = "REF",
      description = "The ticket, which the ledger records.")
  private @Nullable String caseRef;

  @Option(
      names = "--confirm",
      paramLabel = "ACCEPT",
      description = "Sign for the ledger as it stands.")
  private @Nullable String confirm;

  @Override
  public Integer call() {
    boolean confirmed = isConfirmed(confirm, "ACCEPT");
    if (confirmed && caseRef == null) {
      throw new Refusal("Accepting a ledger needs --case. Nothing was changed.");
    }
    EvidenceLedger.Acceptance found = client().evidence().accept(confirmed ? caseRef : null);
    printJson(found);
    if (found.problems().isEmpty()) {
      say("The ledger is sound, so there is nothing to accept.");
      return Lethe.FINE;
    }
    found.problems().forEach(this::say);
    String holds = found.holds().isEmpty() ? "none" : String.join(", ", found.holds());
    say("The holds that it has in force: %s.", holds);
    say(
        found.accepted()
            ? "Accepted. Place again any hold that is missing before you start an eraser, and"
                + " repeat the lost requests and lifts."
            : "Nothing was changed. Stop the erasers, then add --case REF --confirm ACCEPT to go on"
                + " with it.");
    return Lethe.FINE;
  }
}
