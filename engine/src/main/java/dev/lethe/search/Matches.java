package dev.lethe.search;

import static java.util.stream.Collectors.toSet;

import dev.lethe.subject.KeyJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The matching rows of a table or a folder, and the judge of whose they are. */
public record Matches(KeyJudge judge, List<Match> all) {
  /** Those of these people who are in some row. */
  public Set<SubjectRef> subjects(SubjectMatcher people) {
    return all.stream()
        .flatMap(match -> Stream.ofNullable(judge.verdict(match.key(), people)))
        .flatMap(verdict -> verdict.subjects().stream())
        .collect(toSet());
  }

  /** The rows that an erasure of these people would change, counted for each of them. */
  public Map<SubjectRef, Long> unerased(SubjectMatcher wanted) {
    Map<SubjectRef, Long> counts = new HashMap<>();
    for (Match match : all) {
      Verdict verdict = judge.verdict(match.key(), wanted);
      for (SubjectRef subject : verdict == null ? Set.<SubjectRef>of() : verdict.subjects()) {
        // One by one, as their requests are: a shared row that all have left is not owed a delete.
        Verdict alone = judge.verdict(match.key(), wanted.only(subject::equals));
        if (alone != null && match.needs(alone)) {
          counts.merge(subject, match.rows(), Long::sum);
        }
      }
    }
    return counts;
  }
}
