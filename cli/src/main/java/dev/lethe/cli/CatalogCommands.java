package dev.lethe.cli;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Governance;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Location;
import dev.lethe.readers.DatabricksMasks;
import dev.lethe.readers.SparkViews;
import dev.lethe.readers.Visibility;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
      List<Contract> contracts =
          deployment.tables().stream()
              .filter(table -> table.copyOf().isEmpty())
              .map(TableScope::contract)
              .filter(
                  contract ->
                      contract.enabled() || LakeTable.of(deployment, contract).latest().isPresent())
              .toList();
      Stream<String> first =
          dialect == Dialect.SPARK
              ? Stream.of(SparkViews.schema(schema, new Location(Path.of("--schema"), 1)))
              : Stream.empty();
      List<String> statements =
          Stream.concat(
                  first,
                  contracts.stream()
                      .flatMap(
                          contract ->
                              (dialect == Dialect.SPARK
                                      ? SparkViews.of(deployment, contract, schema)
                                      : DatabricksMasks.of(deployment, contract))
                                  .stream()))
              .toList();
      for (Contract contract : contracts) {
        Visibility.forEachObstacle(
            contract,
            (field, why) -> err().println(contract.table() + "." + field.path() + ": " + why));
      }
      deployment.tablesAndFolders().stream()
          .filter(
              copy ->
                  copy.copyOf()
                      .map(of -> deployment.table(of).contract().governance())
                      .filter(Governance::restricts)
                      .isPresent())
          .forEach(
              copy ->
                  err()
                      .println(
                          copy.name() + ": This copy gets no mask. Keep readers away from it."));
      answer(
          Map.of("statements", statements),
          () -> statements.forEach(statement -> out().println(statement + ";")));
      return Lethe.FINE;
    }
  }
}
