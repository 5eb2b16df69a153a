package dev.lethe.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.erasure.internal.Protection;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Hmac;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.search.Findings;
import dev.lethe.search.Obstacle;
import dev.lethe.search.Survey;
import dev.lethe.search.internal.IdColumns;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Terms;
import dev.lethe.subject.Wanted;
import dev.lethe.suppression.Suppression;
import dev.lethe.text.Json;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** One go at the requests that are waiting. They share each table's search and rewrite. */
public final class Pass {
  private static final long BULK_ROWS = 100_000;

  private final Workshop shop;
  private final Estate estate;
  private final SealedIds sealed;
  private final Protection holds;
  private final Map<SubjectType, IdColumns> idColumns = new HashMap<>();

  public Pass(Workshop shop) {
    this.shop = shop;
    this.estate = shop.estate();
    this.sealed = new SealedIds(estate);
    this.holds = new Protection(estate, shop.journal());
  }

  /** Safe to start again after a failure at any point. */
  public void run(List<RequestState> requests) {
    new Rewrites(shop).settleAll();
    Terms terms = new Terms(estate);
    List<Job> jobs = requests.stream().flatMap(state -> job(state, terms).stream()).toList();
    if (jobs.isEmpty()) {
      return;
    }
    new Links(shop, jobs).learn();
    shop.reached(Workshop.Step.LINKS_SEALED);
    boolean byAge = !jobs.stream().allMatch(Job::hasIds) && shop.hasLifts();
    Survey survey =
        new Survey(
            estate, jobs.stream().map(Job::type).collect(toSet()), Job.together(jobs), byAge);
    Set<SubjectRef> found = found(survey, Job.together(jobs));
    jobs.forEach(job -> job.found(found));
    conclude(jobs.stream().filter(Job::isPlan).toList(), survey);

    List<Job> applies = rejectBulk(jobs.stream().filter(job -> !job.isPlan()).toList(), survey);
    suppress(applies);
    new Links(shop, applies).learnLateArrivals(survey);
    conclude(applies, survey);
  }

  private static Set<SubjectRef> found(Survey survey, Wanted everyone) {
    return survey.allFindings().values().stream()
        .flatMap(
            table ->
                table.matches().stream()
                    .flatMap(
                        match -> Stream.ofNullable(table.layout().verdict(match.key(), everyone))))
        .flatMap(verdict -> verdict.subjects().stream())
        .collect(toSet());
  }

  private Optional<Job> job(RequestState state, Terms terms) {
    Event.Accepted request = state.request();
    if (!estate.settings().subjects().containsKey(request.subjectType())) {
      return stall(
          state,
          Reason.UNKNOWN_SUBJECT_TYPE,
          "The request's subject type is no longer in the settings. Put it back.");
    }
    Optional<SealedIds.Contents> contents;
    try {
      contents = sealed.open(request);
    } catch (Refusal unreadable) {
      return stall(state, Reason.IDS_LOST, Faults.describe(unreadable));
    }
    if (contents.isPresent()) {
      return job(state, terms, contents.get());
    }
    // Also where the ids were lost, and another request has since erased the same people.
    if (state.appliedAt().isPresent()
        || (!request.dryRun()
            && request.subjects().stream()
                .allMatch(
                    person ->
                        shop.book()
                            .lastErasure(person)
                            .flatMap(RequestState::appliedAt)
                            .isPresent()))) {
      return Optional.of(Job.ofDigests(shop, terms, state));
    }
    return stall(
        state,
        Reason.IDS_LOST,
        "The request's sealed ids are gone. Restore _lethe/sealed, or send it again under a new"
            + " request_id.");
  }

