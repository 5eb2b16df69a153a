package dev.lethe.request;

import static java.util.Objects.requireNonNull;

import dev.lethe.ledger.LedgerSnapshot;
import dev.lethe.subject.SubjectRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who was suppressed under which request. A snapshot's are read only once someone asks. */
public final class Erasures {
  private static final int PER_PART = 2000;

  /** One publication of suppressions, with what a search by their digests must know of it. */
  public record Erasure(
      String requestId,
      String subjectType,
      String salt,
      boolean idsLookHashed,
      List<SubjectRef> subjects) {}

  /** The full parts, and the erasures that do not yet fill one. */
  record Saved(List<String> parts, List<Erasure> rest) {}

  private record Part(List<Erasure> erasures) {}

  private final List<String> parts = new ArrayList<>();
  private final List<Erasure> all = new ArrayList<>();
  private final Map<SubjectRef, Erasure> last = new HashMap<>();
  private @Nullable LedgerSnapshot snapshot;
  private int unreadParts;

  void add(Erasure erasure) {
    all.add(erasure);
    erasure.subjects().forEach(subject -> last.put(subject, erasure));
  }

  public int count() {
    return unreadParts * PER_PART + all.size();
  }

  /** Those that came after there were so many. */
  public List<Erasure> since(int count) {
    if (count < unreadParts * PER_PART) {
      load();
    }
    return List.copyOf(all.subList(count - unreadParts * PER_PART, all.size()));
  }

  public Optional<Erasure> lastOf(SubjectRef subject) {
    load();
    return Optional.ofNullable(last.get(subject));
  }

  public Set<SubjectRef> subjects() {
    load();
    return Collections.unmodifiableSet(last.keySet());
  }

  private void load() {
    if (unreadParts > 0) {
      List<Erasure> whole = new ArrayList<>();
      for (String part : parts.subList(0, unreadParts)) {
        whole.addAll(requireNonNull(snapshot).part(part, Part.class).erasures());
      }
      whole.addAll(all);
      unreadParts = 0;
      all.clear();
      whole.forEach(this::add);
    }
  }

  void restore(Saved saved, LedgerSnapshot from) {
    snapshot = from;
    parts.addAll(saved.parts());
    unreadParts = parts.size();
    saved.rest().forEach(this::add);
  }

  Saved save(LedgerSnapshot.Writer out) {
    List<Erasure> rest = since(parts.size() * PER_PART);
    for (; rest.size() >= PER_PART; rest = rest.subList(PER_PART, rest.size())) {
      parts.add(out.write(new Part(rest.subList(0, PER_PART))));
    }
    out.keep(parts);
    return new Saved(List.copyOf(parts), rest);
  }
}
