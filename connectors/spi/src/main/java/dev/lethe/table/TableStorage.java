package dev.lethe.table;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a table's files hold beyond the rows of one snapshot. Several threads may ask at once. The
 * defaults are those of a connector that knows only its rows.
 */
public interface TableStorage {
  /** What a file in the table's folder is to it. */
  enum Part {
    /** A live file, a checksum or a deletion vector. */
    CURRENT,
    /** A data file that the snapshot does not use. */
    OLD,
    /** The log's folder, or something in it. */
    LOG,
    NOT_ITS_OWN
  }

  /** Takes what a log says that could be somebody's value. */
  interface LogValues {
    /** The least and the greatest values of a data file, by the columns' stored names. */
    void bounds(Place file, Map<?, ?> least, Map<?, ?> greatest);

    void text(String text);
  }

  default Part partOf(Store.Item item) {
    return Part.CURRENT;
  }

  /** The files with old data that {@link #partOf} does not tell, such as those with hidden rows. */
  default List<Store.Item> hidingData() {
    throw new Refusal("The table's connector cannot read its old files.");
  }

  /** A data file with all its rows. Empty unless the table's own reader would show all of it. */
  default Optional<OldData.LooseFile> open(Store.Item file) {
    return Optional.empty();
  }

  /** Whether a data file has parts of a variant in columns of their own, which a read omits. */
  default boolean isShredded(Place file) {
    return false;
  }

  /** The names of the columns, at any depth, that the files know by another. */
  default Map<String, String> namesByStoredName() {
    return Map.of();
  }

  /** Explains one record of a file of the log. */
  default void explain(Object logRecord, LogValues out) {}
}
