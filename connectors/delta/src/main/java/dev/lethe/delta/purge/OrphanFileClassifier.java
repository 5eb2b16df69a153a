package dev.lethe.delta.purge;

import static java.util.stream.Collectors.toSet;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogActions;
import dev.lethe.delta.LogFolder;
import dev.lethe.settings.Place;
import dev.lethe.store.FileNames;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.store.StreamCheckpoints;
import dev.lethe.subject.TableScope;
import dev.lethe.table.OldData;
import dev.lethe.table.PurgePlan;
import dev.lethe.table.Snapshot;
import dev.lethe.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Sorts the files under a table's folder that no kept version needs. What goes follows from the log
 * and from contents. A file that is neither proven harmless nor ours to remove blocks the purge.
 */
final class OrphanFileClassifier implements OldData.Inventory {
  /** Delta Kernel's name for a data file. A writer that uses it cannot commit across a fence. */
  private static final Pattern NEVER_COMMITTED_IF_TORN =
      Pattern.compile(
          "(?s)(.*/)?(_temporary/.*|_change_data/.*|\\p{XDigit}{8}-[0-9a-f-]{27}-\\d{3}\\.parquet|[^/]*\\.parquet#\\d+)");

  private static final Pattern LIST_OF_FILES =
      Pattern.compile(
          "(?s)(.*/)?_(started|committed)_\\w+|_symlink_format_manifest/(.*/)?manifest");
  private static final int MOST_LISTED_BYTES = 64 << 20;

  private final TableScope scope;
  private final Listing listing;
  private final LogFolder log;
  private final StreamCheckpoints checkpoints;
  private final OldData.Judge judge;

  /** For each old file that the log has named, the newest version that does. */
  private final Map<Place, Long> lastNamedAt = new HashMap<>();

  /** Lists the folder. Only what is listed now can be removed later. */
  OrphanFileClassifier(TableScope scope, LakeTable table, OldData.Judge judge) {
    this.scope = scope;
    this.listing = Listing.of(table.folder());
    this.log = new LogFolder(listing.folder());
    this.checkpoints = new StreamCheckpoints(listing.folder());
    this.judge = judge;
  }

  @Override
  public Place folder() {
    return listing.folder();
  }

  @Override
  public int otherFiles() {
    return listing.others().size();
  }

  @Override
  public void remove(Store.Item file) {
    Store.of(folder()).delete(file.place());
  }

  @Override
  public void removeEmptyFolders() {
    listing.removeEmptyFolders();
  }

  @Override
  public PurgePlan plan(OldData.KeptVersions history, Snapshot snapshot) {
    PurgePlan plan = new PurgePlan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    List<Store.Item> loose =
        listing.items().stream().filter(item -> !history.keeps(item.place())).toList();
    findInLog(loose);
    boolean foldersNamePeople = foldersNamePeople(scope, DeltaSnapshot.kernel(snapshot));
    List<Store.Item> withoutRows = new ArrayList<>();
    for (Store.Item item : loose) {
      if (lastNamedAt.containsKey(item.place())) {
        if (!judge.keepsHistory() || (!isVector(item) && judge.goes(snapshot, item))) {
          plan.going().add(item);
        }
      } else if (checkpoints.contain(item.place())) {
        if (!checkpoints.isHarmless(item, judge::namesSomeone)) {
          plan.blocking().add(item);
        }
      } else if (hasNoRows(item, foldersNamePeople)) {
        withoutRows.add(item);
      } else {
        sortByContents(item, snapshot, plan);
      }
    }
    sortByNames(withoutRows, foldersNamePeople, plan);
    // A running writer has a draft for an instant, which is no reason to fence its table.
    boolean leavesAlone = plan.going().isEmpty() && judge.findsNobody();
    log.drafts().stream()
        .filter(draft -> !leavesAlone || mayTell(draft))
        .forEach(plan.going()::add);
    log.strangers().stream()
        .filter(item -> !hasNoRows(item, true) && Store.of(item.place()).has(item.place()))
        .forEach(plan.blocking()::add);
    return plan;
  }

  private boolean mayTell(Store.Item draft) {
    String start = start(draft);
    return !start.isEmpty()
        && (!start.startsWith("{")
            || draft.bytes() > MOST_LISTED_BYTES
            || judge.namesSomeone(Store.of(draft.place()).read(draft.place()).orElse("")));
  }

  /** A file with no rows goes with the one that it belongs to, or for its folder's name. */
  private void sortByNames(List<Store.Item> files, boolean foldersNamePeople, PurgePlan plan) {
    Set<Place> going = Set.copyOf(plan.goingPlaces());
    Set<Place> withoutRows = files.stream().map(Store.Item::place).collect(toSet());
    Set<Place> inUse =
        listing.items().stream()
            .map(Store.Item::place)
            .filter(file -> !going.contains(file) && !withoutRows.contains(file))
            .map(Place::parent)
            .collect(toSet());
    Set<Place> twins = going.stream().map(LogFolder::twinOf).collect(toSet());
    for (Store.Item item : files) {
      boolean keepsAName =
          foldersNamePeople && path(item).contains("=") && !inUse.contains(item.place().parent());
      if (keepsAName || twins.contains(item.place())) {
        plan.going().add(item);
      } else if (!listing.isDeltas(item.place())
          && judge.namesSomeone(path(item).replaceFirst("\\.\\w{1,8}$", ""))) {
        plan.blocking().add(item);
      }
    }
  }

