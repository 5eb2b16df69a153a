package dev.lethe.cli;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.remask.Remasking;
import dev.lethe.subject.Deployment;
import dev.lethe.table.DigestOrigins.Origin;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "remask",
    description = {
      "Bring a table's old rows up to its contract's masking.",
      "Without --case and --confirm it only counts. A purge follows, as after an erasure."
    })
final class RemaskCommand extends ReportingCommand {
  @Parameters(paramLabel = "TABLE", description = "The table.")
  private String table;

  @Option(names = "--case", paramLabel = "REF", description = "The ticket. It must name no one.")
  private @Nullable String caseRef;

  @Option(
      names = "--confirm",
      paramLabel = "REMASK",
      description = "Mask the rows. It cannot be undone after the purge.")
  private @Nullable String confirm;

  @Option(
      names = "--clear-digests",
      paramLabel = "COLUMN",
      split = ",",
      description = "Hashed columns in which another program's values of 64 hex digits are clear.")
  private List<String> clearDigests = new ArrayList<>();

  @Option(
      names = "--masked-digests",
      paramLabel = "COLUMN",
      split = ",",
      description = "Hashed columns in which such values are hashes or tokens already.")
  private List<String> maskedDigests = new ArrayList<>();

  @Override
  public Integer call() {
    boolean confirmed = isConfirmed(confirm, "REMASK");
    if (confirmed && caseRef == null) {
      throw new Refusal("Remasking needs a case reference. Add --case REF.");
    }
    Deployment deployment = deployment();
    Remasking remasking = new Remasking(deployment, deployment.table(table), digests(), this::tell);
    Remasking.Result result =
        confirmed ? remasking.apply(requireNonNull(caseRef)) : remasking.plan();
    printJson(result);
    print(result);
    return confirmed && result.rowsLeft() + result.rowsHeld() > 0 ? Lethe.NO : Lethe.FINE;
  }

  private Map<String, Origin> digests() {
    if (!Collections.disjoint(clearDigests, maskedDigests)) {
      throw new Refusal("Name a column under --clear-digests or --masked-digests, not under both.");
    }
    Map<String, Origin> digests = new HashMap<>();
    clearDigests.forEach(column -> digests.put(column, Origin.CLEAR));
    maskedDigests.forEach(column -> digests.put(column, Origin.MASKED));
    return digests;
  }

  private void print(Remasking.Result result) {
    String columns = String.join(", ", result.columns());
    if (columns.isEmpty()) {
      say("Every row of " + table + " is masked as its contract says.");
    } else if (result.applied()) {
      say(
          "Masked %s in %s. Old files hold the values until the purge.",
          columns, Words.count(result.rowsMasked(), "row"));
    } else {
      say(
          "Would mask %s in %s. To do so, add --case REF --confirm REMASK",
          columns, Words.count(result.rowsLeft(), "row"));
    }
    if (result.applied() && result.rowsLeft() > 0) {
      say(
          "Left unmasked: %s. Stop the program that writes in clear, and run this again.",
          Words.count(result.rowsLeft(), "row"));
    }
    if (result.rowsHeld() > 0) {
      say(
          "Left under a legal hold: %s. Run this again after its release.",
          Words.count(result.rowsHeld(), "row"));
    }
  }
}
