package dev.lethe.cli;

import dev.lethe.client.RequestView;
import dev.lethe.text.Words;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "recheck",
    description = {
      "Look for erased people in the tables that have changed, and erase them again.",
      "The eraser also does this on a schedule. It works from digests, and needs no ids."
    })
final class RecheckCommand extends ReportingCommand {
  private record Table(
      String table, @Nullable Long version, long rowsFound, @Nullable String problem) {}

  @Override
  public Integer call() {
    RecheckRun run = RecheckRun.of(deployment(), err());
    List<RequestView> requests = run.requests();
    List<Table> tables =
        run.tables().stream()
            .map(
                table ->
                    new Table(table.table(), table.version(), table.rowsFound(), table.problem()))
            .toList();
    printJson(Map.of("tables", tables, "requests", requests));
    say(
        "Rechecked %s, and found %s of erased people.",
        Words.count(tables.size(), "table"),
        Words.count(tables.stream().mapToLong(Table::rowsFound).sum(), "row"));
    run.problems().forEach(this::say);
    requests.forEach(request -> RequestText.print(request, out()));
    return !run.problems().isEmpty()
            || requests.stream().anyMatch(request -> request.status().isNo())
        ? Lethe.NO
        : Lethe.FINE;
  }
}
