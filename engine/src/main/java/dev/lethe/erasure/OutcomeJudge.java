package dev.lethe.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.ScreenedEvents;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Obstacle;
import dev.lethe.shredding.KeyDeletions;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Unowned;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import dev.lethe.targets.Tally;
import dev.lethe.targets.Target;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what was found and done into statuses. Success is what is left when nothing else fits. */
final class OutcomeJudge {
  private record Stop(Status status, Obstacle why) {
    Stop(Status status, Reason reason, String note) {
      this(status, new Obstacle(reason, note));
    }
  }

  private final Deployment deployment;
  private final ActiveHolds holds;
  private final Supplier<String> contracts;
  private final Map<Job, List<Outcome>> byJob = new LinkedHashMap<>();

  private final Map<Job, KeyDeletions.Left> keysLeft = new HashMap<>();

  OutcomeJudge(Deployment deployment, ActiveHolds holds, List<Job> jobs) {
    this.deployment = deployment;
    this.holds = holds;
    this.contracts = Suppliers.memoize(deployment::digest);
    jobs.forEach(job -> byJob.put(job, new ArrayList<>()));
  }

  /** Adds the outcome of a target that is missing or could not be read. */
  void unseen(Job job, Target target) {
    requireNonNull(byJob.get(job)).add(ofUnseen(job, target));
  }

  /**
   * Adds the outcome of a target from its last search, and from what kept the job from changing it.
   */
  void seen(Job job, Target target, Search.Found last, Tally tally, @Nullable Obstacle failure) {
    requireNonNull(byJob.get(job)).add(ofSeen(job, target, last, tally, failure));
  }

  void keysLeft(Job job, KeyDeletions.Left left) {
    keysLeft.put(job, left);
  }

  /** What the ledger must add for all the jobs, once every target has had its turn. */
  List<Event> evidence(LedgerState book, List<Outcome.Gap> common, Proof.Result proof) {
    List<Event> evidence = new ArrayList<>();
    ProofFindings.of(deployment, book, byJob.keySet(), proof, holds, ProofRecord.Stage.ERASURE)
        .forEach(
            (job, found) -> {
              List<Outcome> tables = requireNonNull(byJob.get(job));
              tables.addAll(leftScope(job, tables, found));
              evidence.addAll(whole(job, tables, common, found));
            });
    return ScreenedEvents.of(
        book, evidence, ProofFindings.screenOf(deployment, byJob.keySet())::of);
  }

  private Outcome ofUnseen(Job job, Target target) {
    Outcome counts = counts(job, target, Tally.NONE);
    if (target.search() instanceof Search.Unreadable unreadable) {
      return counts.as(
          Status.INCOMPLETE, unreadable.why().reason(), List.of(unreadable.why().note()));
    }
    return target.scope().contract().enabled()
        ? counts.as(
            Status.TABLE_NOT_FOUND,
            Reason.TABLE_MISSING,
            Stream.concat(
                    Stream.of(((Search.Missing) target.search()).note()),
                    OutcomeNotes.inCatalog(deployment, target.scope()).stream())
                .toList())
        : counts.as(
            Status.NOT_APPLICABLE,
            null,
            List.of("The contract is disabled, and the table does not exist."));
  }

  private Outcome ofSeen(
      Job job, Target target, Search.Found last, Tally tally, @Nullable Obstacle failure) {
    TableScope table = target.scope();
    CoverageCheck.Assessment reach = last.assess(job.knowledge());
    long searched = ((Search.Found) target.search()).version();
    long before =
        job.state()
            .table(target.name())
            .map(Outcome::versionBefore)
            .orElse(Math.min(searched, job.state().rewritten(target.name()).firstBase()));
    Outcome counts = counts(job, target, tally).withVersions(before, last.version());
    List<String> notes = new ArrayList<>(reach.notes());
    notes.addAll(OutcomeNotes.of(deployment, job, table, last));

    Stop stop = stop(job, table, reach, tally, failure);
    if (stop != null) {
      notes.add(0, stop.why().note());
      if (!holds.covers(table)) {
        reach.obstacles().forEach(obstacle -> notes.add(obstacle.note()));
      }
      return counts.as(stop.status(), stop.why().reason(), notes.stream().distinct().toList());
    }
    if (table.contract().erasure() == ErasureStrategy.NOT_APPLICABLE) {
      return counts.as(Status.NOT_APPLICABLE, null, notes).withRemaining(0);
    }
    if (job.lacksLinksFor(table)) {
      notes.add(
          "The table is reached only by a link, and for at least one subject no value of it is"
              + " known that is theirs alone.");
    }
    if (counts.rowsMatched() > 0 || counts.rowsChanged() > 0) {
      return counts.as(job.isPlan() ? Status.PLANNED : Status.APPLIED, null, notes);
    }
    return counts.as(job.lacksLinksFor(table) ? Status.LINK_UNKNOWN : Status.NO_MATCH, null, notes);
  }

