package dev.lethe.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lethe.check.Finding;
import dev.lethe.check.Review;
import dev.lethe.check.Rule;
import dev.lethe.contract.Contract;
import dev.lethe.contract.ContractFolder;
import dev.lethe.contract.Field;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ContractDrift;
import dev.lethe.table.Snapshot;
import dev.lethe.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = {
      "Check contracts, as on a pull request.",
      "With settings, it also shows which tables each subject type reaches. It needs no server, key"
          + " or secret."
    })
final class CheckCommand extends ReportingCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "FOLDER",
      description = "The contracts. With a folder, settings are read only if -c names them.")
  private @Nullable Path folder;

  @Option(names = "--sarif", description = "Print SARIF 2.1.0, for code scanning.")
  private boolean sarif;

  @Option(
      names = "--fail-on",
      paramLabel = "SEVERITY",
      defaultValue = "critical",
      description =
          "Exit 1 on a finding of this severity or worse: info, warning or critical (default).")
  private Rule.Severity failOn;

  @Override
  public Integer call() {
    if (sarif && wantsJson()) {
      throw new Refusal("Give --json or --sarif, not both.");
    }
    Settings settings =
        folder == null || namedSettingsFile().isPresent()
            ? Settings.readForReview(settingsFile(), System::getenv)
            : null;
    Path root = folder == null ? requireNonNull(settings).contracts() : folder;
    ContractFolder contracts =
        ContractFolder.read(root).with(settings == null ? List.of() : settings.otherContracts());
    if (contracts.contracts().isEmpty()
        && contracts.unreadable().isEmpty()
        && contracts.skipped().isEmpty()) {
      throw new Refusal(root + " holds no contract. Put .yaml files there, or check the path.");
    }
    Review review = Review.of(contracts, settings, CheckCommand::inTables);
    if (sarif) {
      say(Json.pretty(review.sarif()));
    } else {
      printJson(review);
      print(review);
    }
    if (!contracts.unreadable().isEmpty()) {
      if (sarif || wantsJson()) {
        contracts.unreadable().forEach(mistake -> tell("lethe: " + mistake.getMessage()));
      }
      return Lethe.WRONG_USAGE;
    }
    return review.findings().stream().anyMatch(finding -> finding.severity().compareTo(failOn) >= 0)
        ? Lethe.NO
        : Lethe.FINE;
  }

  // Only on this machine's disk: a reviewer has no secrets for a bucket, and 'doctor' looks there.
  private static List<Finding> inTables(Deployment deployment) {
    return deployment.tables().parallelStream()
        .filter(table -> deployment.findPlace(table).filter(CheckCommand::isLocalTable).isPresent())
        .flatMap(table -> inTable(deployment, table).stream())
        .toList();
  }

  private static boolean isLocalTable(Place folder) {
    return folder.isLocal() && Files.isDirectory(folder.resolve("_delta_log").path());
  }

  private static List<Finding> inTable(Deployment deployment, TableScope table) {
    Contract contract = table.contract();
    String name = contract.table();
    List<Finding> findings = new ArrayList<>();
    try {
      Snapshot snapshot =
          LakeTable.of(deployment, contract).latest().map(DeltaSnapshot::of).orElse(null);
      if (snapshot == null) {
        return findings;
      }
      for (String column : ContractDrift.undeclared(contract, snapshot)) {
        String note =
            "The table has this column and the contract does not, so no erasure searches or clears"
                + " it. Declare it, with 'pii: true' if it is personal.";
        findings.add(Finding.of(Rule.UNDECLARED_COLUMN, name, column, note, contract.location()));
      }
      for (Field field : ContractDrift.unmasked(contract, snapshot, ContractDrift.SAMPLE_ROWS)) {
        if (table.copyOf().isEmpty()) {
          String note = ContractDrift.unmaskedNote(field);
          findings.add(Finding.of(Rule.UNMASKED_ROWS, name, field.path(), note, field.location()));
        }
      }
    } catch (Refusal unreadable) {
      String note = Faults.describe(unreadable);
      findings.add(Finding.of(Rule.UNREADABLE_TABLE, name, null, note, contract.location()));
    }
    return findings;
  }

  private void print(Review review) {
    for (Finding finding : review.findings()) {
      say(
          "%s:%s: %s: %s [%s]",
          finding.file(),
          finding.line(),
          Words.of(finding.severity()),
          finding.sentence(),
          finding.rule().id());
    }
    review.subjects().forEach(this::printReach);
    for (Review.Suggestion suggestion : review.suggestions()) {
      say(
          "\nNo subject type reaches "
              + suggestion.table()
              + (suggestion.lines().isEmpty()
                  ? ", and no column of it looks like an id or a link."
                  : ". If these fit, merge them into 'subjects:'"));
      suggestion.lines().forEach(line -> say("  " + line));
    }
    Map<Rule.Severity, Long> counts =
        review.findings().stream().collect(groupingBy(Finding::severity, Collectors.counting()));
    say(
        "\n%s, %s: %s critical, %s.",
        Words.count(review.contracts(), "contract"),
        Words.count(review.personalFields(), "personal field"),
        counts.getOrDefault(Rule.Severity.CRITICAL, 0L),
        Words.count(counts.getOrDefault(Rule.Severity.WARNING, 0L), "warning"));
  }

  private void printReach(String type, List<Review.Reached> tables) {
    say("\n%s reaches %s:", type, Words.count(tables.size(), "table"));
    TextTable listing = new TextTable("  TABLE", "BY");
    tables.forEach(table -> listing.row("  " + table.table(), String.join(", ", table.by())));
    listing.print(out());
  }
}
