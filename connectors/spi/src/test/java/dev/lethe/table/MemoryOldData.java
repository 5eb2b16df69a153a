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
    public boolean mayHold(BiPredicate<Snapshot, List<Split>> holdsSomeone) {
      return versions.stream().anyMatch(version -> holdsSomeone.test(version, version.splits()));
    }

    @Override
    public boolean haveDroppedColumns() {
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
              named.keeps(file) ? Contents.HOLDS_ERASED_ROWS : judge.contents(last, item);
          if (contents != Contents.HARMLESS) {
            (contents == Contents.UNKNOWN ? plan.blocking() : plan.going()).add(item);
          }
        }
      }
      return plan;
    }

    @Override
    public int otherFiles() {
      return 0;
    }

    @Override
    public void remove(Store.Item file) {
      table.files().remove(file.place());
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
  public boolean hidesData(Snapshot snapshot) {
    return false;
  }

  @Override
  public Snapshot dropHiddenData(Snapshot on) {
    return on;
  }
}