  private Optional<Job> job(RequestState state, Terms terms, SealedIds.Contents contents) {
    IdColumns columns =
        idColumns.computeIfAbsent(
            estate.settings().subject(state.request().subjectType()),
            type -> new IdColumns(estate, type));
    Optional<String> objection =
        state.suppressed().isEmpty() ? columns.objection(contents.ids()) : Optional.empty();
    if (objection.isEmpty()) {
      return Optional.of(Job.ofIds(estate, terms, state, contents, columns));
    }
    shop.journal()
        .decide(
            List.of(
                Evidence.of(
                    state.request(), Outcome.rejected(Reason.IMPOSSIBLE_ID, objection.get()))));
    sealed.remove(state.request());
    return Optional.empty();
  }

  private Optional<Job> stall(RequestState state, Reason reason, String note) {
    Outcome whole =
        state.request().dryRun()
            ? Outcome.rejected(reason, note)
            : Outcome.ofRequest(
                Status.INCOMPLETE,
                state.tables(),
                reason,
                List.of(note),
                state.outcome().notCovered());
    shop.journal().decide(state.news(List.of(), whole));
    return Optional.empty();
  }

  private List<Job> rejectBulk(List<Job> jobs, Survey survey) {
    Map<Job, Outcome> rejected = new LinkedHashMap<>();
    List<Job> untouched = jobs.stream().filter(job -> job.state().suppressed().isEmpty()).toList();
    for (TableScope table : estate.tables()) {
      survey
          .findings(table)
          .ifPresent(
              found ->
                  Tally.of(found, inScope(untouched, table), holds)
                      .forEach(
                          (job, tally) ->
                              bulk(job, found, tally)
                                  .ifPresent(
                                      why ->
                                          rejected.putIfAbsent(
                                              job, Outcome.rejected(why.reason(), why.note())))));
    }
    shop.journal()
        .decide(
            rejected.entrySet().stream()
                .map(one -> Evidence.of(one.getKey().state().request(), one.getValue()))
                .toList());
    rejected.keySet().forEach(job -> sealed.remove(job.state().request()));
    return jobs.stream().filter(job -> !rejected.containsKey(job)).toList();
  }

  private static Optional<Obstacle> bulk(Job job, Findings found, Tally tally) {
    TableScope table = found.layout().scope();
    boolean tooMany = tally.remaining() > BULK_ROWS && tally.remaining() > found.rows() / 10;
    if (!tooMany
        || !job.hasIds()
        || job.state().request().allowBulk()
        || table.contract().erasure() == ErasureStrategy.NOT_APPLICABLE) {
      return Optional.empty();
    }
    return Optional.of(
        new Obstacle(
            Reason.BULK,
            "This would change "
                + Words.count(tally.remaining(), "row")
                + " of "
                + table.name()
                + ", over 10% of it. If that is meant, send a new request with allow_bulk."));
  }

  private void suppress(List<Job> jobs) {
    Hmac key = estate.keys().suppression();
    Instant now = shop.clock().instant();
    List<Suppression> records = new ArrayList<>();
    List<LongFunction<Event>> events = new ArrayList<>();
    for (Job job : jobs.stream().filter(Job::hasIds).toList()) {
      List<Suppression> own = new ArrayList<>();
      job.termsBySubject()
          .forEach((subject, terms) -> own.add(Suppression.of(key, subject, now, terms)));
      own.removeIf(suppression -> holds.covers(suppression.subject()));
      String digest = Hmac.sha256(Json.write(own.stream().map(Suppression::digests).toList()));
      if (job.state()
          .suppressed()
          .filter(
              earlier ->
                  earlier.digest().equals(digest)
                      && requireNonNullElse(earlier.unmatched(), List.of()).equals(job.unmatched()))
          .isEmpty()) {
        records.addAll(own);
        events.add(
            offset ->
                new Event.Suppressed(
                    job.state().id(),
                    own.size(),
                    digest,
                    estate.saltFingerprint(),
                    offset,
                    job.unmatched()));
      }
    }
    if (!events.isEmpty()) {
      shop.journal().confirm();
      long offset = shop.suppressions().publish(records);
      shop.reached(Workshop.Step.SUPPRESSED);
      shop.journal().decide(events.stream().map(event -> event.apply(offset)).toList());
    }
  }