  @Override
  public long firstVersionWithout(PurgePlan plan) {
    return plan.going().stream()
        .mapToLong(file -> lastNamedAt.getOrDefault(file.place(), 0L))
        .max()
        .orElse(0);
  }

  static boolean foldersNamePeople(TableScope scope, io.delta.kernel.Snapshot snapshot) {
    return snapshot.getPartitionColumnNames().stream()
        .anyMatch(name -> scope.contract().field(name).filter(scope::isSensitive).isPresent());
  }

  private void sortByContents(Store.Item item, Snapshot snapshot, PurgePlan plan) {
    OldData.Contents finding =
        start(item).equals("PAR1") ? judge.contents(snapshot, item) : OldData.Contents.UNKNOWN;
    boolean deltas = listing.isDeltas(item.place());
    if (finding == OldData.Contents.HARMLESS) {
      if (!deltas) {
        plan.searched().add(item);
      }
    } else if (deltas
        && (finding == OldData.Contents.HOLDS_ERASED_ROWS
            || NEVER_COMMITTED_IF_TORN.matcher(path(item)).matches())) {
      plan.going().add(item);
    } else if (Store.of(item.place()).has(item.place())) {
      plan.blocking().add(item);
    }
  }

  /** A file that the log has never named may be a write in flight. */
  private void findInLog(List<Store.Item> files) {
    Set<Place> unnamed =
        files.stream()
            .filter(item -> !item.place().name().endsWith(".crc"))
            .map(Store.Item::place)
            .collect(Collectors.toCollection(HashSet::new));
    Set<String> names = unnamed.stream().map(Place::name).collect(toSet());
    LongFunction<Consumer<LogActions.Action>> noteAt =
        version ->
            action ->
                action.files().stream()
                    .filter(file -> names.contains(file.name()))
                    .map(Listing::real)
                    .filter(unnamed::remove)
                    .forEach(file -> lastNamedAt.put(file, version));
    List<Store.Item> commits = log.commits();
    for (int i = commits.size() - 1; i >= 0 && !unnamed.isEmpty(); i--) {
      log.read(commits.get(i), noteAt.apply(LogFolder.version(commits.get(i))));
    }
    if (!unnamed.isEmpty()) {
      log.readOldestCheckpoint(noteAt.apply(0));
    }
  }

  private static boolean isVector(Store.Item item) {
    return item.place().name().matches("deletion_vector_[0-9a-f-]{36}\\.bin")
        && start(item).startsWith("\1");
  }

  /** Whether a file is empty, or of a kind that holds only checksums, row numbers or file names. */
  private boolean hasNoRows(Store.Item item, boolean foldersNamePeople) {
    String name = item.place().name();
    if (item.bytes() <= 4) {
      return Set.of("", "PAR1").contains(start(item));
    }
    if (name.endsWith(".crc")) {
      return start(item).equals("crc\0");
    }
    if (isVector(item)) {
      return true;
    }
    return !foldersNamePeople
        && item.bytes() < MOST_LISTED_BYTES
        && LIST_OF_FILES.matcher(path(item)).matches()
        && Pattern.compile("[\\r\\n\",:{}\\[\\]]+")
            .splitAsStream(Store.of(item.place()).read(item.place()).orElse(""))
            .allMatch(word -> word.matches("|added|removed|file|s3a?|.*\\.(parquet|bin)"));
  }

  /** A file's first four bytes; none if it has gone meanwhile. */
  private static String start(Store.Item item) {
    try (InputStream bytes =
        Store.of(item.place()).open(item.place()).orElseGet(InputStream::nullInputStream)) {
      return new String(bytes.readNBytes(4), StandardCharsets.ISO_8859_1);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** From the table's folder on. It can hold values, so it goes into no log or evidence. */
  private String path(Store.Item item) {
    return listing.folder().wayTo(item.place());
  }

  @Override
  public String whyBlocking(List<Store.Item> blocking) {
    List<String> names =
        blocking.stream()
            .map(item -> FileNames.shown(path(item), judge::isSomeones))
            .distinct()
            .sorted()
            .toList();
    return "The table's folder has "
        + Words.count(blocking.size(), "file")
        + " that may hold erased people, and that Lethe can neither prove harmless nor safely"
        + " remove: "
        + String.join(", ", names.subList(0, Math.min(names.size(), 10)))
        + (names.size() > 10 ? " and more" : "")
        + ". "
        + advice(blocking)
        + " 'lethe purge' lists their whole names.";
  }

  private String advice(List<Store.Item> blocking) {
    String others =
        "Move them out of the folder, and erase from them there. If a program uses them, stop it"
            + " first and give it the new place.";
    long ofStreams = blocking.stream().filter(item -> checkpoints.contain(item.place())).count();
    if (ofStreams == 0) {
      return others;
    }
    return "A stream's checkpoint has "
        + ofStreams
        + " of them. "
        + StreamCheckpoints.ADVICE
        + (ofStreams < blocking.size() ? " The rest are no stream's. " + others : "");
  }
}
