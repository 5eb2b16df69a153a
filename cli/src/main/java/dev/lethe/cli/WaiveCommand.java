package dev.lethe.cli;

import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "waive",
    description = {
      "Accept, on the record, what the deep search has found in one column.",
      "The data there stays as it is, and the request goes on."
    })
final class WaiveCommand extends ReportingCommand {
  @Parameters(paramLabel = "REQUEST", description = "A request that the deep search keeps open.")
  private String request;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      required = true,
      description = "The table, as 'lethe status' names it.")
  private String table;

  @Option(
      names = "--column",
      paramLabel = "COLUMN",
      required = true,
      description = "The column, or * for a table that could not be searched.")
  private String column;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      required = true,
      description = "Why it may stay. The ledger records it, so it must name no one.")
  private String reason;

  @Override
  public Integer call() {
    client().waive(request, table, column, reason, null);
    printJson(Map.of("request_id", request, "table", table, "column", column, "waived", true));
    say(
        "Waived. The eraser takes the request up again; follow it with 'lethe status %s'.",
        request);
    return Lethe.FINE;
  }
}
