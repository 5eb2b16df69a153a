package dev.lethe.proof;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Outcome;
import dev.lethe.profile.Screen;
import dev.lethe.subject.TableScope;
import dev.lethe.targets.Job;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a proof means for one request: the gaps that keep it open, and the notes on them. */
public final class ProofFindings {
  private static final int MOST_NOTES = 50;

  private final List<Outcome.Gap> gaps = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Job job;
  private final Screen screen;
  private boolean isHeld;

  /** {@code hits} are those of the job's people. */
  public ProofFindings(
      Job job, Screen screen, Proof.Result result, List<Proof.Hit> hits, ActiveHolds holds) {
    this.job = job;
    this.screen = screen;
    Set<List<Object>> shared =
        hits.stream()
            .filter(hit -> hit.sighting().meaning() == Sighting.Meaning.HOUSEHOLD)
            .map(ProofFindings::valueOf)
            .collect(toSet());
    Map<String, List<Proof.Hit>> byColumn = new TreeMap<>();
    long namesakes = 0;
    long households = 0;
    for (Proof.Hit hit : hits) {
      Sighting.Meaning meaning = hit.sighting().meaning();
      TableScope scope = hit.site().scope();
      if (meaning == Sighting.Meaning.NAME_ALONE) {
        namesakes += hit.rows();
      } else if (meaning == Sighting.Meaning.HOUSEHOLD
          || (meaning == Sighting.Meaning.UNLESS_SHARED && shared.contains(valueOf(hit)))) {
        households += hit.rows();
      } else if (meaning != Sighting.Meaning.KEY && scope != null && holds.covers(scope)) {
        isHeld = true;
      } else if (meaning != Sighting.Meaning.KEY) {
        String name = screen.of(hit.site().name()) + "." + screen.of(hit.sighting().column());
        byColumn.computeIfAbsent(name, same -> new ArrayList<>()).add(hit);
      }
    }
    byColumn.forEach(this::found);
    new TreeMap<>(result.unsearched()).forEach((table, why) -> unsearched(screen.of(table), why));
    result
        .withoutContract()
        .forEach(table -> gaps.add(new Outcome.Gap("only_searched", screen.of(table))));
    if (namesakes > 0) {
      notes.add(
          "The name stands in "
              + Words.count(namesakes, "more cell")
              + ", with nothing that tells the person from a namesake.");
    }
    if (households > 0) {
      notes.add(
          "An address or a number of theirs is also somebody else's, and stays in "
              + Words.count(households, "cell")
              + ".");
    }
  }

  /** Whether a hit is a job's finding in one of these columns, and has not been waived. */
  public static boolean standsInUndeclared(Job job, Proof.Hit hit, List<String> columns) {
    Sighting seen = hit.sighting();
    return seen.meaning() == Sighting.Meaning.FINDING
        && job.subjects().contains(seen.subject())
        && columns.stream().anyMatch(column -> seen.column().startsWith(column))
        && !hasWaiver(job, hit.site().name() + "." + seen.column());
  }

  private static boolean hasWaiver(Job job, String name) {
    return job.state().waivers().stream()
        .anyMatch(waiver -> name.equals(waiver.table() + "." + waiver.column()));
  }

  private static List<Object> valueOf(Proof.Hit hit) {
    return List.of(hit.sighting().subject(), hit.sighting().value());
  }

  private void found(String name, List<Proof.Hit> hits) {
    if (isWaived(name)) {
      return;
    }
    Proof.Hit first = hits.get(0);
    Map<String, Long> rows =
        hits.stream()
            .collect(
                groupingBy(
                    hit -> hit.sighting().kind(),
                    TreeMap::new,
                    Collectors.summingLong(Proof.Hit::rows)));
    gaps.add(new Outcome.Gap("found_undeclared", name));
    notes.add(
        "The deep search found the person in "
            + name
            + ": "
            + rows.entrySet().stream()
                .map(
                    kind ->
                        kind.getKey().replace('_', ' ')
                            + " in "
                            + Words.count(kind.getValue(), "row"))
                .collect(joining(", "))
            + ". "
            + (first.site().scope() == null
                ? "Give the table a contract, as 'lethe scan --draft' does"
                : "Declare the column as personal, or name it under 'mentions'")
            + ", and restart the eraser. To leave it as it is, "
            + waiver(screen.of(first.site().name()), screen.of(first.sighting().column())));
  }

  private void unsearched(String table, String why) {
    if (!isWaived(table + ".*")) {
      gaps.add(new Outcome.Gap("unsearched", table));
      notes.add(
          "The deep search could not read "
              + table
              + ". "
              + screen.of(why)
              + " To go on without it, "
              + waiver(table, "'*'"));
    }
  }

  private String waiver(String table, String column) {
    return job.isPlan()
        ? "waive it once it has been found by an apply."
        : "run 'lethe waive %s --table %s --column %s --reason TEXT'."
            .formatted(job.state().id(), table, column);
  }

  private boolean isWaived(String name) {
    boolean waived = hasWaiver(job, name);
    if (waived) {
      gaps.add(new Outcome.Gap("waived", name));
    }
    return waived;
  }

  /** Whether the people were found in a table that a hold keeps as it is. */
  public boolean isHeld() {
    return isHeld;
  }

  public List<Outcome.Gap> gaps() {
    return gaps;
  }

  public List<String> notes() {
    return notes.stream().limit(MOST_NOTES).toList();
  }
}
