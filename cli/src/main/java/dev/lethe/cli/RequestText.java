package dev.lethe.cli;

import static java.util.Objects.requireNonNull;

import dev.lethe.client.RequestView;
import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Status;
import dev.lethe.text.Words;
import java.io.PrintWriter;

/** A request, for a terminal. */
final class RequestText {
  private RequestText() {}

  static void print(RequestView view, PrintWriter out) {
    if (!view.caveats().isEmpty()) {
      out.println(Caveat.sentences(view.caveats()));
    }
    out.println(headline(view));
    if (view.late()) {
      String applied = TextTable.time(requireNonNull(view.appliedAt()));
      String due = TextTable.time(requireNonNull(view.dueAt()));
      out.println("It was applied late, at " + applied + ". It was due at " + due + ".");
    }
    if (view.status().isWaiting()) {
      out.println(
          view.cancellable()
              ? "Nothing has changed yet. " + next(view) + " Until then, 'lethe cancel' stops it."
              : "The erasure has begun, and its wider plan waits. " + next(view));
    }
    if (!view.parts().isEmpty()) {
      out.println("It was sent as " + String.join(", ", view.parts()) + ".");
    }
    view.otherNotes().forEach(out::println);
    if (!view.tables().isEmpty()) {
      boolean plan = view.status() == Status.PLANNED || view.status().isWaiting();
      String left = plan ? "TO CHANGE" : "REMAINING";
      TextTable listing = new TextTable("TABLE", "STATUS", "STRATEGY", "MATCHED", "CHANGED", left);
      for (Outcome table : view.tables()) {
        listing.row(
            table.table(),
            table.status(),
            table.strategy(),
            table.rowsMatched(),
            table.rowsChanged(),
            table.rowsRemaining());
      }
      out.println();
      listing.print(out);
      out.println();
    }
    view.tables().stream()
        .flatMap(table -> table.notes().stream().map(note -> table.table() + ": " + note))
        .filter(note -> !view.notes().contains(note))
        .forEach(out::println);
    for (ProofRecord proof : view.proofs()) {
      out.println(proof.describe());
      proof.waived().forEach(waiver -> out.println("  " + waiver.describe()));
    }
    if (!view.notCovered().isEmpty()) {
      out.println(
          "Not covered: " + String.join("; ", Outcome.Gap.describe(view.notCovered())) + ".");
    }
    if (view.purgeAt() != null && view.reason() == null) {
      String files = view.nobodyMatched() ? "Old files may" : "Old files";
      String due = TextTable.time(view.purgeAt());
      out.println(files + " still hold the values until the purge, due at " + due + ".");
    }
  }

  private static String headline(RequestView view) {
    String line = "Request " + view.requestId() + " is " + Words.of(view.status());
    line += view.overdue() ? ", and overdue." : ".";
    if (view.subjectCount() != 0) {
      line += " Subjects: " + view.subjectCount() + " of the type " + view.subjectType() + ".";
    }
    if (view.caseRef() != null) {
      line += " Case: " + view.caseRef() + ".";
    }
    if (view.dueAt() != null && view.status().isPending()) {
      line += " Due: " + TextTable.time(view.dueAt()) + ".";
    }
    return line;
  }

  private static String next(RequestView waiting) {
    if (waiting.status() == Status.SCHEDULED || waiting.approvedBy() != null) {
      return "It starts at "
          + TextTable.time(requireNonNull(waiting.startsAt()))
          + " or soon after.";
    }
    String plan = waiting.plan() == null ? "" : " --plan " + waiting.plan();
    return "Someone must run 'lethe approve " + waiting.requestId() + plan + " --as NAME'.";
  }
}
