package dev.lethe.sink;

import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldPeople;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Lifts;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import dev.lethe.suppression.SuppressionIndex;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who is spared a suppression in one table: people who were lifted, and all that a hold covers.
 * Matches are rare, so each one can afford to ask the ledger afresh.
 */
public final class SuppressionExemptions implements SubjectMatcher {
  private final StreamedTable table;
  private final SuppressionIndex index;
  private final Ledger ledger;
  private final Holds holds;
  private final Lifts lifts;
  private final HeldTables heldTables;
  private SubjectMatcher heldPeople = SubjectMatcher.NOBODY;
  private long holdsSeen;

  SuppressionExemptions(
      StreamedTable table, SuppressionIndex index, Ledger ledger, Holds holds, Lifts lifts) {
    this.table = table;
    this.index = index;
    this.ledger = ledger;
    this.holds = holds;
    this.lifts = lifts;
    this.heldTables = new HeldTables(table.deployment(), holds);
  }

  /** The suppressed people whom nothing spares. */
  @Override
  public List<SubjectRef> owners(Term term, @Nullable Instant produced) {
    List<SubjectRef> suppressed = index.owners(term, produced);
    if (suppressed.isEmpty()) {
      return suppressed;
    }
    ledger.refresh();
    List<SubjectRef> left =
        heldTables.covers(table.name())
            ? List.of()
            : suppressed.stream()
                .filter(person -> !holds.covers(person) && !lifts.spare(person, produced))
                .toList();
    if (left.size() < suppressed.size()) {
      requireVerified();
    }
    return left;
  }

  @Override
  public boolean mayOwn(byte[] text, int start, int length) {
    return index.mayOwn(text, start, length);
  }

  /** Whether a row that matched also names someone under a hold. */
  public synchronized boolean isHeld(RowJudge judge, List<@Nullable Object> cells) {
    long changes = holds.changes();
    if (changes != holdsSeen) {
      heldPeople = new HeldPeople(table.deployment().keys(), HeldPeople.onSubjects(holds.active()));
      holdsSeen = changes;
    }
    boolean held = judge.names(cells, heldPeople);
    if (held) {
      requireVerified();
    }
    return held;
  }

  private void requireVerified() {
    if (!ledger.isVerified()) {
      throw new Refusal(
          "A hold or a lift would keep an erased person's record, and this host has no public key"
              + " to verify the ledger with. Start an eraser of this version, which publishes one"
              + " beside the ledger.");
    }
  }
}
