package dev.lethe.proof;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.targets.Job;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a deep search means for one request: the gaps that keep it open, and the notes on them. */
public final class DeepFindings {
  private static final int MOST_NOTES = 50;

  private final List<Outcome.Gap> gaps = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Job job;

  /** {@code hits} are those of the job's people, and {@code tables} its outcomes so far. */
  public DeepFindings(
      Job job, DeepSearch.Result result, List<DeepSearch.Hit> hits, List<Outcome> tables) {
    this.job = job;
    // Where the erasure is still to come, or is held, the declared columns are expected to have
    // values.
    Set<String> unerased =
        tables.stream()
            .filter(table -> job.isPlan() || table.blocks() || table.status() == Status.HELD)
            .map(Outcome::table)
            .collect(toSet());
    hits.stream()
        .filter(hit -> !hit.declared() || !unerased.contains(hit.table()))
        .collect(
            groupingBy(hit -> hit.table() + "." + hit.column(), TreeMap::new, Collectors.toList()))
        .forEach(this::found);
    new TreeMap<>(result.unsearched())
        .forEach(
            (table, why) -> {
              if (!isWaived(table + ".*")) {
                gaps.add(new Outcome.Gap("unsearched", table));
                notes.add(
                    "The deep search could not read "
                        + table
                        + ". "
                        + why
                        + " To go on without it, "
                        + waiver(table, "'*'"));
              }
            });
    result.withoutContract().forEach(table -> gaps.add(new Outcome.Gap("only_searched", table)));
  }

  private void found(String name, List<DeepSearch.Hit> hits) {
    DeepSearch.Hit first = hits.get(0);
    if (!isWaived(name)) {
      gaps.add(new Outcome.Gap("found_undeclared", name));
      notes.add(
          "The deep search found the person in "
              + name
              + ", in "
              + Words.count(hits.stream().mapToLong(DeepSearch.Hit::rows).sum(), "row")
              + ". "
              + (first.scope() == null
                  ? "Give the table a contract, as 'lethe scan --draft' does"
                  : first.declared()
                      ? "The rows are not found by their ids and links, so name the column under"
                          + " 'mentions'"
                      : "Declare the column as personal, or name it under 'mentions'")
              + ", and restart the eraser. To leave it as it is, "
              + waiver(first.table(), first.column()));
    }
  }

  private String waiver(String table, String column) {
    return (job.isPlan()
        ? "waive it once it has been found by an apply."
        : "run 'lethe waive "
            + job.state().id()
            + " --table "
            + table
            + " --column "
            + column
            + " --reason TEXT'.");
  }

  private boolean isWaived(String name) {
    boolean waived =
        job.state().waivers().stream()
            .anyMatch(waiver -> name.equals(waiver.table() + "." + waiver.column()));
    if (waived) {
      gaps.add(new Outcome.Gap("waived", name));
    }
    return waived;
  }

  public List<Outcome.Gap> gaps() {
    return gaps;
  }

  public List<String> notes() {
    return notes.stream().limit(MOST_NOTES).toList();
  }
}
