package dev.lethe.proof;

import dev.lethe.settings.Place;
import dev.lethe.subject.TableScope;
import org.jspecify.annotations.Nullable;

/**
 * A table or a file that a proof reads.
 *
 * @param name in the evidence, before it is screened against a profile. An old file and a log go by
 *     their table's, and loose files by their copy's or their folder's, which they share
 * @param scope null where no contract governs it
 * @param place a table's folder, or else the file itself
 */
public record Site(String name, @Nullable TableScope scope, Place place, Kind kind) {
  /** What it is, which decides how a finding can be erased. */
  public enum Kind {
    /** A table's current rows. */
    TABLE,
    /** A loose file in a format that a copy's files may have. */
    RECORDS,
    /** Any other loose file, and any file's name. Lethe cannot rewrite it. */
    TEXT,
    /** What no query shows: a former file, hidden rows, or a dropped column. */
    OLD_FILE,
    LOG;

    /** Whether only the proof before a purge's end is held up by it. */
    public boolean isHistory() {
      return this == OLD_FILE || this == LOG;
    }
  }

  /** A table's current rows. */
  public Site(String name, @Nullable TableScope scope, Place place) {
    this(name, scope, place, Kind.TABLE);
  }

  @Override
  public String toString() {
    return "Site[" + kind + "]";
  }
}
