package dev.lethe.purge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.lethe.erasure.Recheck;
import dev.lethe.erasure.Workshop;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.journal.Journal;
import dev.lethe.journal.Retries;
import dev.lethe.lake.internal.Clones;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Retention;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.search.Findings;
import dev.lethe.search.Obstacle;
import dev.lethe.search.Reach;
import dev.lethe.search.Survey;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Wanted;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Purges the applied requests that are due. They share one sweep of each table. */
public final class Purger {
  private static final Logger LOG = LoggerFactory.getLogger(Purger.class);

  private final Workshop shop;
  private final Estate estate;
  private final RequestBook book;
  private final Retries retries = new Retries(Duration.ofSeconds(5));
  private final Map<String, Long> swept = new HashMap<>();

  public Purger(Workshop shop) {
    this.shop = shop;
    this.estate = shop.estate();
    this.book = shop.book();
  }

  /** Purges a table after a deletion by retention, and answers the run's next evidence. */
  public static Retention purge(Workshop shop, Retention run, Instant deletedAt) {
    TableScope scope = shop.estate().table(run.table());
    long version = requireNonNull(run.version());
    if (!run.filesPurged()) {
      if (keepsHeldSubject(shop.book(), scope)) {
        return run.as(run.status(), false, version, List.of(FilePurge.KEEPS_HELD_ROWS));
      }
      version =
          new FilePurge(shop, scope, new Clones(shop.estate())).purgeExpired(version, run.cutoff());
    }
    Optional<String> log = new LogPurge(shop, scope).obstacle(version, deletedAt);
    if (log.isEmpty() && run.filesPurged()) {
      new FilePurge(shop, scope, new Clones(shop.estate())).sweep(version, run.cutoff());
    }
    return run.as(
        log.isEmpty() ? Retention.Result.PURGED : run.status(),
        true,
        version,
        log.stream().toList());
  }

  public void retryNow() {
    retries.forgetAll();
  }

  /** Whether a table with this outcome still has old files to lose. */
  static boolean hasOldFiles(Outcome table) {
    return isUnpurged(table) && table.reason() != Reason.LOG_HOLDS_VALUES;
  }

  static boolean isHeld(RequestState state, Holds holds) {
    return state.request().subjects().stream().anyMatch(holds::covers);
  }

  private static boolean isUnpurged(Outcome table) {
    return table.status() == Status.APPLIED || table.status() == Status.NO_MATCH;
  }

  /** With {@code all}, the requests that are not yet due go too. */
  public void run(boolean all) {
    Instant now = shop.clock().instant();
    List<RequestState> due =
        book.unfinished(Status.APPLIED::equals).stream()
            .filter(
                state ->
                    all
                        || (!now.isBefore(
                                state
                                    .appliedAt()
                                    .orElseThrow()
                                    .plus(estate.settings().purge().after()))
                            && retries.isDue(state.id(), now)))
            .toList();
    if (!due.isEmpty()) {
      purge(due.stream().filter(this::isReady).toList());
      due.stream()
          .filter(state -> state.status() == Status.APPLIED)
          .forEach(state -> retries.later(state.id(), now));
    }
  }

  private boolean isReady(RequestState state) {
    SubjectType type = estate.settings().subjects().get(state.request().subjectType());
    Set<String> inScope =
        estate.tables().stream()
            .filter(table -> type != null && table.isInScopeOf(type))
            .map(TableScope::name)
            .collect(toSet());
    boolean sameScope =
        inScope.stream().allMatch(name -> state.table(name).isPresent())
            && state.tables().stream()
                .filter(Purger::isUnpurged)
                .allMatch(table -> inScope.contains(table.table()));
    if (isHeld(state, book.holds())) {
      note(
          state,
          List.of(),
          Status.APPLIED,
          Reason.LEGAL_HOLD,
          List.of("A subject is under a legal hold, so the purge waits."));
    } else if (!sameScope) {
      note(
          state,
          List.of(),
          Status.INCOMPLETE,
          Reason.TABLES_UNFINISHED,
          List.of("The tables in scope have changed, so they are searched again."));
    }
    return sameScope && !isHeld(state, book.holds());
  }

