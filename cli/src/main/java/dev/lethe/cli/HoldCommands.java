package dev.lethe.cli;

import dev.lethe.client.LegalHolds;
import dev.lethe.fault.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "hold",
    description = "Place, list and release legal holds.",
    subcommands = {HoldCommands.Place.class, HoldCommands.Show.class, HoldCommands.Release.class})
final class HoldCommands {

  @Command(
      name = "place",
      description = {
        "Stop erasure, suppression and deletion for subjects or for a table.",
        "The ledger records the hold without ids."
      })
  static final class Place extends ReportingCommand {
    @Mixin private SubjectOptions subjects;
    @Mixin private LinkOption by;

    @Option(
        names = "--table",
        paramLabel = "TABLE",
        description = "Hold a whole table, its old files too.")
    private @Nullable String table;

    @Option(
        names = "--case",
        paramLabel = "REF",
        required = true,
        description = "The matter that calls for the hold. It must name no one.")
    private String caseRef;

    @Override
    public Integer call() {
      if ((table != null) == subjects.isGiven()) {
        throw new Refusal("Give either --table, or --subject with its ids.");
      }
      LegalHolds.Hold view =
          table != null
              ? client().holds().place(table, caseRef)
              : client().holds().place(by.people(subjects, settings()), caseRef);
      printJson(view);
      say("Placed the hold %s. It does not bring back what was already erased.", view.holdId());
      Optional.ofNullable(view.problem()).ifPresent(this::say);
      return Lethe.FINE;
    }
  }

  @Command(name = "list", description = "List the holds that are in force.")
  static final class Show extends ReportingCommand {
    @Override
    public Integer call() {
      List<LegalHolds.Hold> holds = client().holds().list();
      printJson(Map.of("holds", holds));
      TextTable listing = new TextTable("HOLD", "CASE", "COVERS", "SINCE");
      for (LegalHolds.Hold hold : holds) {
        String covers =
            hold.table() != null
                ? "the table " + hold.table()
                : hold.subjectCount() + " of the type " + hold.subjectType();
        listing.row(hold.holdId(), hold.caseRef(), covers, hold.placedAt());
      }
      if (holds.isEmpty()) {
        say("No hold is in force.");
      } else {
        listing.print(out());
      }
      holds.stream().flatMap(hold -> Stream.ofNullable(hold.problem())).forEach(this::say);
      return holds.stream().allMatch(hold -> hold.problem() == null) ? Lethe.FINE : Lethe.NO;
    }
  }

  @Command(
      name = "release",
      description = "End a hold. The requests that it held resume by themselves.")
  static final class Release extends ReportingCommand {
    @Parameters(paramLabel = "HOLD", description = "A hold's id, from 'lethe hold list'.")
    private String holdId;

    @Option(
        names = "--case",
        paramLabel = "REF",
        required = true,
        description = "The matter that ends the hold. It must name no one.")
    private String caseRef;

    @Override
    public Integer call() {
      client().holds().release(holdId, caseRef);
      printJson(Map.of("hold_id", holdId, "released", true));
      say("Released the hold " + holdId + ".");
      return Lethe.FINE;
    }
  }
}
