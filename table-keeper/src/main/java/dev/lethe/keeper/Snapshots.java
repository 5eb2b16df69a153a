package dev.lethe.keeper;

import dev.lethe.change.ChangeStamp;
import dev.lethe.change.ChangeStamp.Tag;
import dev.lethe.change.SourcePosition;
import java.time.Clock;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Follows the newest snapshot that a connector has taken of a mirror's source. */
final class Snapshots {
  /**
   * As it is stored.
   *
   * @param stamp that of its first row to land
   * @param finished whether its last row, or a later change, has landed
   */
  record Newest(@Nullable String stamp, Instant began, boolean finished) {}

  private final Clock clock;
  private @Nullable Newest newest;
  private ChangeStamp stamp;
  private boolean advanced;

  Snapshots(@Nullable Newest stored, Clock clock) {
    this.clock = clock;
    this.newest = stored;
    this.stamp = ChangeStamp.parse(stored == null ? null : stored.stamp());
  }

  @Nullable Newest newest() {
    return newest;
  }

  /** Whether this batch has brought a finished snapshot's rows, or has finished one. */
  boolean hasJustFinished() {
    return advanced && newest != null && newest.finished();
  }

  /** Takes note of a change, and answers the stamp under which it is to be applied. */
  ChangeStamp pass(ChangeStamp change) {
    SourcePosition position = change.position();
    boolean isRow = change.get(Tag.SNAPSHOT_END) != null;
    if (isRow && (newest == null || stamp.isBefore(change))) {
      stamp = change.following(ChangeStamp.NONE).with(Tag.SPELLING, null);
      newest = new Newest(stamp.text(), clock.instant(), false);
    }
    if (position == null || newest == null || stamp.position() == null || change.isBefore(stamp)) {
      return change;
    }
    advanced |= isRow;
    boolean ends =
        isRow
            ? change.number(Tag.SNAPSHOT_END) == 1
            : position.kind() != SourcePosition.Kind.SNAPSHOT && change.epoch() == stamp.epoch();
    if (ends && !newest.finished()) {
      newest = new Newest(newest.stamp(), newest.began(), true);
      advanced = true;
    }
    return change.at(position.after(stamp.position()));
  }

  /** Whether a row is from before the newest snapshot, which would have replaced it. */
  boolean lacks(ChangeStamp row, @Nullable Object ingestedAt) {
    SourcePosition snapshot = stamp.position();
    if (newest == null || snapshot == null) {
      return false;
    }
    if (row.position() == null) {
      return !(ingestedAt instanceof Instant time) || time.isBefore(newest.began());
    }
    // A transaction that was open during the snapshot may have landed first, from its partition.
    boolean committedLater =
        row.position().kind() == SourcePosition.Kind.UNPLACED
            && row.epoch() == stamp.epoch()
            && stamp.get(Tag.TIME) != null
            && row.number(Tag.TIME) >= stamp.number(Tag.TIME);
    return !committedLater && row.position().highest().compareTo(snapshot.highest()) < 0;
  }

  /** The stamp under which a row that the snapshot lacks is deleted. */
  ChangeStamp deletionOf(ChangeStamp row) {
    return stamp.with(Tag.ORIGIN, row.get(Tag.ORIGIN)).with(Tag.SPELLING, row.get(Tag.SPELLING));
  }
}
