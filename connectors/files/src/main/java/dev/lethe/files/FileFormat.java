package dev.lethe.files;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One kind of file that holds records. To add one, implement this and list it in {@link FilePass}.
 */
interface FileFormat {
  /** What becomes of a record. */
  enum Edit {
    KEEP,
    CHANGE,
    DELETE
  }

  /** Gets each record as maps, lists and plain values, and changes it in place. */
  interface Editor {
    Edit edit(Object record);

    /** A part of the file is left unread. The text says where and why, and quotes nothing. */
    void problem(String why);

    boolean isKnownName(String name);
  }

  /** Passes on every record. With {@code out}, it writes the edited file there. */
  void pass(Path in, @Nullable Path out, Editor editor) throws IOException;
}
