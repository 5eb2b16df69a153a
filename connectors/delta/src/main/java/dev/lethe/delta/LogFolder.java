package dev.lethe.delta;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One listing of a table's {@code _delta_log}, by what each file is. File times play no part. */
public final class LogFolder {
  private static final Pattern COMMIT = Pattern.compile("\\d{20}\\.json");
  private static final Pattern CHECKPOINT =
      Pattern.compile("\\d{20}\\.checkpoint\\.([0-9a-fA-F.-]+\\.)?(parquet|json)");
  private static final Pattern PART = Pattern.compile(".*\\.\\d{10}\\.(\\d{10})\\.parquet");
  private static final Pattern OTHER_LOG_FILE =
      Pattern.compile(
          "\\d{20}\\.(crc|\\d{20}\\.compacted\\.json)|_last_checkpoint|_last_vacuum_info");
  private static final Pattern DRAFT =
      Pattern.compile("(?s)(\\.{0,2}(\\d{20}\\.|_last_checkpoint)|\\.?_commit_).*(\\.tmp|#\\d+)");

  private final Place table;
  private final List<Store.Item> files = new ArrayList<>();
  private final List<Store.Item> sidecars = new ArrayList<>();
  private final List<Store.Item> drafts = new ArrayList<>();
  private final List<Store.Item> strangers = new ArrayList<>();

  public LogFolder(Place table) {
    this.table = table;
    collect(table.resolve("_delta_log"), "");
    files.sort(Comparator.comparing(file -> file.place().name()));
  }

  private void collect(Place folder, String within) {
    for (Store.Item item : Store.of(folder).list(folder)) {
      String name = item.place().name();
      if (item.kind() == Store.Kind.FOLDER) {
        collect(item.place(), within + name + "/");
      } else if (within.isEmpty()
          && Stream.of(COMMIT, CHECKPOINT, OTHER_LOG_FILE)
              .anyMatch(kind -> kind.matcher(name).matches())) {
        files.add(item);
      } else if (within.equals("_sidecars/") && name.matches("[^.].*\\.parquet")) {
        sidecars.add(item);
      } else if (within.equals(".tmp/") || (within.isEmpty() && DRAFT.matcher(name).matches())) {
        drafts.add(item);
      } else if (!name.matches("\\.(\\d{20}\\..*|_last_checkpoint)\\.crc")) {
        strangers.add(item);
      }
    }
  }

  public static long version(Store.Item file) {
    return version(file.place());
  }

  static long version(Place file) {
    return Long.parseLong(file.name().substring(0, 20));
  }

  static boolean isCommit(Place file) {
    return COMMIT.matcher(file.name()).matches();
  }

  /** Hadoop's hidden checksum of a file. */
  public static Place twinOf(Place file) {
    return file.sibling("." + file.name() + ".crc");
  }

  /** Commits, checkpoints, compacted logs and checksums, oldest first. */
  public List<Store.Item> versioned() {
    return files.stream().filter(file -> !file.place().name().startsWith("_")).toList();
  }

  public static boolean isCheckpoint(Store.Item file) {
    return CHECKPOINT.matcher(file.place().name()).matches();
  }

  /** Whether there is a checkpoint at this version, with all its parts. */
  public boolean hasWholeCheckpoint(long version) {
    List<Store.Item> parts = checkpointAt(version);
    Matcher several = PART.matcher(parts.isEmpty() ? "" : parts.get(0).place().name());
    return parts.size() >= (several.matches() ? Long.parseLong(several.group(1)) : 1);
  }

  /** The sidecars that this checkpoint names. */
  public List<Store.Item> sidecarsOf(Store.Item checkpoint) {
    Set<Store.Item> others = Set.copyOf(sidecarsOutside(List.of(checkpoint)));
    return sidecars.stream().filter(sidecar -> !others.contains(sidecar)).toList();
  }

  /** Oldest first. */
  public List<Store.Item> commits() {
    return named(COMMIT);
  }

  /** Oldest first, with each part of a checkpoint that has several. */
  public List<Store.Item> checkpoints() {
    return named(CHECKPOINT);
  }

  /** Its parts, if there is one at this version. */
  List<Store.Item> checkpointAt(long version) {
    return checkpoints().stream().filter(part -> version(part) == version).toList();
  }

  private List<Store.Item> named(Pattern kind) {
    return files.stream().filter(file -> kind.matcher(file.place().name()).matches()).toList();
  }

  /** What a writer has not published, and after a fence never can. */
  public List<Store.Item> drafts() {
    return drafts;
  }

  /** The files that are no part of a Delta log as Lethe knows it. */
  public List<Store.Item> strangers() {
    return strangers;
  }

  /** The sidecars that none of these checkpoints names. */
  public List<Store.Item> sidecarsOutside(List<Store.Item> checkpoints) {
    Set<String> named = new HashSet<>();
    for (Store.Item checkpoint : sidecars.isEmpty() ? List.<Store.Item>of() : checkpoints) {
      LogActions.read(
          table,
          checkpoint,
          action -> {
            if (action.kind() == LogActions.Kind.SIDECAR) {
              named.add(action.file().name());
            }
          });
    }
    return sidecars.stream().filter(sidecar -> !named.contains(sidecar.place().name())).toList();
  }

  /** A log file's actions, with those of its sidecars. Refuses one whose sidecar is missing. */
  public void read(Store.Item file, Consumer<LogActions.Action> action) {
    LogActions.read(
        table,
        file,
        found -> {
          if (found.kind() == LogActions.Kind.SIDECAR) {
            LogActions.read(table, sidecarOf(file, found.file()), action);
          } else {
            action.accept(found);
          }
        });
  }

  private Store.Item sidecarOf(Store.Item checkpoint, Place sidecar) {
    Optional<Store.Item> found = Store.of(sidecar).file(sidecar);
    if (found.isEmpty()) {
      throw new Refusal(
          "The checkpoint "
              + checkpoint.place().name()
              + " of "
              + table
              + " lacks a sidecar. Restore _delta_log/_sidecars from a backup.");
    }
    return found.get();
  }

  /** The oldest checkpoint, which has all that the log still knows of the commits before it. */
  public void readOldestCheckpoint(Consumer<LogActions.Action> action) {
    if (!checkpoints().isEmpty()) {
      checkpointAt(version(checkpoints().get(0))).forEach(part -> read(part, action));
    }
  }

  /** Whether a sidecar describes a data file that is gone, so that no new checkpoint can be its. */
  boolean isStale(Store.Item sidecar) {
    List<Place> added = new ArrayList<>();
    read(
        sidecar,
        action -> {
          if (action.kind() == LogActions.Kind.ADD) {
            added.add(action.file());
          }
        });
    return added.stream().anyMatch(file -> !Store.of(file).has(file));
  }
}
