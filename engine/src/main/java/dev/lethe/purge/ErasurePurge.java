package dev.lethe.purge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import dev.lethe.erasure.SecondProof;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Obstacle;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.SubjectRef;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.PeopleReturned;
import dev.lethe.targets.ReturnedPeople;
import dev.lethe.targets.Search;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Purges applied requests: first each target's old files, then its log, and then it proves. */
final class ErasurePurge {
  private final EraserTerm term;

  private final ErasedPeople erased;
  private final TargetKind kinds;
  private final SecondProof proof;

  private final Map<String, Long> swept = new HashMap<>();

  ErasurePurge(EraserTerm term, TargetKind kinds, Proof proof) {
    this.proof = new SecondProof(term, proof);
    this.term = term;
    this.erased = new ErasedPeople(term);
    this.kinds = kinds;
  }

  void run(List<RequestState> due) {
    List<Target> targets = kinds.open(TargetKind.Query.NOBODY);
    purge(due.stream().filter(state -> isReady(state, targets)).toList(), targets);
  }

  private boolean isReady(RequestState state, List<Target> targets) {
    if (Lifecycle.of(state).isHeldBy(term.book().holds())) {
      term.ledger().decide(Lifecycle.of(state).purgeHeld());
      return false;
    }
    SubjectType type = term.settings().subjects().get(state.request().subjectType());
    Set<String> inScope =
        targets.stream()
            .filter(target -> type != null && target.scope().isInScopeOf(type))
            .map(Target::name)
            .collect(Collectors.toSet());
    boolean sameScope =
        inScope.stream().allMatch(name -> state.table(name).isPresent())
            && state.tables().stream()
                .filter(Lifecycle::isUnpurged)
                .allMatch(table -> inScope.contains(table.table()));
    if (!sameScope) {
      term.ledger().decide(Lifecycle.of(state).scopeChanged());
    }
    return sameScope;
  }

  private void purge(List<RequestState> requests, List<Target> targets) {
    Map<String, UnaryOperator<Outcome>> files =
        removeFiles(
            requests.stream()
                .filter(state -> state.tables().stream().anyMatch(Lifecycle::hasOldFiles))
                .toList());
    Map<String, Target> byName =
        targets.stream().collect(Collectors.toMap(Target::name, target -> target));
    Map<String, Optional<Obstacle>> logs = new HashMap<>();
    List<Evidence> evidence = new ArrayList<>();
    Map<RequestState, List<Outcome>> toProve = new LinkedHashMap<>();

    // Removing files has reopened the requests whose people are back.
    for (RequestState state : requests.stream().filter(Lifecycle.Work.PURGE::isOwed).toList()) {
      List<Outcome> tables = new ArrayList<>();
      Map<String, Obstacle> waits = new HashMap<>();
      for (Outcome before : state.tables()) {
        Outcome table =
            Lifecycle.hasOldFiles(before)
                ? requireNonNull(files.get(before.table())).apply(before)
                : before;
        tables.add(table);
        if (awaitsLog(table)) {
          logs.computeIfAbsent(
                  table.table() + "@" + table.versionAfter(),
                  key -> remains(requireNonNull(byName.get(table.table())), state, table))
              .ifPresent(why -> waits.put(table.table(), why));
        }
      }
      if (waits.isEmpty() && tables.stream().noneMatch(Lifecycle::hasOldFiles)) {
        toProve.put(state, tables);
      } else {
        evidence.addAll(Lifecycle.of(state).purgeRan(settled(tables, waits)));
      }
    }
    term.ledger().decide(evidence);
    prove(toProve, byName);

    SealedProfiles profiles = new SealedProfiles(term.deployment());
    requests.stream()
        .filter(state -> !SealedProfiles.isKeptAt(state.status()))
        .forEach(state -> profiles.destroy(state.request()));
  }

  private static boolean awaitsLog(Outcome table) {
    return Lifecycle.isUnpurged(table) && Lifecycle.areFilesGone(table);
  }

  /** A table whose old files are gone is purged, unless it has something to wait for. */
  private static List<Outcome> settled(List<Outcome> tables, Map<String, Obstacle> waits) {
    return tables.stream()
        .map(
            table -> {
              Obstacle why = waits.get(table.table());
              return !awaitsLog(table)
                  ? table
                  : why == null ? table.purged() : table.awaitingPurge(why.reason(), why.note());
            })
        .toList();
  }

  /** Only the proof can end a purge. It is made once no table has anything left to do. */
  private void prove(Map<RequestState, List<Outcome>> tables, Map<String, Target> targets) {
    List<Evidence> evidence = new ArrayList<>();
    proof
        .run(List.copyOf(tables.keySet()), targets)
        .forEach(
            (state, conclusion) ->
                evidence.addAll(
                    concluded(
                        state,
                        settled(
                            Lists.transform(
                                requireNonNull(tables.get(state)),
                                table -> afterProof(table, conclusion)),
                            conclusion.waits()),
                        conclusion)));
    term.ledger().decide(evidence);
  }

  /** A table that has lost more files to the proof waits for what is left of those too. */
  private static Outcome afterProof(Outcome table, SecondProof.Conclusion conclusion) {
    Long kept = conclusion.kept().get(table.table());
    if (kept == null
        || !conclusion.waits().containsKey(table.table())
        || !Lifecycle.areFilesGone(table)) {
      return table;
    }
    return (table.status() == Status.PURGED ? table.as(Status.APPLIED, null, table.notes()) : table)
        .withFilesGone(kept);
  }

