package dev.lethe.cli;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.rewrite.FooterMending;
import dev.lethe.delta.spark.Spark;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keeper.Compaction;
import dev.lethe.keeper.Vacuum;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that compact a table and remove its old files. */
final class TidyCommands {
  private TidyCommands() {}

  @Command(
      name = "optimize",
      description = "Compact a table's small files. It is safe beside the stream and the eraser.")
  static final class Optimize extends ReportingCommand {
    @Parameters(paramLabel = "TABLE", description = "The table.")
    private String table;

    @Option(
        names = "--zorder-by",
        paramLabel = "COLUMN",
        arity = "1..*",
        split = ",",
        description =
            "Also cluster the rows by these columns, none of them personal or a subject's key.")
    private @Nullable List<String> zorderBy;

    @Override
    public Integer call() {
      Deployment deployment = deployment();
      try (Spark spark = new Spark(deployment.settings())) {
        Compaction.Report report =
            Compaction.run(
                deployment,
                deployment.table(table),
                requireNonNullElse(zorderBy, List.of()),
                new SparkTables(spark));
        printJson(report);
        say(
            "%s had %s, and has %s at version %s.",
            table,
            Words.count(report.filesBefore(), "file"),
            report.filesAfter(),
            report.version());
      }
      return Lethe.FINE;
    }
  }

  @Command(
      name = "mend",
      description =
          "Write again, with the same rows, the files that an earlier Lethe left unreadable for"
              + " some engines.")
  static final class Mend extends ReportingCommand {
    @Parameters(paramLabel = "TABLE", description = "The tables (default: all that exist).")
    private @Nullable List<String> names;

    private record Mended(String table, int files) {}

    @Override
    public Integer call() {
      Deployment deployment = deployment();
      List<TableScope> scopes =
          names != null
              ? names.stream().map(deployment::table).toList()
              : deployment.tables().stream()
                  .filter(scope -> LakeTable.of(deployment, scope.contract()).latest().isPresent())
                  .toList();
      List<Mended> tables = new ArrayList<>();
      for (TableScope scope : scopes) {
        int files = FooterMending.run(LakeTable.of(deployment, scope.contract()), scope);
        tables.add(new Mended(scope.name(), files));
      }
      printJson(Map.of("tables", tables));
      tables.forEach(one -> say("Mended %s of %s.", Words.count(one.files(), "file"), one.table()));
      return Lethe.FINE;
    }
  }

  @Command(
      name = "vacuum",
      description = {
        "Show, or remove, the files that no version within a window needs.",
        "Time travel to before the window ends."
      })
  static final class VacuumTable extends ReportingCommand {
    private static final Duration SAFE_WINDOW = Duration.ofDays(7);

    @Parameters(paramLabel = "TABLE", description = "The table.")
    private String table;

    @Option(
        names = "--retain",
        paramLabel = "DURATION",
        defaultValue = "P7D",
        description = "The window, such as PT48H (default: P7D).")
    private Duration retain;

    @Option(names = "--confirm", paramLabel = "VACUUM", description = "Remove the files.")
    private @Nullable String confirm;

    @Option(
        names = "--allow-short-retention",
        description = "Allow a window under seven days, which can fail slow readers.")
    private boolean allowShort;

    @Override
    public Integer call() {
      boolean confirmed = isConfirmed(confirm, "VACUUM");
      boolean tooShort = retain.compareTo(SAFE_WINDOW) < 0 && !allowShort;
      if (retain.isNegative() || retain.toDays() > 36_500) {
        throw new Refusal("--retain takes a duration from PT0S to 100 years.");
      }
      if (confirmed && tooShort) {
        throw new Refusal(
            "A window under seven days can remove files that a slow reader still needs. If that is"
                + " meant, add --allow-short-retention.");
      }
      Deployment deployment = deployment();
      Vacuum vacuum = new Vacuum(deployment, deployment.table(table), Instant.now().minus(retain));
      if (vacuum.isHeld()) {
        printJson(Json.tree(new Vacuum.Report(table, 0, 0, false)).put("status", "held"));
        say(table + " is under a legal hold, so no file may go.");
        return Lethe.NO;
      }
      try (Spark spark = new Spark(deployment.settings())) {
        Vacuum.Report report = confirmed ? vacuum.run(new SparkTables(spark)) : vacuum.preview();
        String files =
            Words.count(report.files(), "file") + " (" + Words.count(report.bytes(), "byte") + ")";
        printJson(report);
        String flags = "--confirm VACUUM" + (tooShort ? " --allow-short-retention" : "");
        say(
            confirmed
                ? "Removed " + files + "."
                : "Would remove " + files + ". To do so, add " + flags);
      }
      return Lethe.FINE;
    }
  }
}
