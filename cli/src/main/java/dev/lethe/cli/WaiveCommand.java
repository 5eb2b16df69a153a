package dev.lethe.cli;

import dev.lethe.json.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "waive",
    description = {
      "Accept, on the record, what the deep search has found in one column or place.",
      "The data there stays as it is, and the request goes on."
    })
final class WaiveCommand extends ReportingCommand {
  @Parameters(paramLabel = "REQUEST", description = "A request that the deep search keeps open.")
  private String request;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      required = true,
      description = "The table, file or folder, as 'lethe status' names it.")
  private String table;

  @Option(
      names = "--column",
      paramLabel = "COLUMN",
      description = "The column, or * for what could not be searched (default: the whole place).")
  private @Nullable String column;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      required = true,
      description = "Why it may stay. The ledger records it, so it must name no one.")
  private String reason;

  @Override
  public Integer call() {
    client().waive(request, table, column, reason, null);
    printJson(
        Json.object()
            .put("request_id", request)
            .put("table", table)
            .put("column", column)
            .put("waived", true));
    say(
        "Waived. The eraser takes the request up again; follow it with 'lethe status %s'.",
        request);
    return Lethe.FINE;
  }
}
