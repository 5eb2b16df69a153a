package dev.lethe.proof;

import dev.lethe.store.Store;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One file's search. Its answer stays the same for as long as its identity does.
 *
 * @param way to the file, within its table, its copy or the lake. Empty for a table's live file
 */
record Piece(Site site, String way, String identity, long bytes, Supplier<Answer> search) {
  /**
   * What a file holds.
   *
   * @param problem why some of it could not be read
   * @param isRecords whether it is a loose file that a copy could have
   * @param isLasting false if it may change while the file seems not to
   */
  record Answer(
      List<SplitSearch.Count> counts,
      @Nullable String problem,
      boolean isRecords,
      boolean isPassedOver,
      boolean isLasting) {
    static final Answer NOTHING = new Answer(List.of(), null, false, false, true);

    static Answer of(List<SplitSearch.Count> counts) {
      return counts.isEmpty() ? NOTHING : new Answer(counts, null, false, false, true);
    }
  }

  static Piece of(Site site, String way, Store.Item file, Supplier<Answer> search) {
    String identity =
        site.name()
            + " "
            + site.kind()
            + " "
            + file.place()
            + " "
            + file.bytes()
            + " "
            + file.written();
    return new Piece(site, way, identity, file.bytes(), search);
  }

  /** The same file, read in a way that can give another answer. */
  Piece as(String reading) {
    return new Piece(site, way, identity + " " + reading, bytes, search);
  }

  @Override
  public String toString() {
    return "Piece[hidden]";
  }
}
