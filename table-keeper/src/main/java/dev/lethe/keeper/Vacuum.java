package dev.lethe.keeper;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.OtherReaders;
import dev.lethe.delta.ShallowClones;
import dev.lethe.delta.TableLog;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.Retry;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjLongConsumer;

/**
 * Removes the files that no version within a window needs. Delta's own VACUUM ignores the window
 * that it is given, and can remove the file of a write in flight.
 */
public final class Vacuum {
  private static final int ATTEMPTS = 50;

  /** The files that go, and their size. */
  public record Report(String table, int files, long bytes, boolean removed) {}

  private final Deployment deployment;
  private final TableScope scope;
  private final LakeTable table;
  private final TableLog log;
  private final long cutoff;

  public Vacuum(Deployment deployment, TableScope scope, Instant cutoff) {
    this.deployment = deployment;
    this.scope = scope;
    this.table = LakeTable.of(deployment, scope.contract());
    this.log = new TableLog(table);
    this.cutoff = cutoff.toEpochMilli();
  }

  public boolean isHeld() {
    Holds holds = new Holds();
    new Ledger(deployment.settings(), Clock.systemUTC(), holds::read).forHoldsAndLifts().refresh();
    return new HeldTables(deployment, holds).covers(scope.name());
  }

  public Report preview() {
    Snapshot snapshot = table.require();
    OtherReaders.requireNone(snapshot);
    Listing listing = Listing.of(table.folder());
    return report(listing, dead(listing, lastNeeded(snapshot)), false);
  }

  public Report run(SparkTables rewriter) {
    OtherReaders.requireNone(table.require());
    Listing listing = Listing.of(table.folder());
    Map<Place, Long> lastNeeded = lastNeeded(table.require());
    List<Place> dead = dead(listing, lastNeeded);
    // A file that the log has never named may belong to a slow write. After a fence it cannot.
    if (!lastNeeded
        .keySet()
        .containsAll(dead.stream().filter(file -> !file.toString().endsWith(".crc")).toList())) {
      Snapshot fenced = Retry.on(CommitConflict.class, ATTEMPTS, () -> fence(rewriter));
      dead = dead(listing, lastNeeded(fenced));
    }
    if (isHeld()) {
      throw new Refusal(scope.name() + " is under a legal hold, so nothing was removed.");
    }
    Optional<String> clone = new ShallowClones(deployment).against(dead).map(why -> why.note());
    if (clone.isPresent()) {
      throw new Refusal(clone.get() + " Nothing was removed.");
    }
    Report report = report(listing, dead, true);
    dead.forEach(table.store()::delete);
    return report;
  }

  private Snapshot fence(SparkTables rewriter) {
    Snapshot snapshot = table.require();
    if (FenceMark.pauses(snapshot, Instant.now())) {
      throw new Refusal("An erasure is rewriting " + scope.name() + ". Vacuum it afterwards.");
    }
    rewriter.setProperties(table, snapshot, Map.of("lethe.vacuum", Hmac.randomHex()));
    return table.require();
  }

  private List<Place> dead(Listing listing, Map<Place, Long> lastNeeded) {
    return listing.dead(
        file -> lastNeeded.getOrDefault(file, listing.writtenAt(file).toEpochMilli()) >= cutoff);
  }

  /** For each file that the log names, when it was last a part of the table. */
  private Map<Place, Long> lastNeeded(Snapshot snapshot) {
    Map<Place, Long> last = new HashMap<>();
    ObjLongConsumer<Place> needed =
        (file, until) -> last.merge(Listing.real(file), until, Math::max);
    log.tombstones().forEach(old -> needed.accept(old.file(), old.removedAtMillis()));
    for (long version = log.lowestVersion(); version <= snapshot.getVersion(); version++) {
      List<JsonNode> actions = table.actions(version).orElse(List.of());
      long time = table.committedAt(version, actions).toEpochMilli();
      for (JsonNode action : actions) {
        JsonNode ended = action.hasNonNull("remove") ? action.get("remove") : action.path("cdc");
        long until = ended.path("deletionTimestamp").asLong(time);
        if (ended.hasNonNull("path")) {
          needed.accept(log.resolve(ended.get("path").asText()), until);
        }
        if (ended.hasNonNull("deletionVector")) {
          log.vectorFile(ended.get("deletionVector")).ifPresent(file -> needed.accept(file, until));
        }
      }
    }
    for (TableScan.DataFile live : TableScan.files(snapshot)) {
      if (!table.store().has(live.path())) {
        throw new Refusal(
            "A live file of "
                + scope.name()
                + " is missing from its folder, so nothing is removed. Repair the table.");
      }
      needed.accept(live.path(), Long.MAX_VALUE);
      live.vectorFile(table).ifPresent(file -> needed.accept(file, Long.MAX_VALUE));
    }
    return last;
  }

  private Report report(Listing listing, List<Place> dead, boolean removed) {
    return new Report(scope.name(), dead.size(), listing.bytes(dead), removed);
  }
}
