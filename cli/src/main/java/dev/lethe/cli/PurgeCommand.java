package dev.lethe.cli;

import static java.util.stream.Collectors.toSet;

import dev.lethe.client.RequestView;
import dev.lethe.digest.Hmac;
import dev.lethe.json.Json;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.ledger.Status;
import dev.lethe.purge.PurgePreview;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.OpenLedger;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "purge",
    description = {
      "Show the old files that still hold erased people, or remove them now.",
      "The eraser purges by itself once purge.after has passed. A purge ends time travel to before"
          + " the erasure."
    })
final class PurgeCommand extends ReportingCommand {
  private static final String WARNING =
      "A purge ends time travel and RESTORE to versions before the erasure, for every reader of"
          + " these tables.";

  @Option(
      names = "--confirm",
      paramLabel = "PURGE",
      description = "Purge every applied request now, without waiting for purge.after.")
  private @Nullable String confirm;

  @Override
  public Integer call() {
    boolean confirmed = isConfirmed(confirm, "PURGE");
    Deployment deployment = deployment();
    OpenLedger ledger = new OpenLedger(deployment.settings());
    PurgePreview preview = PurgePreview.of(deployment, ledger.book(), Instant.now());
    if (!confirmed || preview.waiting().isEmpty()) {
      answer(Json.tree(preview).put("note", WARNING), () -> print(preview));
      return Lethe.FINE;
    }
    err().println(WARNING);
    String runId = Hmac.randomHex();
    ActiveEraser.ask(
        deployment,
        ledger,
        new Event.PurgeAsked(runId),
        () -> !ledger.book().purgesAsked().contains(runId),
        err());
    List<RequestView> views =
        preview.requests().stream()
            .map(
                request ->
                    RequestView.of(ledger.request(request.requestId()), deployment.settings()))
            .toList();
    List<Retention> deletions =
        preview.deletions().stream()
            .map(run -> ledger.book().retention().outcome(run.requestId()).orElseThrow())
            .toList();
    Set<String> runs =
        preview.remasks().stream().map(PurgePreview.Request::requestId).collect(toSet());
    List<Event.Remasked> remasks =
        ledger.book().remasks().values().stream()
            .map(LedgerState.Remask::event)
            .filter(run -> runs.contains(run.runId()))
            .toList();
    answer(
        Map.of(
            "requests",
            views,
            "deletions",
            deletions,
            "remasks",
            remasks,
            "tables",
            preview.tables(),
            "note",
            WARNING),
        () -> {
          views.forEach(view -> print("Request " + view.requestId(), view.status(), view.notes()));
          deletions.forEach(
              run -> print("The deletion from " + run.table(), run.status(), run.notes()));
          remasks.forEach(
              run ->
                  print(
                      "The remasking of " + run.table(),
                      run.purged() ? Status.PURGED : Status.APPLIED,
                      Stream.ofNullable(run.waitsFor()).toList()));
        });
    boolean purged =
        views.stream()
                .allMatch(
                    view ->
                        view.status().isErased()
                            && Lifecycle.Work.at(view.status()) != Lifecycle.Work.PURGE)
            && remasks.stream().allMatch(Event.Remasked::purged)
            && deletions.stream().allMatch(run -> run.status() == Retention.Result.PURGED);
    return purged ? Lethe.FINE : Lethe.NO;
  }

  private void print(String what, Enum<?> status, List<String> notes) {
    out().println(what + " is " + Words.of(status) + ".");
    notes.forEach(note -> out().println("  " + note));
  }

  private void print(PurgePreview preview) {
    if (preview.waiting().isEmpty()) {
      out().println("No request waits for a purge.");
      return;
    }
    TextTable requests = new TextTable("REQUEST", "PURGE AT", "STATE");
    preview
        .waiting()
        .forEach(
            request ->
                requests.row(
                    request.requestId(),
                    request.dueAt(),
                    request.held() ? "held" : request.due() ? "due" : "not yet due"));
    requests.print(out());
    out().println();
    TextTable tables =
        new TextTable(
            "TABLE", "FILES TO GO", "BYTES", "KEEPS VERSIONS FROM", "OTHER FILES", "PROBLEM");
    preview
        .tables()
        .forEach(
            table ->
                tables.row(
                    table.table(),
                    table.files(),
                    table.bytes(),
                    table.keepsFromVersion(),
                    table.otherFiles(),
                    table.problem()));
    tables.print(out());
    TextTable unknown =
        new TextTable(
            "TABLE",
            "FILE THAT IS NOT THE TABLE'S, AND BLOCKS THE PURGE IF IT MAY HOLD THE PERSON");
    preview
        .tables()
        .forEach(table -> table.unknownFiles().forEach(file -> unknown.row(table.table(), file)));
    if (preview.tables().stream().anyMatch(table -> !table.unknownFiles().isEmpty())) {
      out().println();
      unknown.print(out());
    }
    out()
        .println(
            "\n"
                + WARNING
                + "\nNothing was changed. --confirm PURGE purges all of these now, due or not.");
  }
}
