package dev.lethe.subject;

import dev.lethe.id.IdText;
import dev.lethe.keys.Keys;
import java.util.List;
import java.util.stream.Stream;

/** How the ledger knows the person behind an id, however the id was typed. */
public final class SubjectRefs {
  private SubjectRefs() {}

  /** For a new entry. */
  public static SubjectRef of(Keys keys, String type, String id) {
    return SubjectRef.of(keys, type, IdText.forLedger(id));
  }

  /** That one first, then any under which an earlier entry may have this id. */
  public static List<SubjectRef> all(Keys keys, String type, String id) {
    return Stream.concat(Stream.of(IdText.forLedger(id)), SearchForms.of(id).stream())
        .distinct()
        .map(form -> SubjectRef.of(keys, type, form))
        .toList();
  }
}
