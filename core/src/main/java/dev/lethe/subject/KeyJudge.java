package dev.lethe.subject;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the verdict on rows from their key alone: the cells that {@link RowJudge} asks for. */
public interface KeyJudge {
  TableScope scope();

  /** Null where the rows with this key are none of the wanted people's. */
  @Nullable Verdict verdict(List<@Nullable Object> key, SubjectMatcher wanted);

  /** Whether the rows with this key are about one of these people, of whichever type. */
  boolean names(List<@Nullable Object> key, SubjectMatcher people);
}
