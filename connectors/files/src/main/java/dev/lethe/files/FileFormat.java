package dev.lethe.files;

import dev.lethe.folder.RecordEditor;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One kind of file that holds records. To add one, implement this and list it in {@link FilePass}.
 */
interface FileFormat {
  /** Passes on every record. With {@code out}, it writes the edited file there. */
  void pass(Path in, @Nullable Path out, RecordEditor editor) throws IOException;
}
