package dev.lethe.search;

import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Recognises erased people's ids and links in text, such as a file's name or a commit's predicate.
 */
public final class ErasedWords {
  // Spark writes a column as name#12, and that number is nobody.
  private static final Pattern WORD =
      Pattern.compile(
          "(?<![#\\p{L}\\p{N}])\\+?[\\p{L}\\p{N}](?:[\\p{L}\\p{N}@._+-]{0,1022}[\\p{L}\\p{N}])?");

  private final IdentifierForms terms;
  private final SubjectMatcher erased;
  private final List<KeyColumn> columns;

  public ErasedWords(Deployment deployment, SubjectMatcher erased, List<KeyColumn> columns) {
    this.terms = new IdentifierForms(deployment);
    this.erased = erased;
    this.columns = columns;
  }

  public boolean isSomeones(String word) {
    return columns.stream()
        .flatMap(column -> terms.inCell(column, word).stream())
        .anyMatch(term -> !erased.owners(term, Instant.MIN).isEmpty());
  }

  public boolean occurIn(String text) {
    return !columns.isEmpty()
        && WORD.matcher(text).results().map(MatchResult::group).anyMatch(this::isSomeones);
  }
}
