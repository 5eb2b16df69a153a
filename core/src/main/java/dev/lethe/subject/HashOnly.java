package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Marks the people whose id is known only by a hash. Clear ids must be hashed to meet theirs, which
 * is worth its cost only while such a person is wanted.
 */
public final class HashOnly {
  /** One more term of such a person. No column has its kind, so it matches no value. */
  public static final Term MARK = new Term("", "\0", "\0hash only");

  private static final byte[] TEXT = MARK.text().getBytes(UTF_8);

  private HashOnly() {}

  public static boolean mayBeAmong(SubjectMatcher people) {
    return people.mayOwn(TEXT, 0, TEXT.length);
  }
}
