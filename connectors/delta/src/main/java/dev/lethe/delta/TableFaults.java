package dev.lethe.delta;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.FileNames;
import dev.lethe.store.Store;
import io.delta.kernel.exceptions.InvalidTableException;
import io.delta.kernel.exceptions.UnsupportedProtocolVersionException;
import io.delta.kernel.exceptions.UnsupportedTableFeatureException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;

/** Says why Kernel cannot read a table. Its words about features and the log hold no data. */
public final class TableFaults {
  private TableFaults() {}

  public static RuntimeException ofLog(Place folder, Exception failure) {
    if (Faults.find(failure, Refusal.class).isPresent()) {
      return unchecked(failure);
    }
    String table = "The table at " + folder;
    String said = String.valueOf(failure.getMessage());
    if (failure instanceof UnsupportedTableFeatureException
        || failure instanceof UnsupportedProtocolVersionException) {
      return new Refusal(
          table
              + " cannot be read. "
              + said
              + " Drop the feature (ALTER TABLE ... DROP FEATURE), or copy the rows to a table"
              + " without it.");
    }
    if (failure instanceof IllegalArgumentException
        && said.toLowerCase(Locale.ROOT).contains("catalog")) {
      return new Refusal(
          table
              + " has the feature catalogManaged: a catalog owns its commits, and Lethe cannot read"
              + " or commit through one. Erase with the catalog's own engine, or copy the rows to a"
              + " table without that feature.");
    }
    if (failure instanceof InvalidTableException) {
      return new Refusal(
          table + " has a damaged log. " + said + " Restore _delta_log from a backup.");
    }
    return new Refusal(
        table
            + " has a log that cannot be read. Check the storage and its permissions, or restore"
            + " _delta_log from a backup",
        failure);
  }

  public static RuntimeException ofFile(Place folder, Place file, Exception failure) {
    if (Faults.find(failure, Refusal.class).isPresent()) {
      return unchecked(failure);
    }
    String name = "The file " + FileNames.shown(file.name(), word -> false) + " of " + folder;
    return Store.of(file).has(file)
        ? new Refusal(
            name
                + " cannot be read as Parquet with the table's columns. Check its permissions, or"
                + " restore it and its deletion vector from a backup",
            failure)
        : new Refusal(
            name + " is in the log, and missing from the folder. Restore it from a backup.");
  }

  private static RuntimeException unchecked(Exception failure) {
    return failure instanceof IOException checked
        ? new UncheckedIOException(checked)
        : (RuntimeException) failure;
  }
}
