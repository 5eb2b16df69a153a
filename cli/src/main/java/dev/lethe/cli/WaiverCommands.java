package dev.lethe.cli;

import dev.lethe.ledger.ProofRecord;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "waiver",
    description = "Add, list and end the waivers that stand for every request.",
    subcommands = {WaiverCommands.Add.class, WaiverCommands.Show.class, WaiverCommands.End.class})
final class WaiverCommands {
  @Command(
      name = "add",
      description = {
        "Let whatever the deep search finds under a path stay, for every request.",
        "The evidence of each request that it affects says so."
      })
  static final class Add extends ReportingCommand {
    @Parameters(
        paramLabel = "PATH",
        description = "A table or a folder, as 'lethe status' names it.")
    private String path;

    @Option(
        names = "--column",
        paramLabel = "COLUMN",
        description = "Only this column, or * for what cannot be searched.")
    private @Nullable String column;

    @Option(
        names = "--reason",
        paramLabel = "TEXT",
        required = true,
        description = "Why it may stay. The ledger records it, so it must name no one.")
    private String reason;

    @Override
    public Integer call() {
      ProofRecord.Waiver waiver = client().waivers().add(path, column, reason, null);
      printJson(waiver);
      say("%s is waived until you run 'lethe waiver end %s'.", waiver.name(), waiver.standingId());
      return Lethe.FINE;
    }
  }

  @Command(name = "list", description = "List the standing waivers that are in force.")
  static final class Show extends ReportingCommand {
    @Override
    public Integer call() {
      List<ProofRecord.Waiver> waivers = client().waivers().list();
      printJson(Map.of("waivers", waivers));
      TextTable listing = new TextTable("WAIVER", "PATH", "COLUMN", "REASON");
      waivers.forEach(
          one -> listing.row(one.standingId(), one.place(), one.column(), one.reason()));
      if (waivers.isEmpty()) {
        say("No standing waiver is in force.");
      } else {
        listing.print(out());
      }
      return Lethe.FINE;
    }
  }

  @Command(
      name = "end",
      description = "End a standing waiver. The requests that it let pass stay as they are.")
  static final class End extends ReportingCommand {
    @Parameters(paramLabel = "WAIVER", description = "A waiver's id, from 'lethe waiver list'.")
    private String waiverId;

    @Override
    public Integer call() {
      client().waivers().end(waiverId);
      printJson(Map.of("standing_id", waiverId, "ended", true));
      say("Ended the waiver %s.", waiverId);
      return Lethe.FINE;
    }
  }
}
