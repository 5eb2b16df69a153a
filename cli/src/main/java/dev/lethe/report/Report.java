package dev.lethe.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.samskivert.mustache.Mustache;
import dev.lethe.evidence.Verifier;
import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/** Fills the report's template, which escapes every value. */
public final class Report {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("d MMM uuuu, HH:mm:ss 'UTC'", Locale.US).withZone(ZoneOffset.UTC);

  private record Moment(Instant at, String title, String tone) {}

  private final Deployment deployment;
  private final RequestState request;
  private final Verifier.Result ledger;
  private final Instant now;

  public Report(Deployment deployment, RequestState request, Verifier.Result ledger, Instant now) {
    this.deployment = deployment;
    this.request = request;
    this.ledger = ledger;
    this.now = now;
  }

  public String html() {
    Evidence whole = request.evidence();
    Map<String, Object> page = new HashMap<>();
    page.put("id", request.id());
    page.put("case", requireNonNullElse(whole.caseRef(), "none"));
    page.put(
        "subjects",
        whole.subjectCount() == 0
            ? "none"
            : whole.subjectCount() + " of the type " + whole.subjectType());
    page.put("digest", requireNonNullElse(whole.subjectsDigest(), "none"));
    List<Caveat> caveats = request.outcome().caveats();
    page.put(
        "title",
        caveats.isEmpty() ? "" : " (" + Caveat.before(caveats, Words.of(request.status())) + ")");
    page.put("status", Caveat.before(caveats, Words.of(request.status())));
    page.put("tone", ownTone(request.status()));
    page.put("verdict", (Caveat.sentences(caveats) + " " + verdict()).strip());
    page.put("proofs", request.outcome().proofs());
    page.put("hasProofs", !request.outcome().proofs().isEmpty());
    page.put("waivers", request.allWaivers());
    Optional<String> approver = request.decisions().approver();
    page.put(
        "deadline",
        deadline() + approver.map(name -> " It was approved by " + name + ".").orElse(""));
    page.put("notes", request.notes().stream().filter(note -> !Caveat.isOne(note)).toList());
    page.put("timeline", timeline());
    page.put("hasTables", !request.tables().isEmpty());
    page.put("picture", ReachPicture.of(deployment, request));
    page.put("tables", request.tables().stream().map(Report::row).toList());
    page.put("gaps", Outcome.Gap.describe(whole.outcome().notCovered()));
    page.put("entries", ledger.entries());
    page.put("head", String.valueOf(ledger.head()));
    page.put("written", now);
    try {
      String template = IOUtils.resourceToString("/dev/lethe/report/report.html", UTF_8);
      return Mustache.compiler().withFormatter(Report::shown).compile(template).execute(page);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String shown(Object value) {
    return value instanceof Instant time ? TIME.format(time) : String.valueOf(value);
  }

  static String tone(Status status) {
    return switch (status) {
      case APPLIED, PURGED, COMPLETE -> "good";
      case REJECTED, INCOMPLETE, TABLE_NOT_FOUND, UNREACHABLE -> "bad";
      case HELD, LINK_UNKNOWN, AWAITING_APPROVAL, SCHEDULED -> "warn";
      case ACCEPTED, PLANNED, CANCELLED, NO_MATCH, NOT_APPLICABLE -> "plain";
    };
  }

  private String ownTone(Status status) {
    return request.outcome().caveats().isEmpty() || tone(status).equals("bad")
        ? tone(status)
        : "warn";
  }

  private String verdict() {
    Outcome whole = request.outcome();
    long changed = request.tables().stream().filter(table -> table.rowsChanged() > 0).count();
    String erased =
        whole.rowsChanged() == 0
            ? "No personal values were found to erase in the tables that were searched"
            : "Personal values were erased from "
                + Words.count(whole.rowsChanged(), "row")
                + " in "
                + Words.count(changed, "table");
    return switch (request.status()) {
      case REJECTED -> "The request was rejected, and nothing was changed.";
      case PLANNED ->
          "This is only a plan: nothing was changed, and an apply would change "
              + Words.count(whole.rowsRemaining(), "row")
              + ".";
      case AWAITING_APPROVAL ->
          request.hasBegun()
              ? "The erasure is not finished, because its wider plan waits for an approval."
              : "Nothing has been changed, because the request waits for an approval.";
      case SCHEDULED ->
          "Nothing has been changed, because the request waits for its grace period to end.";
      case CANCELLED -> "The request was cancelled, and nothing was changed.";
      case HELD -> "The erasure is not finished, because a legal hold covers some of it.";
      case INCOMPLETE ->
          "The erasure is not finished: personal values may remain, and it is being tried again.";
      case APPLIED ->
          erased + ", and a fresh query finds none, but old files or logs may still hold them.";
      case PURGED ->
          erased
              + ", and the old files are gone, but Kafka topics may still serve earlier records.";
      case COMPLETE ->
          erased + ", the old files are gone, and the topics no longer serve earlier records.";
      case ACCEPTED, NO_MATCH, TABLE_NOT_FOUND, NOT_APPLICABLE, UNREACHABLE, LINK_UNKNOWN ->
          "The request has been received, and has no outcome yet.";
    };
  }

  private String deadline() {
    Instant due = request.evidence().dueAt();
    if (due == null
        || request.status() == Status.REJECTED
        || request.status() == Status.CANCELLED) {
      return "It has no due date.";
    }
    Instant reached =
        request.firstAppliedAt().filter(at -> request.status().isErased()).orElse(now);
    Duration margin = Duration.between(reached, due);
    String span =
        margin.abs().toDays() == 0 ? "less than a day" : Words.count(margin.abs().toDays(), "day");
    if (request.status().isErased()) {
      return "It was applied "
          + span
          + (margin.isNegative() ? " after" : " before")
          + " its due date.";
    }
    return margin.isNegative() ? "It is overdue by " + span + "." : "It is due in " + span + ".";
  }

  private List<Moment> timeline() {
    List<Moment> moments = new ArrayList<>();
    if (request.accepted().isPresent()) {
      moments.add(new Moment(request.request().requestedAt(), "requested", "plain"));
    }
    for (RequestState.Step step : request.timeline()) {
      Status status = step.status();
      moments.add(
          status.isErased()
              ? new Moment(
                  step.at(),
                  Caveat.before(request.outcome().caveats(), Words.of(status)),
                  ownTone(status))
              : new Moment(step.at(), Words.of(status), tone(status)));
    }
    for (RequestState.Adoption adoption : request.adoptions()) {
      moments.add(
          new Moment(
              adoption.at(), "adopted " + String.join(", ", adoption.event().places()), "plain"));
    }
    Optional.ofNullable(request.evidence().dueAt())
        .ifPresent(due -> moments.add(new Moment(due, "due", "due")));
    moments.sort(Comparator.comparing(Moment::at));
    return moments;
  }

  private static Map<String, Object> row(Outcome table) {
    return Map.of(
        "name", requireNonNull(table.table()),
        "status", Words.of(table.status()),
        "tone", table.blocks() ? "bad" : tone(table.status()),
        "strategy", requireNonNullElse(table.strategy(), ""),
        "matched", table.rowsMatched(),
        "changed", table.rowsChanged(),
        "remaining", table.rowsRemaining(),
        "versions",
            table.versionBefore() == null
                ? "none"
                : table.versionBefore() + " to " + table.versionAfter(),
        "contract", requireNonNullElse(table.contractVersion(), ""),
        "remarks", table.notes());
  }
}
