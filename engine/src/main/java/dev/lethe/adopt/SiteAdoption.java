package dev.lethe.adopt;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.link.IdSpaces;
import dev.lethe.proof.Proof;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tries one declaration after another on a site, from the one that takes the person's whole record
 * to the mention. It keeps each that leaves fewer findings, and takes nothing of anyone else.
 */
final class SiteAdoption {
  /** This bounds the searches of one that gains a row at a time. */
  private static final int MOST_DECLARATIONS = 20;

  private final Function<List<Proof.Hit>, Sightings> judge;
  private final Set<Spot> found;
  private final List<String> how = new ArrayList<>();
  private Declarations files;
  private Trial trial;
  private Sightings seen;
  private @Nullable String obstacle;
  private boolean isStopped;

  SiteAdoption(
      Declarations files, Trial trial, Sightings seen, Function<List<Proof.Hit>, Sightings> judge) {
    this.files = files;
    this.trial = trial;
    this.seen = seen;
    this.found = Set.copyOf(seen.spots());
    this.judge = judge;
  }

  void run(BiFunction<Trial, Sightings, List<Proposal>> proposals) {
    boolean gained = true;
    try {
      while (gained && seen.only(found).rows() > 0 && how.size() < MOST_DECLARATIONS) {
        gained =
            proposals.apply(trial, seen.only(found)).stream()
                .takeWhile(any -> !isStopped)
                .anyMatch(this::keeps);
      }
    } catch (Refusal unreadable) {
      obstacle = Faults.describe(unreadable);
    }
  }

  private boolean keeps(Proposal proposal) {
    try {
      return keeps(proposal, Set.of());
    } catch (Refusal unfit) {
      obstacle = Faults.describe(unfit);
      return false;
    }
  }

  private boolean keeps(Proposal proposal, Set<Spot> spared) {
    Declarations edited = files.copy();
    proposal.write().accept(edited, spared);
    if (!edited.byHand().isEmpty()) {
      // A mention in its place would cut the values by which the rest of the record is found.
      return stop(
          "Lethe cannot make this change safely. By hand, "
              + String.join("; ", edited.byHand())
              + ".");
    }
    Trial next = trial.under(edited.load());
    Sightings left = judge.apply(next.hitsAt(seen.site()));
    if (left.only(found).rows() >= seen.only(found).rows()) {
      return false;
    }
    // Where the values stand on other people's rows, the person's own may have other people's.
    Set<Spot> idle =
        seen.only(found).own(trial.type()).stream()
            .filter(spot -> left.rowsAt(spot) >= seen.rowsAt(spot))
            .collect(toSet());
    if (!spared.containsAll(idle)) {
      return keeps(proposal, Set.copyOf(Sets.union(spared, idle)));
    }
    requireNoNewFault(edited, next);
    Collection<Losses> changes = new Rehearsal(trial, next).losses(found).values();
    for (Losses table : changes) {
      refuse(table.obstacle());
    }
    Set<Spot> others = changes.stream().flatMap(table -> table.others().stream()).collect(toSet());
    if (!others.isEmpty()) {
      obstacle = "Clearing the person's rows would take values that are not theirs.";
      // Another role's columns can stay. A stranger in the row's own means that the key is wrong.
      return !spared.containsAll(others)
          && others.stream()
              .noneMatch(spot -> spot.role(trial.type()).isEmpty() && found.contains(spot))
          && keeps(proposal, Set.copyOf(Sets.union(spared, others)));
    }
    if (changes.stream().anyMatch(Losses::isBulk) && !trial.job().state().request().allowBulk()) {
      return stop(
          "This would change over 10% of a large table. If that is meant, send a new request with"
              + " allow_bulk, and adopt its findings.");
    }
    files = edited;
    trial = next;
    seen = left;
    obstacle = null;
    how.add(proposal.sentence());
    return true;
  }

  private boolean stop(String why) {
    obstacle = why;
    isStopped = true;
    return false;
  }

  /** What passed 'lethe check' still must, and no table's ids may have come to disagree. */
  private void requireNoNewFault(Declarations edited, Trial next) {
    Set<String> faults = Sets.difference(edited.faults(), files.faults());
    if (!faults.isEmpty()) {
      throw new Refusal(String.join(" ", faults));
    }
    refuse(IdSpaces.objection(next.deployment(), next.type()));
  }

  private static void refuse(Optional<String> why) {
    if (why.isPresent()) {
      throw new Refusal(why.get());
    }
  }

  Declarations files() {
    return files;
  }

  Trial trial() {
    return trial;
  }

  /** What would be left. */
  Sightings seen() {
    return seen;
  }

  List<String> how() {
    return how;
  }

  /** Why something is left. */
  String obstacle() {
    if (seen.only(found).rows() == 0) {
      return "This is personal, and its name does not tell whose. If it is the person's own, adopt"
          + " again. If not, add it to the contract without 'pii'.";
    }
    return requireNonNullElse(obstacle, "No declaration would reach it.");
  }
}