  private static List<Evidence> concluded(
      RequestState state, List<Outcome> tables, SecondProof.Conclusion conclusion) {
    ProofFindings found = conclusion.found();
    Lifecycle life = Lifecycle.of(state).proven(found.record());
    if (conclusion.isInCurrentData()) {
      return life.foundAgain(tables, found.notes());
    }
    if (found.blocks()) {
      List<String> notes = new ArrayList<>();
      conclusion.waits().forEach((table, why) -> notes.add(table + ": " + why.note()));
      notes.addAll(found.notes());
      return life.unproven(
          tables,
          conclusion.waits().values().stream()
              .map(Obstacle::reason)
              .findFirst()
              .orElse(found.reason()),
          notes);
    }
    return found.isHeld()
        ? life.unproven(
            tables,
            Reason.LEGAL_HOLD,
            List.of("A table under a legal hold has the person, so the purge waits."))
        : life.purgeRan(tables);
  }

  /**
   * The requests share one turn at each target. Answers what that does to its outcomes, by its
   * name.
   */
  private Map<String, UnaryOperator<Outcome>> removeFiles(List<RequestState> requests) {
    if (requests.isEmpty()) {
      return Map.of();
    }
    Set<SubjectType> types =
        requests.stream()
            .map(state -> term.settings().subject(state.request().subjectType()))
            .collect(Collectors.toSet());
    Set<SubjectRef> subjects =
        requests.stream()
            .flatMap(state -> state.request().subjects().stream())
            .collect(Collectors.toSet());
    List<CoverageCheck.Knowledge> known =
        types.stream().map(type -> erased.knownByDigests(type, subjects)).toList();
    ReturnedPeople returns = new ReturnedPeople(term.ledger());
    Map<String, UnaryOperator<Outcome>> results = new HashMap<>();
    for (Target target :
        kinds.open(
            new TargetKind.Query(
                types, erased.suppressed().only(subjects::contains), erased.dependOnAge()))) {
      requests.stream()
          .flatMap(state -> state.table(target.name()).stream())
          .filter(Lifecycle::hasOldFiles)
          .mapToLong(table -> requireNonNullElse(table.versionAfter(), 0L))
          .max()
          .ifPresent(
              verified ->
                  results.put(target.name(), removeFiles(target, verified, known, returns)));
    }
    returns.reopen();
    return results;
  }

  private UnaryOperator<Outcome> removeFiles(
      Target target, long verified, List<CoverageCheck.Knowledge> known, ReturnedPeople returns) {
    if (erased.oldFilesKeepHeldSubject(target.name())) {
      return old -> old.awaitingPurge(Reason.LEGAL_HOLD, ActiveHolds.KEEPS_HELD_ROWS);
    }
    if (erased.isTableHeld(target.name())) {
      return old ->
          old.awaitingPurge(
              Reason.LEGAL_HOLD, "The table is under a legal hold, so the purge waits.");
    }
    try {
      requireSearchable(target, known);
      long kept = target.oldData().removeFiles(verified);
      return old -> old.withFilesGone(kept);
    } catch (PeopleReturned returned) {
      returns.note(target.name(), returned.rows());
      return old ->
          old.awaitingPurge(
              Reason.VALUES_RETURNED, "An erased person is back in the table, so the purge waits.");
    } catch (RuntimeException failure) {
      Obstacle why = failed(failure, Reason.PURGE_FAILED);
      return old -> old.awaitingPurge(why.reason(), why.note());
    }
  }

  // Otherwise a RESTORE could have brought the people back unseen.
  private static void requireSearchable(Target target, List<CoverageCheck.Knowledge> known) {
    Search search = target.search();
    if (!(search instanceof Search.Found found)) {
      throw new Refusal(
          search instanceof Search.Unreadable unreadable
              ? unreadable.why().note()
              : "The table is missing.");
    }
    found
        .keyProblem(known.stream().filter(one -> target.scope().isInScopeOf(one.type())).toList())
        .ifPresent(
            problem -> {
              throw new Refusal(problem);
            });
  }

  /** What a target whose old files are gone still waits for, if anything. */
  private Optional<Obstacle> remains(Target target, RequestState state, Outcome table) {
    long kept = requireNonNull(table.versionAfter());
    try {
      Optional<String> remains =
          erased.isTableHeld(target.name())
              ? Optional.of("The table is under a legal hold, so its log is left as it is.")
              : target.oldData().remains(kept, state.appliedAt().orElseThrow(), Set.of());
      // The wait for a log can take weeks, in which other files may have come.
      if (remains.isEmpty()
          && state.table(target.name()).filter(Lifecycle::hasOldFiles).isEmpty()) {
        target.oldData().sweep(kept);
      }
      return remains.map(why -> new Obstacle(Reason.LOG_HOLDS_VALUES, why));
    } catch (RuntimeException failure) {
      return Optional.of(failed(failure, Reason.LOG_HOLDS_VALUES));
    }
  }

  void sweep(boolean all) {
    Map<String, Long> purged = term.book().purgedTables();
    for (Target target : kinds.open(TargetKind.Query.NOBODY)) {
      Long version = purged.get(target.name());
      try {
        if (version != null
            && (all || !version.equals(swept.get(target.name())))
            && !erased.isTableHeld(target.name())) {
          target.oldData().sweep(version);
          swept.put(target.name(), version);
        }
      } catch (RuntimeException failure) {
        Interrupted.rethrow(failure);
        LoggerFactory.getLogger(ErasurePurge.class)
            .warn(
                "{} could not be swept for orphans: {}",
                target.name(),
                term.ledger().screened(Faults.describe(failure)));
      }
    }
  }

  private static Obstacle failed(RuntimeException failure, Reason otherwise) {
    Interrupted.rethrow(failure);
    return Blocked.obstacle(failure, otherwise, "The purge failed, and is tried again: ");
  }
}
