package dev.lethe.folder;

import dev.lethe.digest.Hmac;
import dev.lethe.settings.Installed;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A folder of files that holds a contract's records. */
public interface CopyFolder {
  static CopyFolder of(Deployment deployment, TableScope scope) {
    return Installed.one(Folders.class)
        .open(deployment.folder(scope.contract()), deployment.settings());
  }

  /** Removes the working copies that an earlier process has left. */
  static void clearScratch(Settings settings) {
    Installed.one(Folders.class).clearScratch(settings);
  }

  /** A bucket has no empty folders, so there it cannot be told. */
  boolean exists();

  /**
   * The files that may hold records. Refuses a Delta table, which a rewrite of its files would
   * break.
   */
  List<Store.Item> files();

  /** When its own program wrote it. A rewrite does not make its records younger. */
  Instant writtenAt(Store.Item file);

  String nameOf(Store.Item file);

  /**
   * What is wrong with the file goes to the reading. One that has gone meanwhile has no records.
   */
  void read(Store.Item file, RecordEditor reading);

  /** Ends a rewrite's id, so that the file can be found again after a crash. */
  String tagOf(Store.Item file, Hmac key);

  /**
   * Writes the file again through the reading, and swaps it in. Answers false if another program
   * has changed it meanwhile, or if {@code goAhead}, which is asked just before the swap, says no.
   */
  boolean rewrite(Store.Item file, RecordEditor reading, String rewriteId, BooleanSupplier goAhead);

  /** Whether a rewrite that was cut off had replaced its file. */
  boolean wasCommitted(String rewriteId, Hmac key);

  /**
   * Clears away the swaps that were never committed, and answers the rest. Only the eraser may ask.
   */
  OldFiles oldFiles();

  /** The files that a purge would remove. It changes nothing. */
  List<Store.Item> replacedFiles();

  /** Why a purge would wait now, if it would. It changes nothing. */
  Optional<String> purgeObstacle();

  /** Why a bucket may still hold what was replaced until then, if it may. */
  Optional<String> oldVersions(Instant until);
}
