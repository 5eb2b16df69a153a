package dev.lethe.ledger;

import static java.util.stream.Collectors.toSet;

import dev.lethe.keys.Keys;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The legal holds that are in force, as the ledger's entries tell. */
public final class Holds {
  /** A hold and when it was placed. */
  public record Hold(Event.HoldPlaced placed, Instant since) {}

  private final Map<String, Hold> active = new LinkedHashMap<>();
  private Set<SubjectRef> subjects = Set.of();
  private long changes;

  public synchronized void read(Entry entry) {
    if (entry.event() instanceof Event.HoldPlaced hold) {
      active.merge(
          hold.holdId(),
          new Hold(hold, entry.header().occurredAt()),
          (first, again) -> new Hold(hold, first.since()));
    } else if (entry.event() instanceof Event.HoldReleased release) {
      active.remove(release.holdId());
    } else {
      return;
    }
    changes++;
    subjects =
        active.values().stream()
            .flatMap(hold -> hold.placed().subjects().stream())
            .collect(toSet());
  }

  /** How a hold records one form of an id. */
  public static String form(Keys keys, Term term) {
    return keys.evidence()
        .hex("held\0" + term.type() + "\0" + term.kind() + "\0" + term.text())
        .substring(0, 24);
  }

  public synchronized List<Hold> active() {
    return List.copyOf(active.values());
  }

  /** Grows with each hold that is placed or released. */
  public synchronized long changes() {
    return changes;
  }

  public synchronized boolean covers(SubjectRef subject) {
    return subjects.contains(subject);
  }

  /**
   * By the name that the table had when the hold was placed. {@link HeldTables} follows renames.
   */
  public synchronized boolean coversTable(String table) {
    return active.values().stream().anyMatch(hold -> table.equals(hold.placed().table()));
  }
}
