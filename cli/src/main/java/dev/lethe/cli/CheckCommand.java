package dev.lethe.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lethe.check.Finding;
import dev.lethe.check.Review;
import dev.lethe.check.Rule;
import dev.lethe.contract.Contract;
import dev.lethe.contract.ContractFolder;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.table.ContractDrift;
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
      out().println(Json.pretty(review.sarif()));
    } else {
      answer(review, () -> print(review));
    }
    if (!contracts.unreadable().isEmpty()) {
      contracts.unreadable().stream()
          .filter(mistake -> sarif || wantsJson())
          .forEach(mistake -> err().println("lethe: " + mistake.getMessage()));
      return Lethe.WRONG_USAGE;
    }
    return review.findings().stream().anyMatch(finding -> finding.severity().compareTo(failOn) >= 0)
        ? Lethe.NO
        : Lethe.FINE;
  }

  // Only on this machine's disk: a reviewer has no secrets for a bucket, and 'doctor' looks there.
  private static List<Finding> inTables(Deployment deployment) {
    return deployment.tables().parallelStream()
        .filter(
            table ->
                deployment
                    .findPlace(table)
                    .filter(
                        folder ->
                            folder.isLocal()
                                && Files.isDirectory(folder.resolve("_delta_log").path()))
                    .isPresent())
        .flatMap(
            table ->
                inTable(deployment, table.contract()).stream()
                    .filter(
                        finding ->
                            table.copyOf().isEmpty() || finding.rule() != Rule.UNMASKED_ROWS))
        .toList();
  }

  private static List<Finding> inTable(Deployment deployment, Contract contract) {
    List<Finding> findings = new ArrayList<>();
    try {
      LakeTable.of(deployment, contract)
          .latest()
          .ifPresent(
              snapshot -> {
                ContractDrift.undeclared(contract, DeltaSnapshot.of(snapshot))
                    .forEach(
                        column ->
                            findings.add(
                                Finding.of(
                                    Rule.UNDECLARED_COLUMN,
                                    contract.table(),
                                    column,
                                    "The table has this column and the contract does not, so no"
                                        + " erasure searches or clears it. Declare it, with 'pii:"
                                        + " true' if it is personal.",
                                    contract.location())));
                ContractDrift.unmasked(
                        contract, DeltaSnapshot.of(snapshot), ContractDrift.SAMPLE_ROWS)
                    .forEach(
                        field ->
                            findings.add(
                                Finding.of(
                                    Rule.UNMASKED_ROWS,
                                    contract.table(),
                                    field.path(),
                                    ContractDrift.unmaskedNote(field),
                                    field.location())));
              });
    } catch (Refusal unreadable) {
      findings.add(
          Finding.of(
              Rule.UNREADABLE_TABLE,
              contract.table(),
              null,
              Faults.describe(unreadable),
              contract.location()));
    }
    return findings;
  }

  private void print(Review review) {
    for (Finding finding : review.findings()) {
      out()
          .println(
              finding.file()
                  + ":"
                  + finding.line()
                  + ": "
                  + Words.of(finding.severity())
                  + ": "
                  + finding.sentence()
                  + " ["
                  + finding.rule().id()
                  + "]");
    }
    review
        .subjects()
        .forEach(
            (type, tables) -> {
              out().println("\n" + type + " reaches " + Words.count(tables.size(), "table") + ":");
              TextTable listing = new TextTable("  TABLE", "BY");
              tables.forEach(
                  table -> listing.row("  " + table.table(), String.join(", ", table.by())));
              listing.print(out());
            });
    for (Review.Suggestion suggestion : review.suggestions()) {
      out()
          .println(
              "\nNo subject type reaches "
                  + suggestion.table()
                  + (suggestion.lines().isEmpty()
                      ? ", and no column of it looks like an id or a link."
                      : ". If these fit, merge them into 'subjects:'"));
      suggestion.lines().forEach(line -> out().println("  " + line));
    }
    Map<Rule.Severity, Long> counts =
        review.findings().stream().collect(groupingBy(Finding::severity, Collectors.counting()));
    out()
        .println(
            "\n"
                + Words.count(review.contracts(), "contract")
                + ", "
                + Words.count(review.personalFields(), "personal field")
                + ": "
                + counts.getOrDefault(Rule.Severity.CRITICAL, 0L)
                + " critical, "
                + Words.count(counts.getOrDefault(Rule.Severity.WARNING, 0L), "warning")
                + ".");
  }
}
