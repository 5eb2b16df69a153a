package dev.lethe.cli;

import static java.util.stream.Collectors.toSet;

import dev.lethe.client.RequestView;
import dev.lethe.digest.Hmac;
import dev.lethe.json.Json;
import dev.lethe.ledger.Caveat;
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
      "A purge ends time travel and RESTORE to the versions that held the person, for every"
          + " reader.";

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
      printJson(Json.tree(preview).put("note", WARNING));
      print(preview, ledger.book());
      return Lethe.FINE;
    }
    tell(WARNING);
    String runId = Hmac.randomHex();
    ActiveEraser.ask(
        deployment,
        ledger,
        new Event.PurgeAsked(runId),
        () -> !ledger.book().purgesAsked().contains(runId),
        err());
    List<RequestView> views =
        preview.requests().stream()
            .map(request -> ledger.request(request.requestId()))
            .map(state -> RequestView.of(state, deployment.settings()))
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
    printJson(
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
            WARNING));
    boolean purged = true;
    for (RequestView view : views) {
      say(
          "Request %s is %s.%s",
          view.requestId(),
          Words.of(view.status()),
          (" " + Caveat.sentences(view.caveats())).stripTrailing());
      view.otherNotes().forEach(note -> say("  " + note));
      view.proofs().forEach(proof -> say("  " + proof.describe()));
      purged &=
          view.status().isErased() && Lifecycle.Work.at(view.status()) != Lifecycle.Work.PURGE;
    }
    for (Retention run : deletions) {
      print("The deletion from " + run.table(), run.status(), run.notes());
      purged &= run.status() == Retention.Result.PURGED;
    }
    for (Event.Remasked run : remasks) {
      Status status = run.purged() ? Status.PURGED : Status.APPLIED;
      print("The remasking of " + run.table(), status, Stream.ofNullable(run.waitsFor()).toList());
      purged &= run.purged();
    }
    return purged ? Lethe.FINE : Lethe.NO;
  }

  private void print(String what, Enum<?> status, List<String> notes) {
    say(what + " is " + Words.of(status) + ".");
    notes.forEach(note -> say("  " + note));
  }

  private void print(PurgePreview preview, LedgerState book) {
    if (preview.waiting().isEmpty()) {
      say("No request waits for a purge.");
      return;
    }
    TextTable requests = new TextTable("REQUEST", "PURGE AT", "STATE");
    for (PurgePreview.Request request : preview.waiting()) {
      String state = request.held() ? "held" : request.due() ? "due" : "not yet due";
      List<Caveat> caveats =
          book.find(request.requestId()).map(one -> one.outcome().caveats()).orElse(List.of());
      requests.row(request.requestId(), request.dueAt(), Caveat.before(caveats, state));
    }
    requests.print(out());
    say("");
    TextTable tables =
        new TextTable(
            "TABLE",
            "FILES TO GO",
            "BYTES",
            "KEEPS VERSIONS FROM",
            "LOG",
            "OTHER FILES",
            "PROBLEM");
    List<PurgePreview.Table> touched =
        preview.tables().stream().filter(table -> !table.isLeftAlone()).toList();
    for (PurgePreview.Table table : touched) {
      tables.row(
          table.table(),
          table.files(),
          table.bytes(),
          table.keepsFromVersion(),
          Words.of(table.log()).replace('_', ' '),
          table.otherFiles(),
          table.problem());
    }
    if (!touched.isEmpty()) {
      tables.print(out());
    }
    if (touched.size() < preview.tables().size()) {
      say(
          "Nothing goes from %s.",
          Words.count(
              preview.tables().size() - touched.size(),
              touched.isEmpty() ? "table" : "other table"));
    }
    TextTable unknown =
        new TextTable(
            "TABLE",
            "FILE THAT IS NOT THE TABLE'S, AND BLOCKS THE PURGE IF IT MAY HOLD THE PERSON");
    for (PurgePreview.Table table : preview.tables()) {
      table.unknownFiles().forEach(file -> unknown.row(table.table(), file));
    }
    if (preview.tables().stream().anyMatch(table -> !table.unknownFiles().isEmpty())) {
      say("");
      unknown.print(out());
    }
    say("\n%s\nNothing was changed. --confirm PURGE purges all of these now, due or not.", WARNING);
  }
}