  private void conclude(List<Job> jobs, Survey survey) {
    if (jobs.isEmpty()) {
      return;
    }
    Outcomes outcomes = new Outcomes(estate, holds, survey);
    Map<Job, List<Outcome>> tables = new LinkedHashMap<>();
    jobs.forEach(job -> tables.put(job, new ArrayList<>()));
    for (TableScope table : estate.tables()) {
      work(table, inScope(jobs, table), survey, outcomes)
          .forEach((job, outcome) -> requireNonNull(tables.get(job)).add(outcome));
    }
    List<Outcome.Gap> common = Gaps.of(estate, survey);
    List<Evidence> evidence = new ArrayList<>();
    tables.forEach(
        (job, own) -> {
          own.addAll(Outcomes.leftScope(job, own));
          evidence.addAll(
              job.state()
                  .news(
                      own,
                      outcomes.whole(
                          job,
                          own,
                          Stream.concat(Gaps.of(estate, job), common.stream()).toList())));
        });
    shop.journal().decide(evidence);
    shop.reached(Workshop.Step.RECORDED);
    jobs.stream()
        .map(Job::state)
        .filter(state -> !state.status().isPending())
        .forEach(state -> sealed.remove(state.request()));
  }

  private Map<Job, Outcome> work(
      TableScope table, List<Job> jobs, Survey survey, Outcomes outcomes) {
    Optional<Findings> surveyed = survey.findings(table);
    if (jobs.isEmpty() || surveyed.isEmpty()) {
      return jobs.stream().collect(toMap(job -> job, job -> outcomes.unseen(job, table)));
    }
    Findings last = surveyed.get();
    Map<Job, Obstacle> failures = new HashMap<>();
    if (!jobs.get(0).isPlan()
        && !holds.covers(table)
        && table.contract().erasure() != ErasureStrategy.NOT_APPLICABLE) {
      Optional<Obstacle> blind =
          holds.blindSpot(last, survey.reach()).map(why -> new Obstacle(Reason.LEGAL_HOLD, why));
      Tally.of(last, jobs, holds)
          .forEach(
              (job, tally) ->
                  whyNotNow(job, surveyed.get(), tally)
                      .or(() -> blind.filter(why -> tally.changeable() > 0))
                      .ifPresent(why -> failures.put(job, why)));
      TableErasure.Result result =
          new TableErasure(shop, holds, survey.search(table), last)
              .run(jobs.stream().filter(job -> !failures.containsKey(job)).toList());
      last = result.verified();
      failures.putAll(result.failures());
    }
    Map<Job, Outcome> results = new HashMap<>();
    for (Map.Entry<Job, Tally> one : Tally.of(last, jobs, holds).entrySet()) {
      results.put(
          one.getKey(),
          outcomes.seen(one.getKey(), last, one.getValue(), failures.get(one.getKey())));
    }
    return results;
  }

  private Optional<Obstacle> whyNotNow(Job job, Findings found, Tally tally) {
    TableScope table = found.layout().scope();
    if (shop.book().openRewrites().stream().anyMatch(begun -> begun.table().equals(table.name()))) {
      return Optional.of(
          new Obstacle(
              Reason.REWRITE_FAILED,
              "The outcome of an earlier rewrite cannot be settled. Check that the table can be"
                  + " written."));
    }
    return job.unlearntFrom(estate, table)
        .map(
            why ->
                new Obstacle(
                    Reason.LINK_SOURCE,
                    "The table is left as it is until its links can be learnt: " + why))
        .or(() -> bulk(job, found, tally));
  }

  private static List<Job> inScope(List<Job> jobs, TableScope table) {
    return jobs.stream().filter(job -> table.isInScopeOf(job.type())).toList();
  }
}
