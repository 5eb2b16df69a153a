package dev.lethe.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lethe.check.Finding;
import dev.lethe.check.Review;
import dev.lethe.check.Rule;
import dev.lethe.draft.Draft;
import dev.lethe.fault.Location;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.scan.Column;
import dev.lethe.scan.Guess;
import dev.lethe.scan.Kind;
import dev.lethe.scan.Scanned;
import dev.lethe.scan.Scanner;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "scan",
    description = {
      "Sample Delta tables or a topic, and say which columns are personal.",
      "It prints no value, and exits 1 if personal data is undeclared."
    })
final class ScanCommand extends ReportingCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "FOLDER",
      description =
          "A folder with Delta tables, at any depth (default: the lake). It needs no settings.")
  private @Nullable String folder;

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      description = "Sample this topic's newest records instead.")
  private @Nullable String topic;

  @Option(
      names = "--draft",
      paramLabel = "DIR",
      description = "Write contracts and a lethe.yaml there. No file is overwritten.")
  private @Nullable Path draft;

  @Option(
      names = "--ignore",
      paramLabel = "TABLE.COLUMN",
      description = "Leave out a column that is judged wrongly. It can be repeated.")
  private List<String> ignored = List.of();

  @Option(names = "--sarif", description = "Print SARIF 2.1.0, for code scanning.")
  private boolean sarif;

  private record Personal(String column, Kind kind, double confidence, boolean declared) {}

  private record Table(
      String table,
      String path,
      boolean hasContract,
      List<Personal> columns,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String problem) {
    boolean passes() {
      return problem == null && columns.stream().allMatch(Personal::declared);
    }
  }

  @Override
  public Integer call() {
    if (sarif && wantsJson()) {
      throw new Refusal("Give --json or --sarif, not both.");
    }
    if (folder != null && topic != null) {
      throw new Refusal("Give a folder or --topic, not both.");
    }
    Deployment deployment =
        folder == null || namedSettingsFile().isPresent() || Files.exists(settingsFile())
            ? deployment()
            : null;
    Place root =
        folder == null
            ? requireNonNull(deployment).settings().lake()
            : new Place(
                    null,
                    Path.of("").toAbsolutePath(),
                    deployment == null ? Map.of() : deployment.settings().lake().s3())
                .parse(folder, new Location(Path.of(folder), 1));
    Scanner scanner = new Scanner(Clock.systemUTC());
    List<Scanned> scanned =
        topic != null
            ? List.of(scanner.topic(topic, requireNonNull(deployment)))
            : scanner.tables(root, deployment, folder == null, this::tell);
    if (scanned.isEmpty()) {
      throw new Refusal("There is no Delta table under " + root.shown() + ". Check the path.");
    }
    List<Table> tables = scanned.stream().map(this::view).toList();
    Draft.Written written =
        draft == null || scanned.stream().allMatch(table -> table.problem() != null)
            ? null
            : new Draft(scanned, root).write(draft, topic);
    if (sarif) {
      List<Finding> findings = scanned.stream().flatMap(table -> findings(table).stream()).toList();
      say(Json.pretty(new Review(0, 0, findings, Map.of(), List.of()).sarif()));
    } else {
      printJson(
          written == null ? Map.of("tables", tables) : Map.of("tables", tables, "draft", written));
      print(tables, written);
    }
    return tables.stream().allMatch(Table::passes) ? Lethe.FINE : Lethe.NO;
  }

  private Table view(Scanned table) {
    List<Personal> columns = new ArrayList<>();
    for (Column column : table.columns()) {
      Guess guess = table.personal().get(column);
      String name = table.name() + "." + column.path();
      if (guess != null && ignored.stream().noneMatch(name::equalsIgnoreCase)) {
        columns.add(
            new Personal(
                column.path(), guess.kind(), guess.confidence(), table.isDeclared(column)));
      }
    }
    String path = String.valueOf(table.folder() == null ? topic : table.folder());
    return new Table(table.name(), path, table.scope() != null, columns, table.problem());
  }

  private List<Finding> findings(Scanned table) {
    Location at =
        table.scope() != null
            ? table.scope().contract().location()
            : new Location(table.folder() == null ? settingsFile() : table.folder().path(), 1);
    List<Finding> findings = new ArrayList<>();
    if (table.problem() != null) {
      findings.add(Finding.of(Rule.UNREADABLE_TABLE, table.name(), null, table.problem(), at));
    }
    for (Personal column : view(table).columns()) {
      if (!column.declared()) {
        String note =
            "This looks like personal data of the kind %s (confidence %s). Declare it with 'pii: true'."
                .formatted(Words.of(column.kind()), column.confidence());
        findings.add(Finding.of(Rule.UNDECLARED_PERSONAL, table.name(), column.column(), note, at));
      }
    }
    return findings;
  }

  private void print(List<Table> tables, Draft.@Nullable Written written) {
    TextTable listing = new TextTable("TABLE", "COLUMN", "KIND", "CONFIDENCE", "DECLARED");
    for (Table table : tables) {
      for (Personal column : table.columns()) {
        String confidence = String.format(Locale.ROOT, "%.2f", column.confidence());
        String declared = column.declared() ? "yes" : "no";
        listing.row(table.table(), column.column(), column.kind(), confidence, declared);
      }
    }
    List<Personal> all = tables.stream().flatMap(table -> table.columns().stream()).toList();
    if (!all.isEmpty()) {
      listing.print(out());
      say("");
    }
    tables.stream()
        .filter(table -> table.problem() != null)
        .forEach(table -> say(table.table() + " was not scanned. " + table.problem()));
    say(
        "%s, %s, %s undeclared.",
        Words.count(tables.size(), topic == null ? "table" : "topic"),
        Words.count(all.size(), "personal column"),
        all.stream().filter(column -> !column.declared()).count());
    if (written != null) {
      String kept =
          written.kept().isEmpty()
              ? ""
              : ", and left " + written.kept().size() + " that were there";
      say(
          "Wrote %s to %s%s. Read the comments that begin with 'Check'.",
          Words.count(written.written().size(), "file"),
          requireNonNull(draft).toAbsolutePath().normalize(),
          kept);
      if (!written.unreached().isEmpty()) {
        say("No subject type reaches " + String.join(", ", written.unreached()) + ".");
      }
      say(
          written.subjects() == null
              ? "Next: lethe init -c " + requireNonNull(draft).resolve("lethe.yaml")
              : "The settings were left as they are. Merge what they lack from these lines:\n"
                  + written.subjects());
    }
  }
}
