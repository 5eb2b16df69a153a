package dev.lethe.cli;

import dev.lethe.delta.CatalogEntries;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableDefinition;
import dev.lethe.settings.Place;
import dev.lethe.stream.Resume;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "table",
    description = "Create, read and tidy tables.",
    subcommands = {
      TableCommands.Create.class,
      LookCommands.ListTables.class,
      LookCommands.History.class,
      ReadCommand.class,
      UpsertCommand.class,
      RemaskCommand.class,
      PruneCommand.class,
      TidyCommands.Optimize.class,
      TidyCommands.Mend.class,
      TidyCommands.VacuumTable.class,
      TableCommands.ResumeStream.class
    })
final class TableCommands {
  @Command(
      name = "create",
      description =
          "Create missing tables from their contracts. Those that exist are left alone, but for"
              + " being registered in the catalog.")
  static final class Create extends ReportingCommand {
    @Parameters(
        paramLabel = "TABLE",
        description = "The tables (default: all whose contracts are enabled).")
    private @Nullable List<String> names;

    private record Table(String table, String status, String path) {}

    @Override
    public Integer call() {
      Deployment deployment = deployment();
      List<TableScope> scopes =
          names != null
              ? names.stream().map(deployment::table).toList()
              : deployment.tables().stream()
                  .filter(table -> table.contract().enabled() && table.copyOf().isEmpty())
                  .toList();
      // All are checked before any is created.
      Map<String, TableDefinition> missing = new HashMap<>();
      scopes.stream()
          .filter(scope -> LakeTable.of(deployment, scope.contract()).latest().isEmpty())
          .forEach(scope -> missing.put(scope.name(), new TableDefinition(deployment, scope)));
      List<Table> tables = new ArrayList<>();
      TextTable listing = new TextTable("TABLE", "STATUS", "PATH");
      for (TableScope scope : scopes) {
        TableDefinition definition = missing.get(scope.name());
        if (definition == null && scope.copyOf().isEmpty()) {
          CatalogEntries.register(
              deployment, scope.contract(), LakeTable.of(deployment, scope.contract()));
        }
        String status = definition != null && definition.createIfMissing() ? "created" : "exists";
        Place folder = deployment.folder(scope.contract());
        tables.add(new Table(scope.name(), status, folder.toString()));
        listing.row(scope.name(), status, folder.shown());
      }
      printJson(Map.of("tables", tables));
      listing.print(out());
      return Lethe.FINE;
    }
  }

  @Command(
      name = "resume",
      description = {
        "Go on after a break in a table's stream, or replay its raw topic.",
        "It shows what would be lost or doubled, and acts only when confirmed."
      })
  static final class ResumeStream extends ReportingCommand {
    @Parameters(paramLabel = "TABLE", description = "A table under 'streams' in the settings.")
    private String table;

    @Option(
        names = "--from",
        paramLabel = "start|end",
        description = "Read the raw topic from there. Stop the table's stream first.")
    private Resume.@Nullable From from;

    @Option(names = "--confirm", paramLabel = "RESUME", description = "Accept the steps.")
    private @Nullable String confirm;

    @Override
    public Integer call() {
      boolean confirmed = isConfirmed(confirm, "RESUME");
      try (Resume resume = new Resume(deployment(), table, from)) {
        if (confirmed) {
          resume.apply();
        }
        printJson(Map.of("table", table, "steps", resume.steps(), "applied", confirmed));
        resume.steps().forEach(this::say);
        say(
            resume.steps().isEmpty()
                ? "The stream of " + table + " has no break."
                : confirmed
                    ? "Done. The stream goes on by itself."
                    : "Nothing was changed. Accept this with --confirm RESUME.");
      }
      return Lethe.FINE;
    }
  }
}
