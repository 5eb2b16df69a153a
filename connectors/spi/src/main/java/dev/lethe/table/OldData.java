package dev.lethe.table;

import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The files of a table that no query shows any more, and the steps that remove them. */
public interface OldData {
  /** The versions that a purge keeps, from a first one up to a snapshot. */
  interface KeptVersions {
    boolean keeps(Place file);

    /** Whether a kept file has rows or columns that a query does not show. */
    boolean hideData();

    /** The last check before files go: a mistake about paths must not cost a live file. */
    void requireCovers(Place folder);
  }

  /** One listing of the table's files. Only what it lists can be removed. */
  interface Inventory {
    Place folder();

    /** The kept versions must end at a snapshot that is newer than the listing. */
    PurgePlan plan(KeptVersions kept, Snapshot last);

    /** The first version that needs none of the files that go. */
    long firstVersionWithout(PurgePlan plan);

    /** How many files no writer of the table has put there. */
    int otherFiles();

    void remove(Store.Item file);

    void removeEmptyFolders();

    /** Why these files block a purge, with their names as far as those are safe to give. */
    String whyBlocking(List<Store.Item> files);
  }

  /** What the engine has found in a file that no version names. */
  enum Contents {
    HARMLESS,
    HOLDS_ERASED_ROWS,
    UNKNOWN
  }

  /** The engine's part in a plan: it alone knows who has been erased. */
  interface Judge {
    Contents contents(Snapshot snapshot, Store.Item file);

    /** Whether old files are judged one by one. Otherwise all go that no kept version has. */
    default boolean keepsHistory() {
      return false;
    }

    /** Whether an old file, which the log has named, goes. */
    default boolean goes(Snapshot snapshot, Store.Item file) {
      return true;
    }

    /** Whether nothing shows that the table ever had the people, so that it is left alone. */
    default boolean findsNobody() {
      return false;
    }

    /** Whether a word is an erased person's id or link. */
    boolean isSomeones(String word);

    /** Whether a text has such a word. */
    boolean namesSomeone(String text);
  }

  /**
   * A file that no version names, and the snapshot through which to read it.
   *
   * @param has whether the file, or the name of its folder, gives the values of a top-level column
   */
  record LooseFile(Snapshot view, Split split, boolean hasOtherColumns, Predicate<String> has) {}

  /**
   * Starts at {@code from} or, where the log has moved past it, at the first readable version.
   * Refuses if one of those versions cannot be read.
   */
  KeptVersions versions(long from, Snapshot last);

  Inventory list(Judge judge);

  /** The table's own files that this snapshot does not use, or of which it hides some rows. */
  List<Store.Item> formerFiles(Snapshot now);

  /** Refuses a file that is not a whole data file. */
  LooseFile open(Snapshot snapshot, Store.Item file);

  /**
   * Whether any value in a file passes a test, with its top-level column's name or, for a column
   * that the table lacks, with null.
   */
  boolean anyValue(Snapshot snapshot, Store.Item file, BiPredicate<@Nullable String, String> test);

  /** The snapshot's files that have rows or columns which a query does not show. */
  List<Store.Item> hidingFiles(Snapshot snapshot);

  /** Rewrites those files directly on a snapshot, and answers a later one that hides nothing. */
  Snapshot dropHiddenData(Snapshot on);
}
