package dev.lethe.desk;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.client.RequestView;
import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.text.JsonService;
import dev.lethe.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Statuses, reasons and times in an officer's words. */
final class Wording {
  private static final DateTimeFormatter DAY =
      DateTimeFormatter.ofPattern("d MMM uuuu", Locale.US).withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("d MMM uuuu, HH:mm 'UTC'", Locale.US).withZone(ZoneOffset.UTC);

  private Wording() {}

  static String day(@Nullable Instant at) {
    return at == null ? "" : DAY.format(at);
  }

  static String time(@Nullable Instant at) {
    return at == null ? "" : TIME.format(at);
  }

  static String number(long count) {
    return String.format(Locale.US, "%,d", count);
  }

  static String people(int count, @Nullable String type) {
    return count == 0 || type == null ? "" : number(count) + " " + type + (count == 1 ? "" : "s");
  }

  static Model badge(String label, String tone) {
    return new Model().with("label", label).with("tone", tone);
  }

  static Model badge(Status status) {
    return switch (status) {
      case ACCEPTED -> badge("Received", "plain");
      case PLANNED -> badge("Planned", "plain");
      case AWAITING_APPROVAL -> badge("Waiting for approval", "warn");
      case SCHEDULED -> badge("Scheduled", "info");
      case CANCELLED -> badge("Cancelled", "plain");
      case REJECTED -> badge("Rejected", "bad");
      case HELD -> badge("On legal hold", "warn");
      case INCOMPLETE -> badge("Not finished", "bad");
      case APPLIED -> badge("Erased, old files remain", "info");
      case PURGED -> badge("Erased, old files gone", "good");
      case COMPLETE -> badge("Complete", "good");
      case NO_MATCH -> badge("Nothing found", "plain");
      case TABLE_NOT_FOUND -> badge("Table is missing", "bad");
      case NOT_APPLICABLE -> badge("Does not apply", "plain");
      case UNREACHABLE -> badge("Cannot be searched", "bad");
      case LINK_UNKNOWN -> badge("No way to find them here", "warn");
    };
  }

  static Model badge(RequestView view) {
    return badge(view.status(), view.caveats());
  }

  /** A request with a caveat must not look like a plain erasure. */
  static Model badge(Status status, List<Caveat> caveats) {
    if (caveats.isEmpty() || !status.isErased()) {
      return badge(status);
    }
    String stage =
        caveats.contains(Caveat.NOBODY_MATCHED)
            ? ""
            : status == Status.APPLIED ? "old files remain" : Words.of(status);
    return badge(
        StringUtils.capitalize(Strings.CS.removeEnd(Caveat.before(caveats, stage), "; ")), "warn");
  }

  /** Where a request stands. */
  static String standing(RequestView view) {
    String rows = Words.count(view.rowsChanged(), "row");
    String erased =
        view.nobodyMatched()
            ? "No row was found, so nothing was erased"
            : "Personal values were erased from " + rows;
    return switch (view.status()) {
      case PLANNED ->
          "This is only a plan. An erasure would change "
              + Words.count(view.rowsRemaining(), "row")
              + ".";
      case AWAITING_APPROVAL ->
          (view.cancellable()
                  ? "Nothing has changed yet. "
                  : "The erasure has begun, and its wider plan waits. ")
              + (view.approvedBy() != null
                  ? "It has been approved, and goes on shortly."
                  : "Someone other than its sender must approve the change to "
                      + Words.count(view.rowsRemaining(), "row")
                      + ".");
      case SCHEDULED ->
          "Nothing has changed yet. The erasure starts on "
              + time(view.startsAt())
              + ", and can be cancelled until then.";
      case CANCELLED -> "It was cancelled, and nothing was changed.";
      case REJECTED -> "It was rejected, and nothing was changed.";
      case HELD -> "A legal hold covers some of it, so it is not finished.";
      case INCOMPLETE ->
          "Personal values may remain. Lethe keeps trying, and goes on by itself once the cause is"
              + " mended.";
      case APPLIED ->
          erased
              + ". Old files may hold them until the purge"
              + (view.purgeAt() == null ? "." : ", which is due on " + time(view.purgeAt()) + ".");
      case PURGED ->
          erased
              + ", and the old files are gone. Kafka may still serve earlier records, until they"
              + " expire.";
      case COMPLETE ->
          erased + ". The old files are gone, and Kafka no longer serves earlier records.";
      case ACCEPTED, NO_MATCH, TABLE_NOT_FOUND, NOT_APPLICABLE, UNREACHABLE, LINK_UNKNOWN ->
          "The eraser has received it, and has no outcome yet.";
    };
  }

