package dev.lethe.cli;

import dev.lethe.client.RequestView;
import dev.lethe.digest.Hmac;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.request.LedgerState;
import dev.lethe.request.OpenLedger;
import dev.lethe.subject.Deployment;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** A recheck that a command has asked for, and the requests that it reopened. */
record RecheckRun(List<Event.Checked> tables, List<RequestView> requests) {
  static RecheckRun of(Deployment deployment, PrintWriter err) {
    String runId = Hmac.randomHex();
    List<RecheckRun> done = new ArrayList<>();
    BiConsumer<Entry, LedgerState> watcher =
        (entry, book) -> {
          if (entry.event() instanceof Event.Rechecked result && result.runIds().contains(runId)) {
            List<RequestView> reopened =
                result.reopened().stream()
                    .map(id -> RequestView.of(book.find(id).orElseThrow(), deployment.settings()))
                    .toList();
            done.add(new RecheckRun(result.tables(), reopened));
          }
        };
    OpenLedger ledger = new OpenLedger(deployment.settings(), watcher);
    ActiveEraser.ask(deployment, ledger, new Event.RecheckAsked(runId), () -> !done.isEmpty(), err);
    return done.get(0);
  }

  List<String> problems() {
    return tables.stream()
        .filter(table -> table.problem() != null)
        .map(table -> table.table() + " could not be searched in full. " + table.problem())
        .toList();
  }
}
