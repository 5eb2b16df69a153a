package dev.lethe.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lethe.contract.Contract;
import dev.lethe.delta.Commit;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Faults;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Rewrite;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands that describe tables. They need no Spark. */
final class LookCommands {
  private LookCommands() {}

  @Command(name = "list", description = "List the contracts' tables, and how each stands.")
  static final class ListTables extends ReportingCommand {
    record Table(
        String table,
        String domain,
        String writer,
        String status,
        @Nullable Long version,
        int files,
        long bytes,
        @Nullable String path) {}

    @Override
    public Integer call() {
      Deployment deployment = deployment();
      List<Table> tables = all(deployment, this::tell);
      printJson(Map.of("tables", tables));
      TextTable listing =
          new TextTable("TABLE", "DOMAIN", "WRITER", "STATUS", "VERSION", "FILES", "BYTES");
      for (Table table : tables) {
        listing.row(
            table.table(),
            table.domain(),
            table.writer(),
            table.status(),
            table.version(),
            table.files(),
            table.bytes());
      }
      listing.print(out());
      return Lethe.FINE;
    }

    static List<Table> all(Deployment deployment, Consumer<String> unreadable) {
      return deployment.tables().parallelStream()
          .map(table -> describe(deployment, table.contract(), unreadable))
          .toList();
    }

    private static Table describe(
        Deployment deployment, Contract contract, Consumer<String> unreadable) {
      String writer =
          !deployment.settings().streams().containsKey(contract.table())
              ? "other"
              : contract.isKeyed() ? "upsert" : "append";
      try {
        Place folder = deployment.folder(contract);
        Optional<Snapshot> snapshot = new LakeTable(folder).latest();
        List<TableScan.DataFile> files = snapshot.map(TableScan::files).orElse(List.of());
        return new Table(
            contract.table(),
            contract.domain(),
            writer,
            snapshot.isPresent() ? "exists" : "missing",
            snapshot.map(Snapshot::getVersion).orElse(null),
            files.size(),
            files.stream().mapToLong(TableScan.DataFile::bytes).sum(),
            folder.toString());
      } catch (RuntimeException failure) {
        unreadable.accept(contract.table() + ": " + Faults.describe(failure));
        return new Table(
            contract.table(), contract.domain(), writer, "unreadable", null, 0, 0, null);
      }
    }
  }

  @Command(
      name = "history",
      description = "Trace a table's log, with the requests behind each erasure.")
  static final class History extends ReportingCommand {
    @Parameters(paramLabel = "TABLE", description = "The table.")
    private String table;

    private record Line(@JsonUnwrapped Commit commit, List<String> requests) {}

    @Override
    public Integer call() {
      Deployment deployment = deployment();
      Map<String, List<String>> requests = new HashMap<>();
      Consumer<Entry> reader =
          entry -> {
            if (entry.event() instanceof Event.RewriteBegun begun) {
              requests.put(
                  Rewrite.label(begun.rewriteId()),
                  begun.shares().stream().map(Event.Share::requestId).sorted().toList());
            }
          };
      new Ledger(deployment.settings(), Clock.systemUTC(), reader).refresh();
      List<Line> lines =
          Commit.history(LakeTable.of(deployment, deployment.table(table).contract()))
              .map(commit -> new Line(commit, requests.getOrDefault(commit.label(), List.of())))
              .toList();
      printJson(Map.of("table", table, "history", lines));
      TextTable listing = new TextTable("VERSION", "TIME", "OPERATION", "FILES", "ROWS", "WHY");
      for (Line line : lines) {
        Commit commit = line.commit();
        String files = "+" + commit.filesAdded() + " -" + commit.filesRemoved();
        listing.row(
            commit.version(), commit.time(), commit.operation(), files, rows(commit), why(line));
      }
      listing.print(out());
      return Lethe.FINE;
    }

    private static @Nullable String rows(Commit commit) {
      String changed =
          commit.rows().entrySet().stream()
              .filter(count -> count.getValue() > 0)
              .map(count -> count.getValue() + " " + count.getKey())
              .collect(joining(", "));
      return !changed.isEmpty()
          ? changed
          : commit.rowsAdded() == null || commit.filesAdded() == 0
              ? null
              : commit.rowsAdded() + " written";
    }

    private static @Nullable String why(Line line) {
      String label = line.commit().label();
      if (!line.requests().isEmpty()) {
        return "erasure for "
            + line.requests().stream().limit(3).collect(joining(", "))
            + (line.requests().size() > 3 ? " and " + (line.requests().size() - 3) + " more" : "");
      }
      return label == null
          ? null
          : label.contains("/") ? "retention" : label.substring("lethe ".length());
    }
  }
}