  /** What keeps a table from being done with, the gravest first. */
  private @Nullable Stop stop(
      Job job,
      TableScope table,
      CoverageCheck.Assessment reach,
      Tally tally,
      @Nullable Obstacle failure) {
    if (holds.covers(table)) {
      return new Stop(Status.HELD, Reason.LEGAL_HOLD, "The table is under a legal hold.");
    }
    if (!reach.obstacles().isEmpty()) {
      Obstacle first = reach.obstacles().get(0);
      return new Stop(
          first.reason() == Reason.CONTRACT_MISMATCH ? Status.INCOMPLETE : Status.UNREACHABLE,
          first);
    }
    if (table.contract().erasure() == ErasureStrategy.NOT_APPLICABLE) {
      String why =
          "Rows match, and the contract's erasure strategy is not_applicable. Choose another.";
      return table.hasPersonalFields() && tally.matched() > 0
          ? new Stop(Status.NOT_APPLICABLE, Reason.ERASURE_OFF, why)
          : null;
    }
    if (failure != null && failure.reason() == Reason.LEGAL_HOLD) {
      return new Stop(Status.HELD, failure);
    }
    Optional<String> unowned = Unowned.obstacle(table, job.type());
    if (unowned.isPresent() && tally.changeable() > 0) {
      return new Stop(Status.INCOMPLETE, Reason.UNOWNED_COLUMN, unowned.get());
    }
    if (failure != null) {
      return new Stop(Status.INCOMPLETE, failure);
    }
    if (!job.isPlan() && tally.changeable() > 0) {
      String why =
          "A fresh query still finds personal values. Look for a writer that puts them back.";
      return new Stop(Status.INCOMPLETE, Reason.VALUES_REMAIN, why);
    }
    String why = "Rows that name someone under a legal hold are left as they are.";
    return tally.held() > 0 ? new Stop(Status.HELD, Reason.LEGAL_HOLD, why) : null;
  }

  private List<? extends Event> whole(
      Job job, List<Outcome> tables, List<Outcome.Gap> common, ProofFindings found) {
    KeyDeletions.Left keys = keysLeft.getOrDefault(job, KeyDeletions.Left.NOTHING);
    List<Outcome.Gap> gaps = new ArrayList<>(found.gaps());
    job.gaps(deployment).forEach(gaps::add);
    gaps.addAll(common);
    List<String> blocked = tables.stream().filter(Outcome::blocks).map(Outcome::table).toList();
    boolean held =
        keys.held()
            || found.isHeld()
            || job.subjects().stream().anyMatch(holds::covers)
            || tables.stream().anyMatch(table -> table.status() == Status.HELD);
    List<String> notes = new ArrayList<>();
    if (tables.isEmpty()) {
      notes.add(
          "No table has both personal fields and a column of this subject type. Run 'lethe check'"
              + " to see why.");
    }
    if (!blocked.isEmpty()) {
      notes.add(
          (job.isPlan() ? "An apply would stay incomplete because of " : "Unfinished: ")
              + String.join(", ", blocked)
              + ".");
    }
    if (held) {
      notes.add(
          "A legal hold covers some of this request. That part resumes when the hold is released.");
    }
    if (keys.problem() != null) {
      gaps.add(new Outcome.Gap("person_keys", null));
      notes.add(keys.problem());
    }
    int unmatched = job.unmatched().size();
    if (unmatched > 0 && unmatched < job.subjects().size()) {
      notes.add(
          unmatched
              + " of the "
              + job.subjects().size()
              + " subjects matched no row. After an apply, 'lethe evidence find' tells for each"
              + " id.");
    }
    notes.addAll(found.notes());
    notes.addAll(OutcomeNotes.of(deployment, job));
    notes.addAll(holds.warnings());
    Lifecycle life = Lifecycle.of(job.state()).proven(found.record());
    return job.waiting().isPresent()
        ? life.plannedWhileWaiting(
            job.waiting().get(),
            deployment.settings().erasure(),
            contracts.get(),
            tables,
            notes,
            gaps)
        : life.searched(tables, held, notes, gaps);
  }

  /** Closes the earlier outcomes of tables that the contracts and settings no longer reach. */
  private static List<Outcome> leftScope(Job job, List<Outcome> inScope, ProofFindings found) {
    Set<String> names = inScope.stream().map(Outcome::table).collect(toSet());
    String note = "The contracts or settings have changed, and the table is no longer in scope.";
    String why =
        "Its rows were erased, and it left the scope before its old files were removed. Put its"
            + " contract and settings back.";
    List<Outcome> left = new ArrayList<>();
    for (Outcome old : job.state().tables()) {
      if (!names.contains(old.table())) {
        left.add(
            isStranded(old, names) && found.lost(requireNonNull(old.table()), why)
                ? old.as(Status.INCOMPLETE, Reason.CONTRACT_MISMATCH, List.of(note, why))
                : old.as(Status.NOT_APPLICABLE, null, List.of(note)));
      }
    }
    return left;
  }

  /** The proof is no stand-in for a purge: it knows only some values, and may be off. */
  private static boolean isStranded(Outcome old, Set<String> inScope) {
    // A copy gets a longer name when a second one is declared in its place.
    return old.rowsChanged() > 0
        && old.status() != Status.NOT_APPLICABLE
        && !Lifecycle.areFilesGone(old)
        && inScope.stream().noneMatch(name -> name.startsWith(old.table() + ":"));
  }

  private static Outcome counts(Job job, Target target, Tally tally) {
    TableScope table = target.scope();
    RequestState.Rewritten rewritten = job.state().rewritten(target.name());
    return new Outcome(
            target.name(),
            Status.INCOMPLETE,
            Words.of(table.contract().erasure().effective()),
            rewritten.unfindable() + tally.matched(),
            rewritten.rows(),
            tally.remaining(),
            null,
            null,
            table.contract().version(),
            null,
            List.of(),
            List.of())
        .withRewriter(job.state().rewriter(target.name()).orElse(null));
  }
}
