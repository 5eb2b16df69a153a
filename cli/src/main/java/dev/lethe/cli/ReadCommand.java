package dev.lethe.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.contract.FieldType;
import dev.lethe.delta.Commit;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableLog;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.record.Conversions;
import dev.lethe.record.Values;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Column;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "read", description = "Print a table's rows, as they are or as they were.")
final class ReadCommand extends ReportingCommand {
  private static final int TERMINAL_ROWS = 100;

  enum Format {
    TABLE,
    JSONL,
    CSV
  }

  @Parameters(paramLabel = "TABLE", description = "The table.")
  private String name;

  @Option(names = "--version", paramLabel = "N", description = "Read this version.")
  private @Nullable Long version;

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "Read the last version up to this ISO 8601 time; UTC unless it has an offset.")
  private @Nullable String asOf;

  @Option(
      names = "--format",
      paramLabel = "table|jsonl|csv",
      defaultValue = "table",
      description =
          "In CSV, text that a spreadsheet would run as a formula gets a leading apostrophe.")
  private Format format;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "At most this many rows (default: 100 as a table, and otherwise all).")
  private @Nullable Long limit;

  private long read;

  @Override
  public Integer call() throws IOException {
    Deployment deployment = deployment();
    Snapshot snapshot = snapshot(LakeTable.of(deployment, deployment.table(name).contract()));
    List<TableScan.DataFile> files = TableScan.files(snapshot);
    if (!files.stream().map(TableScan.DataFile::path).allMatch(file -> Store.of(file).has(file))) {
      throw new Refusal(
          "Version "
              + snapshot.getVersion()
              + " of "
              + name
              + " can no longer be read: its files were purged or vacuumed. Choose a later one.");
    }
    List<String> columns = snapshot.getSchema().fieldNames();
    if (wantsJson()) {
      PrintWriter out = standardOut();
      out.print("{\"table\":" + Json.write(name) + ",\"version\":" + snapshot.getVersion());
      out.print(",\"rows\":[");
      each(snapshot, files, row -> out.print((read > 1 ? ",\n" : "\n") + Json.write(row)));
      out.println("\n]}");
    } else if (format == Format.JSONL) {
      each(snapshot, files, row -> out().print(Json.write(row) + "\n"));
    } else if (format == Format.CSV) {
      out().print(csv(columns.stream()));
      each(snapshot, files, row -> out().print(csv(row.values().stream())));
    } else {
      TextTable listing = new TextTable(columns.toArray(String[]::new));
      each(
          snapshot,
          files,
          row -> listing.row(row.values().stream().map(ReadCommand::cell).toArray()));
      listing.print(out());
      boolean cut = limit == null && read == TERMINAL_ROWS;
      String note = cut ? " At most 100 rows are shown; see --limit." : "";
      tell("Version " + snapshot.getVersion() + "." + note);
    }
    return Lethe.FINE;
  }

  private Snapshot snapshot(LakeTable table) {
    if (version != null && asOf != null) {
      throw new Refusal("Give --version or --as-of, not both.");
    }
    long latest = table.require().getVersion();
    long wanted = asOf != null ? versionAt(table, asOf) : requireNonNullElse(version, latest);
    long first = new TableLog(table).lowestReadableVersion();
    if (wanted < first || wanted > latest) {
      throw new Refusal(
          name
              + " has the versions "
              + first
              + " to "
              + latest
              + "."
              + (wanted >= 0 && wanted < first
                  ? " Earlier ones were purged, or cleaned from the log."
                  : " Choose one of them."));
    }
    return table.at(wanted);
  }

  private static long versionAt(LakeTable table, String text) {
    Instant time =
        (Instant)
            Conversions.convert(text, FieldType.Primitive.TIMESTAMP)
                .orElseThrow(
                    () -> new Refusal("--as-of takes a time such as 2026-04-03T12:00:00Z."));
    return Commit.history(table)
        .takeWhile(commit -> !commit.time().isAfter(time))
        .mapToLong(Commit::version)
        .max()
        .orElseThrow(
            () ->
                new Refusal(
                    "The log has no version from that time. 'lethe table history' shows what it"
                        + " has."));
  }

  private void each(Snapshot snapshot, List<TableScan.DataFile> files, Consumer<Map<?, ?>> action) {
    boolean forTerminal = format == Format.TABLE && !wantsJson();
    long most = requireNonNullElse(limit, forTerminal ? TERMINAL_ROWS : Long.MAX_VALUE);
    Column root = DeltaSnapshot.of(snapshot).schema().root();
    TableScan scan = new TableScan(snapshot, snapshot.getSchema().fieldNames());
    for (TableScan.DataFile file : files) {
      if (read >= most || standardOut().checkError()) {
        return;
      }
      scan.read(
          file,
          row -> {
            if (read < most) {
              read++;
              action.accept((Map<?, ?>) requireNonNull(root.respell(row)));
            }
          });
    }
  }

  private static String cell(@Nullable Object value) {
    return value == null ? "null" : Values.text(value);
  }

  private static String csv(Stream<?> values) {
    return CSVFormat.RFC4180.format(values.map(ReadCommand::csvCell).toArray()) + "\r\n";
  }

  private static @Nullable String csvCell(@Nullable Object value) {
    if (value instanceof String text && text.matches("(?s)\\s*[=+@-].*|[\\t\\r].*")) {
      return "'" + text;
    }
    return value == null ? null : Values.text(value);
  }
}
