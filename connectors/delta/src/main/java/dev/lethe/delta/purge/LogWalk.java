package dev.lethe.delta.purge;

import static java.util.stream.Collectors.toSet;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogFolder;
import dev.lethe.delta.TableLog;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** One listing of a log, and of the folders in which it says that data files lie. */
final class LogWalk {
  /** A file of the log. A sidecar has its checkpoint's version. */
  record Part(Store.Item file, long version, boolean isCheckpoint) {}

  /** Reads or replaces one part. */
  interface Visit {
    void accept(Part part) throws IOException;
  }

  private final LakeTable table;
  private final TableLog paths;
  private final List<Part> parts = new ArrayList<>();
  private final Map<Place, Set<String>> namesByFolder = new HashMap<>();
  private final Set<Place> going;

  /** The {@code going} data files count as gone. */
  LogWalk(LakeTable table, Set<Place> going) {
    this.table = table;
    this.paths = new TableLog(table);
    this.going = going;
    LogFolder log = new LogFolder(Listing.real(table.folder()));
    // What a checkpoint that failed has left.
    log.sidecarsOutside(log.checkpoints()).forEach(file -> parts.add(new Part(file, 0, true)));
    for (Store.Item file : log.versioned()) {
      Part part = new Part(file, LogFolder.version(file), LogFolder.isCheckpoint(file));
      parts.add(part);
      if (part.isCheckpoint()) {
        log.sidecarsOf(file).forEach(sidecar -> parts.add(new Part(sidecar, part.version(), true)));
      }
    }
  }

  List<Part> parts() {
    return parts;
  }

  /** Oldest first. It passes over what Delta's own clean-up takes meanwhile. */
  void forEach(Predicate<Part> wanted, Visit visit) {
    for (Part part : parts) {
      try {
        if (wanted.test(part)) {
          visit.accept(part);
        }
      } catch (IOException | RuntimeException failure) {
        if (table.store().has(part.file().place())) {
          throw failure instanceof Refusal refusal
              ? refusal
              : new Refusal(
                  "The log's file "
                      + part.file().place().name()
                      + " cannot be read or replaced. Let Lethe write to _delta_log, or delete the"
                      + " file if it is a damaged checksum",
                  failure);
        }
      }
    }
  }

  // A folder is listed after the log, so a file that is missing from it is not still to come.
  boolean isGone(String path) {
    Place file = paths.resolve(path);
    return !beside(file).contains(file.name());
  }

  /** False if the folder of a data file names its partition, and still has other files. */
  boolean isPartitionGone(String path) {
    Place file = paths.resolve(path);
    return !file.parent().name().contains("=") || beside(file).isEmpty();
  }

  private Set<String> beside(Place file) {
    return namesByFolder.computeIfAbsent(
        file.parent(),
        folder ->
            Store.of(folder).list(Listing.real(folder)).stream()
                .map(Store.Item::place)
                .filter(other -> !going.contains(other))
                .map(Place::name)
                .collect(toSet()));
  }
}
