package dev.lethe.sink;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.keys.KeyErased;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.PersonKeyMarks;
import io.delta.kernel.Snapshot;
import java.util.Map;
import java.util.Optional;

/** Encrypts what is left of a record under person keys, once its suppressions have been applied. */
public final class PersonKeySealing {
  private PersonKeySealing() {}

  /** Makes the store ready, and ties the table to it. Call it before anything is sealed. */
  public static void claim(StreamedTable streamed) {
    LakeTable table = streamed.definition().table();
    while (!streamed.personColumns().isEmpty()) {
      Snapshot snapshot = table.require();
      Map<String, String> marks =
          PersonKeyMarks.adding(
              streamed.deployment(),
              DeltaSnapshot.of(snapshot),
              streamed.name(),
              streamed.personColumns().paths());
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
      StreamedTable table, Change filtered, ErasedRowFilter filter, Runnable catchUp) {
    PersonColumns columns = table.personColumns();
    if (columns.isEmpty()) {
      return Optional.of(filtered);
    }
    try {
      return Optional.of(seal(columns, filtered, false));
    } catch (KeyErased erased) {
      catchUp.run();
      return filter.filter(filtered).map(spared -> seal(columns, spared, true));
    }
  }

  private static Change seal(PersonColumns columns, Change change, boolean revive) {
    return new Change(columns.seal(change.row(), revive), change.producedAt(), change.deleted());
  }
}
