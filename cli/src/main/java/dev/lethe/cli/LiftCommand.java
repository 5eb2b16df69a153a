package dev.lethe.cli;

import dev.lethe.text.Words;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "lift",
    description = {
      "End the suppression of people who have come back under the same id.",
      "Records that are produced from now on are kept. Older ones stay erased, in a replay too."
    })
final class LiftCommand extends ReportingCommand {
  @Mixin private SubjectOptions subjects;
  @Mixin private LinkOption by;

  @Option(
      names = "--case",
      paramLabel = "REF",
      required = true,
      description = "The ticket. It must name no one.")
  private String caseRef;

  @Option(names = "--confirm", paramLabel = "LIFT", required = true, description = "Confirm it.")
  private String confirm;

  @Override
  public Integer call() {
    isConfirmed(confirm, "LIFT");
    int count = client().lift(by.people(subjects, settings()), caseRef);
    printJson(Map.of("lifted", count));
    say("Lifted the suppression of %s, for new records only.", Words.count(count, "subject"));
    return Lethe.FINE;
  }
}