  /** What an officer can do about a reason. The eraser's notes give the details. */
  static String advice(Reason reason) {
    return switch (reason) {
      case MALFORMED,
          UNKNOWN_SUBJECT_TYPE,
          TOO_MANY_IDS,
          NOT_CONFIRMED,
          NO_CASE,
          ID_IN_TEXT,
          IMPOSSIBLE_ID ->
          "Correct what the note names, and send a new request.";
      case UNKNOWN_PLAN, PLAN_DIFFERS -> "Make a new request, and confirm its new plan.";
      case BULK -> "Check the list. If so large a change is meant, send it again and allow that.";
      case AMBIGUOUS_IDENTITY ->
          "Several people share this address or number. Find out who is asking, and send their id.";
      case IDS_DISAGREE ->
          "Two tables give the same ids to different people, so nothing more is changed. Show the"
              + " notes to your data team.";
      case LEGAL_HOLD -> "It goes on by itself when the hold is released. See Holds.";
      case UNOWNED_COLUMN ->
          "A table's rows name several people, and nothing says whose a column is. Show the notes"
              + " to your data team.";
      case EXPIRED_UNREAD ->
          "Requests left their topic before Lethe had read them. Ask the senders to send again"
              + " those that got no evidence.";
      case KEY_STORE ->
          "The person's own key could not be deleted. Ask the data team to check its store.";
      case FOUND_UNDECLARED ->
          "The person was also found where no contract says they are. Ask your data team to declare"
              + " those columns, or have an approver waive them.";
      case TOPICS_HOLD_RECORDS, LOG_HOLDS_VALUES ->
          "This usually ends by itself, as old records expire. If it lasts, show the notes to your"
              + " data team.";
      case CONFLICT, VALUES_RETURNED ->
          "Another program is writing to a table. Lethe tries again; if it lasts, show the notes to"
              + " your data team.";
      case IDS_LOST,
          NO_TABLE_IN_SCOPE,
          TABLES_UNFINISHED,
          TABLE_MISSING,
          UNREADABLE,
          CONTRACT_MISMATCH,
          KEY_COLUMN,
          WRONG_KEY,
          NO_SALT,
          WRONG_SALT,
          HASH_SCHEMES_DIFFER,
          LINK_SOURCE,
          ERASURE_OFF,
          APPEND_ONLY,
          CONSTRAINT,
          REWRITE_FAILED,
          VALUES_REMAIN,
          PURGE_FAILED,
          UNKNOWN_SCHEMA,
          UNKNOWN_FILES,
          OTHER_READERS,
          CLONED ->
          "Your data team must mend this. Send them the notes on this page, which name no one.";
    };
  }

  static String due(RequestView view) {
    if (view.dueAt() == null || !view.status().isPending()) {
      return view.late() ? "Erased late" : "";
    }
    long days = Duration.between(Instant.now(), view.dueAt()).abs().toDays();
    String span = days == 0 ? "less than a day" : Words.count(days, "day");
    return view.overdue() ? "Late by " + span : "Due in " + span;
  }

  /** A request as one line of a list. */
  static Model line(RequestView view) {
    return new Model()
        .with("id", view.requestId())
        .with("href", "/requests/" + JsonService.encoded(view.requestId()))
        .with("case", requireNonNullElse(view.caseRef(), "No case"))
        .with("badge", badge(view))
        .with("people", people(view.subjectCount(), view.subjectType()))
        .with("due", due(view))
        .with("late", view.overdue() || view.late())
        .with("asked", day(view.requestedAt()));
  }

  /** A request's notes and tables, for its page or for the review of its plan. */
  static Model findings(RequestView view, Model model) {
    boolean plan =
        view.status() == Status.PLANNED
            || view.status().isWaiting()
            || view.status() == Status.CANCELLED;
    return model
        .with("standing", (Caveat.sentences(view.caveats()) + " " + standing(view)).strip())
        .with("badge", badge(view))
        .with("only_plan", plan)
        .with("advice", view.reason() == null ? null : advice(view.reason()))
        .each("notes", view.otherNotes())
        .each("proofs", view.proofs().stream().map(ProofRecord::describe).toList())
        .each("gaps", Outcome.Gap.describe(view.notCovered()))
        .each("tables", view.tables(), Wording::table);
  }

  private static Model table(Outcome table) {
    List<String> notes =
        table.notes().stream()
            .map(note -> note.replaceFirst("^An apply ", "The erasure "))
            .toList();
    return new Model()
        .with("name", table.table())
        .with("badge", badge(table.status()))
        .with("found", number(table.rowsMatched()))
        .with("changed", number(table.rowsChanged()))
        .with("left", number(table.rowsRemaining()))
        .each("notes", notes);
  }
}
