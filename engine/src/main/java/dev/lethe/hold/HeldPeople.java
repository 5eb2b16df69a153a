package dev.lethe.hold;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.keys.Keys;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises the ids and links of people under a hold, whichever type a request names them by. */
public final class HeldPeople implements SubjectMatcher {
  private final Keys keys;
  private final Map<String, List<SubjectRef>> byDigest = new HashMap<>();
  private final Map<String, List<SubjectRef>> byForm = new HashMap<>();

  /** Each answers as the person whose bits are its place in this list. */
  public HeldPeople(Keys keys, List<Event.HoldPlaced> holds) {
    this.keys = keys;
    boolean knowsForms = !holds.isEmpty() && keys.has(Keys.Purpose.EVIDENCE);
    for (int i = 0; i < holds.size(); i++) {
      enter(byDigest, requireNonNullElse(holds.get(i).digests(), List.of()), new SubjectRef(i));
      enter(byForm, knowsForms ? holds.get(i).forms() : List.of(), new SubjectRef(i));
    }
  }

  public static List<Event.HoldPlaced> onSubjects(List<Holds.Hold> holds) {
    return holds.stream()
        .map(Holds.Hold::placed)
        .filter(hold -> hold.subjectType() != null)
        .toList();
  }

  private static void enter(
      Map<String, List<SubjectRef>> index, List<String> digests, SubjectRef hold) {
    digests.forEach(digest -> index.computeIfAbsent(digest, key -> new ArrayList<>(1)).add(hold));
  }

  public static String digest(Keys keys, Term term) {
    return keys.suppression()
        .hex("\0held\0" + term.type() + "\0" + term.kind() + "\0" + term.text())
        .substring(0, 24);
  }

  @Override
  public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
    List<SubjectRef> digested =
        byDigest.isEmpty() ? List.of() : byDigest.getOrDefault(digest(keys, term), List.of());
    List<SubjectRef> formed =
        byForm.isEmpty() ? List.of() : byForm.getOrDefault(Holds.form(keys, term), List.of());
    return formed.isEmpty()
        ? digested
        : Stream.concat(digested.stream(), formed.stream()).distinct().toList();
  }
}
