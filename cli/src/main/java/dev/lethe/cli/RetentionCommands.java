package dev.lethe.cli;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.request.OpenLedger;
import dev.lethe.retention.RetentionCheck;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "retention",
    description = "Check tables against their retention windows, and enforce one.",
    subcommands = {RetentionCommands.Check.class, RetentionCommands.Enforce.class})
final class RetentionCommands {
  @Command(
      name = "check",
      description = {
        "Compare each table's oldest row with its window.",
        "It changes no table, writes evidence, and exits 1 on a breach or an error."
      })
  static final class Check extends ReportingCommand {
    @Override
    public Integer call() {
      Deployment deployment = deployment();
      List<Retention> tables = new RetentionCheck(deployment, Instant.now()).all();
      List<String> withoutWindow =
          deployment.tablesAndFolders().stream()
              .filter(table -> table.contract().retention().isEmpty())
              .map(TableScope::name)
              .toList();
      new OpenLedger(deployment.settings()).append(() -> tables);
      printJson(Map.of("tables", tables, "no_window", withoutWindow));
      TextTable listing =
          new TextTable("TABLE", "STATUS", "WINDOW", "OLDEST", "EXPIRED", "NO AGE", "AGE FROM");
      for (Retention table : tables) {
        listing.row(
            table.table(),
            table.status(),
            table.window(),
            table.oldest(),
            table.rowsExpired(),
            table.rowsWithoutAge(),
            table.ageColumn());
      }
      listing.print(out());
      tables.forEach(table -> table.notes().forEach(note -> say(table.table() + ": " + note)));
      if (!withoutWindow.isEmpty()) {
        say("Not checked, for want of a window: %s.", String.join(", ", withoutWindow));
      }
      return tables.stream().anyMatch(table -> table.status().isNo()) ? Lethe.NO : Lethe.FINE;
    }
  }

  @Command(
      name = "enforce",
      description = {
        "Plan, or make, the deletion of a table's expired rows.",
        "Rows under a legal hold stay. A purge follows, as after an erasure."
      })
  static final class Enforce extends ReportingCommand {
    @Parameters(paramLabel = "TABLE", description = "The table.")
    private String table;

    @Option(names = "--case", paramLabel = "REF", description = "The ticket. It must name no one.")
    private @Nullable String caseRef;

    @Option(
        names = "--confirm",
        paramLabel = "DELETE",
        description = "Delete the rows. It cannot be undone after the purge.")
    private @Nullable String confirm;

    @Override
    public Integer call() {
      boolean confirmed = isConfirmed(confirm, "DELETE");
      if (confirmed && caseRef == null) {
        throw new Refusal("A deletion needs a case reference. Add --case REF.");
      }
      Deployment deployment = deployment();
      OpenLedger ledger = new OpenLedger(deployment.settings());
      ledger.requireSameKey();
      Retention plan =
          new RetentionCheck(deployment, Instant.now())
              .plan(deployment.tableOrFolder(table), ledger.book().holds());
      if (confirmed && plan.status() != Retention.Result.ERROR && plan.cutoff() != null) {
        Event ask =
            new Event.RetentionAsked(
                plan.runId(),
                table,
                OpenLedger.requireCase(requireNonNull(caseRef)),
                requireNonNull(plan.window()),
                plan.cutoff());
        ActiveEraser.ask(
            deployment,
            ledger,
            ask,
            () -> ledger.book().retention().outcome(plan.runId()).isPresent(),
            err());
      }
      Retention result = ledger.book().retention().outcome(plan.runId()).orElse(plan);
      printJson(result);
      if (result.status() == Retention.Result.PLANNED) {
        say(
            "Would delete %s from before %s, and keep %s under a hold. To do so, add --case REF"
                + " --confirm DELETE",
            Words.count(result.rowsExpired() - result.rowsHeld(), "row"),
            result.cutoff(),
            result.rowsHeld());
      } else {
        say(
            "The deletion is %s: %s deleted.",
            Words.of(result.status()), Words.count(result.rowsDeleted(), "row"));
      }
      result.notes().forEach(this::say);
      return result.status().isNo() ? Lethe.NO : Lethe.FINE;
    }
  }
}
