package dev.lethe.table;

import static java.util.stream.Collectors.toSet;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The files of a {@link MemoryTable} that its newest version does not need. */
record MemoryOldData(MemoryTable table) implements OldData {
  private record Kept(List<MemorySnapshot> versions) implements KeptVersions {
    @Override
    public boolean keeps(Place file) {
      return versions.stream()
          .flatMap(version -> version.stored().stream())
          .anyMatch(split -> split.path().equals(file));
    }

    @Override
    public boolean hideData() {
      return false;
    }

    @Override
    public void requireCovers(Place folder) {}
  }

  private final class Listed implements Inventory {
    private final List<Place> files = List.copyOf(table.files().keySet());
    private final Judge judge;

    Listed(Judge judge) {
      this.judge = judge;
    }

    @Override
    public Place folder() {
      return table.place();
    }

    @Override
    public PurgePlan plan(KeptVersions kept, Snapshot last) {
      PurgePlan plan = new PurgePlan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
      KeptVersions named = versions(0, last);
      for (Place file : files) {
        if (!kept.keeps(file)) {
          Store.Item item = new Store.Item(file, Store.Kind.FILE, 1, Instant.EPOCH);
          Contents contents =
              !named.keeps(file)
                  ? judge.contents(last, item)
                  : judge.goes(last, item) ? Contents.HOLDS_ERASED_ROWS : Contents.HARMLESS;
          if (contents != Contents.HARMLESS) {
            (contents == Contents.UNKNOWN ? plan.blocking() : plan.going()).add(item);
          }
        }
      }
      return plan;
    }

    @Override
    public long firstVersionWithout(PurgePlan plan) {
      return LongStream.rangeClosed(0, table.last().version())
              .filter(
                  version ->
                      plan.goingPlaces().stream()
                          .anyMatch(new Kept(List.of(table.version(version)))::keeps))
              .max()
              .orElse(-1)
          + 1;
    }

    @Override
    public int otherFiles() {
      return 0;
    }

    @Override
    public void remove(Store.Item file) {
      table.files().remove(file.place());
      table.log().noteDeletion();
    }

    @Override
    public void removeEmptyFolders() {}

    @Override
    public String whyBlocking(List<Store.Item> blocking) {
      return "Files that may hold erased people: " + blocking.size();
    }
  }

  @Override
  public KeptVersions versions(long from, Snapshot last) {
    return new Kept(LongStream.rangeClosed(from, last.version()).mapToObj(table::version).toList());
  }

  @Override
  public Inventory list(Judge judge) {
    return new Listed(judge);
  }

  @Override
  public List<Store.Item> formerFiles(Snapshot now) {
    Set<Place> live = now.splits().stream().map(Split::path).collect(toSet());
    return table.files().keySet().stream()
        .filter(file -> !live.contains(file))
        .map(file -> new Store.Item(file, Store.Kind.FILE, 1, Instant.EPOCH))
        .toList();
  }

  @Override
  public LooseFile open(Snapshot snapshot, Store.Item file) {
    Split split =
        Optional.ofNullable(table.files().get(file.place()))
            .orElseThrow(() -> new Refusal("There is no such file."));
    return new LooseFile(snapshot, split, false, column -> true);
  }

  @Override
  public boolean anyValue(
      Snapshot snapshot, Store.Item file, BiPredicate<@Nullable String, String> test) {
    throw new AssertionError("A file in memory has the table's columns");
  }

  @Override
  public List<Store.Item> hidingFiles(Snapshot snapshot) {
    return List.of();
  }

  @Override
  public Snapshot dropHiddenData(Snapshot on) {
    return on;
  }
}