  private void purge(List<RequestState> requests) {
    Map<RequestState, List<Outcome>> outcomes = new LinkedHashMap<>();
    requests.forEach(state -> outcomes.put(state, new ArrayList<>(state.tables())));
    List<RequestState> withFiles =
        requests.stream()
            .filter(state -> state.tables().stream().anyMatch(Purger::hasOldFiles))
            .toList();
    Clones clones = new Clones(estate);
    if (!withFiles.isEmpty()) {
      purgeFiles(withFiles, outcomes, clones);
    }
    Map<String, Optional<Obstacle>> logs = new HashMap<>();
    outcomes.forEach(
        (state, tables) ->
            tables.replaceAll(
                table ->
                    table.reason() == Reason.LOG_HOLDS_VALUES
                        ? logs.computeIfAbsent(
                                table.table() + "@" + table.versionAfter(),
                                key -> purgeLog(state, table, clones))
                            .map(why -> waiting(table, why.reason(), why.note()))
                            .orElseGet(() -> table.as(Status.PURGED, null, lastingNotes(table)))
                        : table));
    List<Evidence> evidence = new ArrayList<>();
    outcomes.forEach(
        (state, tables) -> {
          List<Outcome> left = tables.stream().filter(Purger::isUnpurged).toList();
          List<String> notes =
              left.stream()
                  .map(
                      table ->
                          table.table()
                              + ": "
                              + table.notes().stream().findFirst().orElse("It is not purged yet."))
                  .toList();
          if (state.status() == Status.APPLIED) {
            evidence.addAll(
                state.news(
                    tables,
                    state
                        .outcome()
                        .as(
                            left.isEmpty() ? Status.PURGED : Status.APPLIED,
                            left.isEmpty() ? null : left.get(0).reason(),
                            notes)));
          }
        });
    shop.journal().decide(evidence);
  }

  private void purgeFiles(
      List<RequestState> requests, Map<RequestState, List<Outcome>> outcomes, Clones clones) {
    Set<SubjectType> types =
        requests.stream()
            .map(state -> estate.settings().subject(state.request().subjectType()))
            .collect(toSet());
    Set<SubjectRef> subjects =
        requests.stream().flatMap(state -> state.request().subjects().stream()).collect(toSet());
    Wanted people = shop.suppressed().only(subjects::contains);
    Survey survey = new Survey(estate, types, people, shop.hasLifts());
    List<Reach.Knowledge> known =
        types.stream().map(type -> shop.knownByDigests(type, subjects)).toList();
    Recheck recheck = new Recheck(shop);
    for (TableScope table : estate.tables()) {
      List<RequestState> here =
          requests.stream()
              .filter(state -> state.table(table.name()).filter(Purger::hasOldFiles).isPresent())
              .toList();
      if (!here.isEmpty()) {
        long verified =
            here.stream()
                .mapToLong(
                    state ->
                        requireNonNullElse(
                            state.table(table.name()).orElseThrow().versionAfter(), 0L))
                .max()
                .orElseThrow();
        UnaryOperator<Outcome> result =
            purgeFiles(table, verified, survey, people, known, recheck, clones);
        here.forEach(
            state ->
                requireNonNull(outcomes.get(state))
                    .replaceAll(old -> table.name().equals(old.table()) ? result.apply(old) : old));
      }
    }
    recheck.reopen();
  }

  private UnaryOperator<Outcome> purgeFiles(
      TableScope table,
      long verified,
      Survey survey,
      Wanted people,
      List<Reach.Knowledge> known,
      Recheck recheck,
      Clones clones) {
    if (keepsHeldSubject(book, table)) {
      return old -> waiting(old, Reason.LEGAL_HOLD, FilePurge.KEEPS_HELD_ROWS);
    }
    if (shop.isHeld(table.name())) {
      return old ->
          waiting(old, Reason.LEGAL_HOLD, "The table is under a legal hold, so the purge waits.");
    }
    try {
      Findings found =
          survey
              .findings(table)
              .orElseThrow(
                  () ->
                      new Refusal(
                          survey
                              .failure(table)
                              .map(Obstacle::note)
                              .orElse("The table is missing.")));
      // Otherwise a RESTORE could have brought the people back unseen.
      survey
          .reach()
          .keyProblem(found, known.stream().filter(one -> table.isInScopeOf(one.type())).toList())
          .ifPresent(
              problem -> {
                throw new Refusal(problem);
              });
      long kept = new FilePurge(shop, table, clones).purge(verified, survey.search(table), people);
      return old ->
          waiting(old, Reason.LOG_HOLDS_VALUES, "The log is not checked yet.")
              .withVersions(old.versionBefore(), kept);
    } catch (FilePurge.Returned returned) {
      recheck.note(returned.found, people);
      return old ->
          waiting(
              old,
              Reason.VALUES_RETURNED,
              "An erased person is back in the table, so the purge waits.");

    } catch (RuntimeException failure) {
      Journal.rethrowIfGeneral(failure);
      Obstacle why = failed(Reason.PURGE_FAILED, failure);
      return old -> waiting(old, why.reason(), why.note());
    }
  }

