package dev.lethe.keeper;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.sink.Change;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A change on its way into a mirror, with its stamp read. */
record MirrorChange(Change change, ChangeStamp stamp) {
  MirrorChange(Change change) {
    this(change, ChangeStamp.of(change.row()));
  }

  Map<String, @Nullable Object> row() {
    return change.row();
  }

  boolean creates() {
    return ChangeColumns.CREATE.equals(row().get(ChangeColumns.OPERATION));
  }

  boolean truncates() {
    return ChangeColumns.TRUNCATE.equals(row().get(ChangeColumns.OPERATION));
  }

  boolean mayMakeTwins() {
    return creates() && stamp.get(ChangeStamp.Tag.TRANSACTION) != null;
  }

  boolean needsStoredValues() {
    return row().get(ChangeColumns.MISSING) != null || movedTo().isPresent();
  }

  @SuppressWarnings("unchecked")
  Optional<Map<String, @Nullable Object>> movedTo() {
    return Optional.ofNullable((Map<String, @Nullable Object>) row().get(ChangeColumns.MOVED_TO));
  }
}
