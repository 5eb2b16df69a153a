package dev.lethe.sink.internal;

import dev.lethe.keys.internal.KeyErased;
import dev.lethe.lake.CommitConflict;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.internal.PersonKeyMarks;
import dev.lethe.personkeys.internal.PersonColumns;
import dev.lethe.sink.Change;
import dev.lethe.sink.StreamedTable;
import dev.lethe.sink.Suppressor;
import io.delta.kernel.Snapshot;
import java.util.Map;
import java.util.Optional;

/** Encrypts what is left of a record under person keys, once its suppressions have been applied. */
public final class Sealing {
  private Sealing() {}

  /** Makes the store ready, and ties the table to it. Call it before anything is sealed. */
  public static void claim(StreamedTable streamed) {
    LakeTable table = streamed.definition().table();
    while (!streamed.personColumns().isEmpty()) {
      Snapshot snapshot = table.require();
      Map<String, String> marks =
          PersonKeyMarks.adding(
              streamed.estate(), snapshot, streamed.name(), streamed.personColumns().paths());
      if (marks.isEmpty()) {
        return;
      }
      try {
        table.setProperties(snapshot, marks);
      } catch (CommitConflict anotherWasFirst) {
        // It may have set the same.
      }
    }
  }

  /**
   * A key is deleted only after its person's suppression is published. So a value that is still
   * there once {@code catchUp} has read all suppressions is spared by a lift or a hold, and gets a
   * new key.
   */
  public static Optional<Change> seal(
      StreamedTable table, Change filtered, Suppressor suppressor, Runnable catchUp) {
    PersonColumns columns = table.personColumns();
    if (columns.isEmpty()) {
      return Optional.of(filtered);
    }
    try {
      return Optional.of(seal(columns, filtered, false));
    } catch (KeyErased erased) {
      catchUp.run();
      return suppressor.filter(filtered).map(spared -> seal(columns, spared, true));
    }
  }

  private static Change seal(PersonColumns columns, Change change, boolean revive) {
    return new Change(columns.seal(change.row(), revive), change.producedAt(), change.deleted());
  }
}
