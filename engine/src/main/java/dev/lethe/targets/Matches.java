package dev.lethe.targets;

import static java.util.stream.Collectors.toSet;

import dev.lethe.hold.ActiveHolds;
import dev.lethe.search.Match;
import dev.lethe.subject.KeyJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What every kind of target says of its matching rows. */
public final class Matches {
  private Matches() {}

  public static Set<SubjectRef> subjects(
      KeyJudge judge, List<Match> matches, SubjectMatcher people) {
    return matches.stream()
        .flatMap(match -> Stream.ofNullable(judge.verdict(match.key(), people)))
        .flatMap(verdict -> verdict.subjects().stream())
        .collect(toSet());
  }

  /**
   * For a plan. Every column is named, because one of them can be a key that nobody marked as
   * personal.
   */
  public static Optional<String> changes(KeyJudge judge, List<Match> matches, Job job) {
    Set<String> columns = new TreeSet<>();
    boolean deletes = false;
    for (Match match : matches) {
      Verdict verdict = judge.verdict(match.key(), job);
      if (verdict != null && verdict.delete()) {
        deletes = true;
      } else if (verdict != null) {
        Stream.of(
                verdict.erase().stream().filter(match.mayHold()::contains),
                verdict.unlink().keySet().stream(),
                verdict.newText().keySet().stream())
            .flatMap(fields -> fields)
            .forEach(
                field ->
                    columns.add(
                        field.path()
                            + (judge.scope().contract().isPrimaryKey(field)
                                ? " (the primary key)"
                                : "")));
      }
    }
    String changed = "changes " + String.join(", ", columns);
    return columns.isEmpty() && !deletes
        ? Optional.empty()
        : Optional.of(
            "An apply "
                + (!deletes
                    ? changed
                    : columns.isEmpty()
                        ? "deletes whole rows"
                        : "deletes some rows, and in others " + changed)
                + ".");
  }

  public static Set<SubjectRef> keptByHolds(
      KeyJudge judge, List<Match> matches, Job job, ActiveHolds holds) {
    Set<SubjectRef> kept = new HashSet<>();
    for (Match match : holds.isOnSubjects() ? matches : List.<Match>of()) {
      Verdict own = judge.verdict(match.key(), job);
      if (own != null && match.needs(own)) {
        Verdict free = holds.allowed(judge, match.key(), job);
        own.subjects().stream()
            .filter(person -> free == null || !free.subjects().contains(person))
            .forEach(kept::add);
      }
    }
    return kept;
  }
}
