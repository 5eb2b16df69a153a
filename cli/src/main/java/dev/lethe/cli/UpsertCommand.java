package dev.lethe.cli;

import dev.lethe.contract.Contract;
import dev.lethe.delta.spark.Spark;
import dev.lethe.fault.Refusal;
import dev.lethe.input.Validation;
import dev.lethe.keeper.BatchUpsert;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "upsert",
    description = {
      "Upsert a Parquet, CSV, JSON Lines or Avro file into a keyed table, masked on the way in.",
      "Records that do not fit the contract are rejected and counted, and the others go in. It is"
          + " safe to run again."
    })
final class UpsertCommand extends ReportingCommand {
  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "A table with a primary_key and the strategy merge.")
  private String table;

  @Parameters(index = "1", paramLabel = "FILE", description = "The records.")
  private Path file;

  @Mixin private SpellingOptions spelling;

  private record Upserted(
      String table,
      long inserted,
      long updated,
      long rejected,
      long suppressed,
      long version,
      List<Validation.Problem> problems) {}

  @Override
  public Integer call() {
    Deployment deployment = deployment();
    Contract contract = deployment.table(table).contract();
    try (Spark spark = new Spark(deployment.settings());
        BatchUpsert upsert = new BatchUpsert(deployment, table, spark)) {
      Validation checked =
          Validation.report(spelling.open(file, contract, spark), file, upsert::mask, err());
      if (checked.hasUnreadable() && !spelling.skipErrors) {
        throw new Refusal(
            "Nothing was upserted, because parts of the file cannot be read for certain. Mend it,"
                + " or give --skip-errors.");
      }
      tell("Upserting " + Words.count(checked.good(), "record") + ".");
      new Validation(
          spelling.open(file, contract, spark),
          upsert::mask,
          item -> upsert.add(item.fields(), item.body().length));
      BatchUpsert.Done done = upsert.finish();
      printJson(
          new Upserted(
              table,
              done.inserted(),
              done.updated(),
              checked.bad(),
              done.suppressed(),
              done.version(),
              checked.problems()));
      say(
          "%s is at version %s: %s inserted, %s updated, %s rejected, %s suppressed.",
          table, done.version(), done.inserted(), done.updated(), checked.bad(), done.suppressed());
      return checked.bad() > 0 && !spelling.skipErrors ? Lethe.NO : Lethe.FINE;
    }
  }
}
