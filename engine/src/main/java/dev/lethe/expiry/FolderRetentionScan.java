package dev.lethe.expiry;

import com.google.common.base.Suppliers;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.FileReading;
import dev.lethe.hold.HeldSubjects;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Retention;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/**
 * Measures the records of a folder against a cutoff. One with no time of its own has its file's.
 */
public final class FolderRetentionScan {
  private final TableScope scope;
  private final CopyFolder folder;
  private final RawRecords raw;
  private final HeldSubjects holds;
  private final AgeCounts counts;
  private final List<Store.Item> withExpired = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();

  public FolderRetentionScan(
      Deployment deployment, TableScope scope, Instant cutoff, List<Holds.Hold> active) {
    this.scope = scope;
    this.folder = CopyFolder.of(deployment, scope);
    this.raw = new RawRecords(scope, new IdentifierForms(deployment));
    this.holds = new HeldSubjects(deployment, active);
    this.counts = new AgeCounts(scope, cutoff);
    if (!folder.exists()) {
      throw new Refusal("There is no such folder. Create it, or mend 'copies' in the settings.");
    }
    holds
        .unlearnt(scope)
        .ifPresent(
            why -> {
              throw new Refusal(why);
            });
    folder.files().forEach(this::measure);
  }

  private void measure(Store.Item file) {
    long before = counts.deletable();
    Supplier<Instant> written = Suppliers.memoize(() -> folder.writtenAt(file));
    FileReading reading =
        new FileReading(
            raw,
            record -> {
              counts.add(raw.age(record).orElseGet(written), () -> isHeld(record));
              return FileReading.Change.NONE;
            });
    folder.read(file, reading);
    reading.blindSpot().ifPresent(problems::add);
    // A held person's record could be among those that cannot be told.
    if (counts.deletable() > before && reading.blindSpot().isEmpty()) {
      withExpired.add(file);
    }
  }

  private boolean isHeld(Map<?, ?> record) {
    return !holds.isEmpty() && raw.names(raw.key(record, null), holds.people());
  }

  public List<Store.Item> filesWithExpired() {
    return withExpired;
  }

  /** Deletes a file's expired records, and counts them. */
  public FileReading deleting(Store.Item file, LongAdder deleted) {
    Supplier<Instant> written = Suppliers.memoize(() -> folder.writtenAt(file));
    return new FileReading(
        raw,
        record -> {
          if (!raw.age(record).orElseGet(written).isBefore(counts.cutoff) || isHeld(record)) {
            return FileReading.Change.NONE;
          }
          deleted.increment();
          raw.empty(record);
          return FileReading.Change.DELETED;
        });
  }

  public Retention evidence(String runId, String window) {
    String error =
        problems.isEmpty()
            ? null
            : Words.count(problems.size(), "file")
                + " cannot be read, as a plan of an erasure names them. The first: "
                + problems.get(0);
    return counts.evidence(runId, window, scope.contract().ageColumn().orElse(null), 0, error);
  }
}
