package dev.lethe.delta.purge;

import dev.lethe.settings.Place;
import java.io.IOException;
import java.util.Optional;

/**
 * A file of a log after an edit. Its new bytes are as many as the old, because Delta's readers keep
 * the lengths from a listing for as long as they keep a snapshot.
 */
interface EditedFile {
  boolean isChanged();

  /** Empty if the new content does not fit the old one's place. */
  Optional<byte[]> bytes() throws IOException;

  static EditedFile of(Place file, ActionEditor editor) throws IOException {
    return file.name().endsWith(".parquet")
        ? EditedCheckpoint.of(file, editor)
        : EditedLines.of(file, editor);
  }
}
