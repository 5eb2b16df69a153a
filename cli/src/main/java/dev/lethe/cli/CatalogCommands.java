package dev.lethe.cli;

import dev.lethe.contract.Contract;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Location;
import dev.lethe.readers.DatabricksMasks;
import dev.lethe.readers.SparkViews;
import dev.lethe.readers.Visibility;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "catalog",
    description = "Work with the catalog in which readers find the tables.",
    subcommands = CatalogCommands.Masks.class)
final class CatalogCommands {
  /** The SQL to write. */
  enum Dialect {
    DATABRICKS,
    SPARK
  }

  @Command(
      name = "masks",
      description = {
        "Print SQL that hides columns and rows from readers, by the contracts' groups.",
        "It applies nothing. A mask hides a value, and does not erase it."
      })
  static final class Masks extends ReportingCommand {
    @Option(
        names = "--dialect",
        paramLabel = "databricks|spark",
        defaultValue = "databricks",
        description = "Tags, column masks and row filters (default), or views for plain Spark.")
    private Dialect dialect;

    @Option(
        names = "--schema",
        paramLabel = "SCHEMA",
        defaultValue = "lethe_masked",
        description = "Where Spark's views go (default: lethe_masked).")
    private String schema;

    @Override
    public Integer call() {
      Deployment deployment = deployment();
      List<String> statements = new ArrayList<>();
      if (dialect == Dialect.SPARK) {
        statements.add(SparkViews.schema(schema, new Location(Path.of("--schema"), 1)));
      }
      List<Contract> contracts =
          deployment.tables().stream()
              .filter(table -> table.copyOf().isEmpty())
              .map(TableScope::contract)
              .filter(one -> one.enabled() || LakeTable.of(deployment, one).latest().isPresent())
              .toList();
      for (Contract contract : contracts) {
        statements.addAll(
            dialect == Dialect.SPARK
                ? SparkViews.of(deployment, contract, schema)
                : DatabricksMasks.of(deployment, contract));
      }
      for (Contract contract : contracts) {
        Visibility.forEachObstacle(
            contract, (field, why) -> tell(contract.table() + "." + field.path() + ": " + why));
      }
      for (TableScope copy : deployment.tablesAndFolders()) {
        String original = copy.copyOf().orElse(null);
        if (original != null && deployment.table(original).contract().governance().restricts()) {
          tell(copy.name() + ": This copy gets no mask. Keep readers away from it.");
        }
      }
      printJson(Map.of("statements", statements));
      statements.forEach(statement -> say(statement + ";"));
      return Lethe.FINE;
    }
  }
}