  private static boolean keepsHeldSubject(RequestBook book, TableScope table) {
    return book.unfinished(status -> true).stream()
        .filter(
            state ->
                state
                    .table(table.name())
                    .filter(
                        outcome ->
                            outcome.rowsChanged() > 0
                                && outcome.status() != Status.PURGED
                                && outcome.reason() != Reason.LOG_HOLDS_VALUES)
                    .isPresent())
        .anyMatch(state -> isHeld(state, book.holds()));
  }

  /** Empty once nothing is left to wait for. */
  private Optional<Obstacle> purgeLog(RequestState state, Outcome table, Clones clones) {
    String name = requireNonNull(table.table());
    long version = requireNonNull(table.versionAfter());
    try {
      Optional<String> obstacle =
          shop.isHeld(name)
              ? Optional.of("The table is under a legal hold, so its log is left as it is.")
              : new LogPurge(shop, estate.table(name))
                  .obstacle(version, state.appliedAt().orElseThrow());
      // The wait for a log can take weeks, in which other files may have come.
      if (obstacle.isEmpty() && state.table(name).filter(Purger::hasOldFiles).isEmpty()) {
        new FilePurge(shop, estate.table(name), clones).sweep(version, null);
      }
      return obstacle.map(why -> new Obstacle(Reason.LOG_HOLDS_VALUES, why));
    } catch (RuntimeException failure) {
      Journal.rethrowIfGeneral(failure);
      return Optional.of(failed(Reason.LOG_HOLDS_VALUES, failure));
    }
  }

  /** Looks for orphans in purged tables: once after each purge or, when asked, in all of them. */
  public void sweep(boolean all) {
    Map<String, Long> purged = new HashMap<>();
    book.all().stream()
        .flatMap(state -> state.tables().stream())
        .filter(table -> table.status() == Status.PURGED)
        .forEach(
            table ->
                purged.merge(
                    requireNonNull(table.table()),
                    requireNonNull(table.versionAfter()),
                    Math::max));
    Clones clones = new Clones(estate);
    purged.forEach(
        (name, version) -> {
          try {
            if ((all || !version.equals(swept.get(name)))
                && !shop.isHeld(name)
                && estate.findTable(name).isPresent()) {
              new FilePurge(shop, estate.table(name), clones).sweep(version, null);
              swept.put(name, version);
            }
          } catch (RuntimeException failure) {
            Journal.rethrowIfGeneral(failure);
            LOG.warn("{} could not be swept for orphans: {}", name, Faults.describe(failure));
          }
        });
  }

  private void note(
      RequestState state, List<Outcome> tables, Status status, Reason reason, List<String> notes) {
    shop.journal().decide(state.news(tables, state.outcome().as(status, reason, notes)));
  }

  private static Obstacle failed(Reason otherwise, Exception failure) {
    return failure instanceof FilePurge.Blocked blocked
        ? new Obstacle(blocked.reason, Faults.describe(blocked))
        : new Obstacle(
            otherwise, "The purge failed, and is tried again: " + Faults.describe(failure));
  }

  private static Outcome waiting(Outcome table, Reason reason, String why) {
    return table.as(
        table.status(),
        reason,
        Stream.concat(Stream.of(why), lastingNotes(table).stream()).toList());
  }

  // The first note of an outcome with a reason explains that reason, and goes with it.
  private static List<String> lastingNotes(Outcome table) {
    return table.notes().stream().skip(table.reason() == null ? 0 : 1).toList();
  }
}
