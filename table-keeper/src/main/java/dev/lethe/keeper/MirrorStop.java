package dev.lethe.keeper;

import static java.util.Objects.requireNonNull;

import dev.lethe.delta.LakeTable;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.sink.StreamedTable;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import io.delta.kernel.Snapshot;
import java.util.Optional;

/**
 * Stops a mirror that could no longer equal its source, and leaves the cause in the lake for {@code
 * lethe doctor}. The stop holds until the stream's epoch is raised.
 */
public final class MirrorStop {
  /** The names are stored. */
  public enum Cause {
    UNKNOWN_POSITION(
        "a change has no log position that Lethe can read, so a replay could undo newer changes."
            + " For flattened records, set add.fields on ExtractNewRecordState"),
    NEW_LOG(
        "a change was made later than its row, and stands earlier in the source's log. That log has"
            + " started anew, as after a restore or a failover"),
    UNKNOWN_ORIGIN(
        "one of the source tables on its topic was truncated, and some rows do not say which table"
            + " they came from"),
    LOST_TWIN(
        "a transaction gave two rows one key, and then took the key from the newer row after the"
            + " older had left the mirror");

    private final String meaning;

    Cause(String meaning) {
      this.meaning = meaning;
    }
  }

  private static final int FORMAT = 1;

  private record Note(int format, Cause cause) {}

  private final StreamedTable table;
  private final Place folder;

  public MirrorStop(StreamedTable table, Snapshot snapshot) {
    this.table = table;
    this.folder = folder(table.deployment(), snapshot);
  }

  /** Where a mirror keeps what its rows cannot say. */
  public static Place folder(Deployment deployment, Snapshot snapshot) {
    // An id is any text, and must not lead out of the folder.
    return deployment
        .settings()
        .lake()
        .resolve("_lethe/deletions")
        .resolve(Hmac.sha256(LakeTable.id(snapshot)).substring(0, 32));
  }

  /** Returns only for a change of an earlier epoch, which a new snapshot is going to put right. */
  public void unlessAccepted(Cause cause, int epoch) {
    if (epoch >= table.source().epoch()) {
      Store.of(folder).create(file(), Json.write(new Note(FORMAT, cause)));
      throw refusal(cause);
    }
  }

  public void requireNone() {
    Optional<String> text = Store.of(folder).read(file());
    if (text.isPresent()) {
      throw refusal(
          requireNonNull(Json.read(text.get(), Note.class, "A file of " + folder).cause()));
    }
  }

  private Place file() {
    return folder.resolve("stopped-" + table.source().epoch());
  }

  private Refusal refusal(Cause cause) {
    return new Refusal(
        "The mirror "
            + table.name()
            + " has stopped, because "
            + cause.meaning
            + ". Stop the connector and let 'lethe stream' catch up. Then set 'epoch: "
            + (table.source().epoch() + 1)
            + "' on the stream, wait until the stream and the keeper log that they took it up, and"
            + " have the connector take a new snapshot. See docs/change-data.md.");
  }
}
