package dev.lethe.hold;

import com.google.common.collect.Sets;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.link.IdSpaces;
import dev.lethe.request.EraserLedger;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Findings;
import dev.lethe.search.Match;
import dev.lethe.search.Matches;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the holds keep, for as long as none is placed or released. */
public final class ActiveHolds {
  public static final String KEEPS_HELD_ROWS =
      "The old files also hold a subject who is under a legal hold, so the purge waits.";

  public static final String KEEPS_STRANGERS =
      "A hold on subjects also keeps the rows of strangers who have the same ids. ";

  private final Deployment deployment;
  private final Holds holds;
  private final HeldTables tables;
  private final HeldSubjects subjects;
  private final Map<String, Boolean> heldTables = new ConcurrentHashMap<>();

  /** Learns what it can of the held tables and people, and records what is new for the streams. */
  public ActiveHolds(Deployment deployment, EraserLedger ledger) {
    this.deployment = deployment;
    this.holds = ledger.book().holds();
    this.tables = new HeldTables(deployment, holds);
    this.subjects = new HeldSubjects(deployment, holds.active());
    List<Event.HoldPlaced> grown = new ArrayList<>(subjects.grown());
    holds.active().stream()
        .map(Holds.Hold::placed)
        .filter(hold -> !tables.pinned(hold).equals(hold))
        .map(tables::pinned)
        .forEach(grown::add);
    if (!grown.isEmpty()) {
      ledger.extendHolds(grown);
    }
  }

  public boolean covers(TableScope table) {
    return heldTables.computeIfAbsent(table.name(), tables::covers);
  }

  public boolean isOnSubjects() {
    return !subjects.isEmpty();
  }

  public boolean covers(SubjectRef subject) {
    return holds.covers(subject);
  }

  /** What may be done to the rows with this key. A row that names a held person stays whole. */
  public @Nullable Verdict allowed(
      KeyJudge layout, List<@Nullable Object> key, SubjectMatcher wanted) {
    return covers(layout.scope()) || (!subjects.isEmpty() && layout.names(key, subjects.people()))
        ? null
        : layout.verdict(key, wanted.only(person -> !covers(person)));
  }

  public Optional<String> blindSpot(Findings found, CoverageCheck reach) {
    return subjects.isEmpty() ? Optional.empty() : subjects.blindSpot(found, reach);
  }

  /**
   * The same for a place that has no snapshot: only what could not be learnt of the held people.
   */
  public Optional<String> blindSpot(TableScope scope) {
    return subjects.unlearnt(scope);
  }

  public List<String> warnings() {
    return Stream.concat(
            tables.lost().stream().map(HeldTables::lostNote),
            subjects.types().stream()
                .flatMap(type -> IdSpaces.objection(deployment, type).stream())
                .map(why -> KEEPS_STRANGERS + why))
        .toList();
  }

  /** Those of these people who have a row that a hold keeps. */
  public Set<SubjectRef> kept(Matches matches, SubjectMatcher people) {
    Set<SubjectRef> kept = new HashSet<>();
    for (Match match : isOnSubjects() ? matches.all() : List.<Match>of()) {
      Verdict own = matches.judge().verdict(match.key(), people);
      if (own != null && match.needs(own)) {
        Verdict free = allowed(matches.judge(), match.key(), people);
        kept.addAll(Sets.difference(own.subjects(), free == null ? Set.of() : free.subjects()));
      }
    }
    return kept;
  }
}
