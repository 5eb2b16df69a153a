package dev.lethe.folder;

import dev.lethe.settings.Installed;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;

/** Reads any file for a search, by its first bytes. Several threads may use one instance. */
public interface FileContents {
  static FileContents of(Settings settings) {
    return Installed.one(Folders.class).contents(settings);
  }

  /** Takes what a file holds, as maps, lists and plain values. A variant comes as its JSON. */
  interface Sink {
    void record(Object record);

    /** A short stretch of other text or, where its lines have labels, a map of them. */
    void text(Object stretch);

    /** Text or a table is left unread. The sentences say why, and quote nothing. */
    void problem(String why);

    /** The file, or one inside it, is neither text nor a table. */
    void passedOver();

    /** Whether a contract has this name, by which a header is known. */
    boolean isKnownName(String name);
  }

  /**
   * Answers whether the file has a format that a {@link CopyFolder} can rewrite. It throws only for
   * a fault of the storage, as when the file has gone.
   */
  boolean read(Store.Item file, Sink out);
}
