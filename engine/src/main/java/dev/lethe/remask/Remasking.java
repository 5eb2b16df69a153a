package dev.lethe.remask;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldTables;
import dev.lethe.keys.KeyErased;
import dev.lethe.ledger.Event;
import dev.lethe.request.LedgerState;
import dev.lethe.request.OpenLedger;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnMasking;
import dev.lethe.table.ColumnType;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Compute;
import dev.lethe.table.Connectors;
import dev.lethe.table.DigestOrigins.Origin;
import dev.lethe.table.HashingMarks;
import dev.lethe.table.PersonKeyMarks;
import dev.lethe.table.RemaskMarks;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.Table;
import dev.lethe.table.TableMarks;
import dev.lethe.text.Progress;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings a table's old rows up to its contract's masking. It masks no value twice, and a run that
 * was cut off is resumed by running it again.
 */
public final class Remasking {
  private static final int FILES_PER_COMMIT = 32;

  /** Whose each of these files' rows is stays in memory until their commit. */
  private static final int FILES_WITH_OWNERS = 2;

  private static final int ATTEMPTS = 10;

  /**
   * What a remasking would do, or has done.
   *
   * @param rowsLeft those that still have a value to mask, apart from the held ones
   */
  public record Result(
      String table,
      boolean applied,
      List<String> columns,
      long rowsMasked,
      long rowsLeft,
      long rowsHeld) {}

  private final Deployment deployment;
  private final TableScope scope;
  private final Table table;
  private final OpenLedger ledger;
  private final Consumer<String> progress;
  private final Map<String, Origin> digests;

  /** {@code digests} says, by a column's path, what the digests are that other programs wrote. */
  public Remasking(
      Deployment deployment,
      TableScope scope,
      Map<String, Origin> digests,
      Consumer<String> progress) {
    this.digests = digests;
    this.deployment = deployment;
    this.scope = scope;
    this.table = Connectors.open(deployment, scope);
    this.ledger = new OpenLedger(deployment.settings());
    this.progress = progress;
  }

  public Result plan() {
    UnmaskedRows found = find(table.require());
    return result(false, found, 0, found);
  }

  public Result apply(String caseRef) {
    String runId = "m" + Hmac.randomHex().substring(0, 16);
    LongAdder masked = new LongAdder();
    Snapshot snapshot = table.require();
    UnmaskedRows first = find(snapshot);
    UnmaskedRows found = first;
    LedgerState.Remask last = ledger.book().remasks().get(scope.name());
    boolean resumes = last != null && last.event().version() == null;
    if (first.rows.isEmpty() && !resumes) {
      return result(true, first, 0, first);
    }
    record(runId, OpenLedger.requireCase(caseRef), 0, null);
    for (int attempt = 1; !found.rows.isEmpty() && attempt <= ATTEMPTS; attempt++) {
      mask(found, runId, masked);
      snapshot = table.require();
      found = find(snapshot);
    }
    record(runId, caseRef, masked.sum(), found.rows.isEmpty() ? snapshot.version() : null);
    return result(true, first, masked.sum(), found);
  }

  private void record(String runId, String caseRef, long rows, @Nullable Long clean) {
    Event run = new Event.Remasked(runId, scope.name(), caseRef, rows, clean, false, false, null);
    ledger.append(() -> List.of(run));
  }

  private void mask(UnmaskedRows found, String runId, LongAdder masked) {
    StoredValueMasks masks = new StoredValueMasks(deployment, scope);
    Set<String> underPersonKeys =
        found.columns.stream()
            .map(Field::path)
            .filter(masks.underPersonKeys()::contains)
            .collect(toSet());
    List<String> tokens =
        found.columns.stream()
            .filter(
                field ->
                    field.isMaskedBy(Masking.Strategy.HASH) && !found.partlyDone.contains(field))
            .map(Field::path)
            .toList();

    List<List<Split>> batches =
        batches(found, masks.underPersonKeys().isEmpty() ? FILES_PER_COMMIT : FILES_WITH_OWNERS);
    Progress written = new Progress("Masking " + scope.name(), batches.size(), "commit", progress);
    try {
      for (List<Split> batch : batches) {
        Snapshot now = table.require();
        Set<Split> live = Set.copyOf(now.splits());
        Map<Split, BitSet> rows =
            batch.stream().filter(live::contains).collect(toMap(file -> file, found.rows::get));
        Map<String, String> marks =
            new HashMap<>(RemaskMarks.adding(now, deployment.keys(), tokens));
        if (batch.equals(batches.get(0))) {
          if (!live.containsAll(found.clearDigests.keySet())) {
            throw new CommitConflict();
          }
          marks.putAll(
              HashingMarks.of(now)
                  .afterRemasking(found.hashedColumns(), requireNonNull(found.newestRow.get())));
        }
        marks.putAll(PersonKeyMarks.adding(deployment, now, scope.name(), underPersonKeys));
        // Without a lift, a row of someone whose key is deleted has come back, and must be erased.
        boolean revive = !ledger.book().lifts().isEmpty();
        ColumnMasking masking =
            new ColumnMasking(
                "lethe remask " + runId,
                scope,
                found.columns,
                rows,
                file -> masks.of(now, file, found, revive),
                marks);
        table.writer(Compute.NONE).mask(now, masking, () -> requireSameHolds(found));
        rows.values().forEach(some -> masked.add(some.cardinality()));
        written.step();
      }
    } catch (KeyErased erased) {
      throw new Refusal(
          scope.name()
              + " has values of an erased person. Run 'lethe recheck', and then this again.");
    } catch (CommitConflict conflict) {
      progress.accept("The table or the holds have changed, so the table is read again.");
    }
  }

  private void requireSameHolds(UnmaskedRows found) {
    ledger.refresh();
    ledger.requireSameKey();
    if (ledger.book().holds().changes() != found.holdsSeen) {
      throw new CommitConflict();
    }
  }

  // Once hashed, a clear digest looks as before. So all of them go into the first commit, which
  // also records that they are done.
  private static List<List<Split>> batches(UnmaskedRows found, int size) {
    List<Split> first = List.copyOf(found.clearDigests.keySet());
    List<Split> others =
        List.copyOf(Sets.difference(found.rows.keySet(), found.clearDigests.keySet()));
    return Stream.concat(Stream.of(first), Lists.partition(others, size).stream())
        .filter(batch -> !batch.isEmpty())
        .toList();
  }

  private void requireKnownDigests(UnmaskedRows found) {
    if (!found.hashedColumns().containsAll(digests.keySet())) {
      throw new Refusal(
          "--clear-digests and --masked-digests take columns that are masked by hash. Those of "
              + scope.name()
              + " are "
              + found.hashedColumns()
              + ".");
    }
    if (!found.doubtful.isEmpty()) {
      String columns = found.doubtful.stream().map(Field::path).sorted().collect(joining(","));
      throw new Refusal(
          "Another program wrote values of 64 hex digits into "
              + columns
              + ", and nothing tells whether they are masked. If they are hashes or tokens, add"
              + " --masked-digests "
              + columns
              + ". If they are the clear values, add --clear-digests "
              + columns
              + ".");
    }
    if (found.heldWithClearDigests.sum() > 0) {
      throw new Refusal(
          "Rows under a legal hold have clear values of 64 hex digits, which could not be told from"
              + " tokens afterwards. Run this again after the hold's release.");
    }
  }

  private UnmaskedRows find(Snapshot snapshot) {
    if (scope.copyOf().isPresent()) {
      throw new Refusal(
          scope.name() + " is a copy, and copies are not masked. Name a contract's table.");
    }
    if (new HeldTables(deployment, ledger.book().holds()).covers(scope.name())) {
      throw new Refusal(
          scope.name()
              + " is under a legal hold, and masking destroys values. Release the hold first.");
    }
    if (TableMarks.hasOtherTokens(snapshot, deployment.keys())) {
      throw new Refusal(
          scope.name()
              + " was written under another token key. Restore token.key from your backup.");
    }
    Optional<String> frozen = snapshot.otherReaders().or(snapshot::appendOnly);
    if (frozen.isPresent()) {
      throw new Refusal(frozen.get());
    }
    scope.contract().visibleFields().forEach(Remasking::requireRecognisableFormat);
    UnmaskedRows found =
        new UnmaskedRows(deployment, scope, snapshot, ledger.book().holds(), digests, progress);
    requireKnownDigests(found);
    for (Field field : found.columns) {
      Optional<String> why = obstacle(snapshot, field);
      if (why.isPresent()) {
        throw new Refusal(
            field.path()
                + " cannot be masked in place, because "
                + why.get()
                + ". Stream or copy the rows into a new table.");
      }
    }
    return found;
  }

  private static void requireRecognisableFormat(Field field) {
    String format = field.masking().flatMap(Masking::format).orElse("");
    if (format.contains("{") && !format.contains("*")) {
      String mistake =
          "the masking_format of '"
              + field.path()
              + "' has no *, so nothing tells its masked values from clear ones. Add one.";
      throw field.location().mistake(mistake);
    }
  }

  private Optional<String> obstacle(Snapshot snapshot, Field field) {
    Column column = snapshot.schema().find(field.steps()).orElseThrow();
    if (snapshot.partitionColumns().stream().anyMatch(field::isCalled)
        || (scope.contract().isKeyed() && scope.contract().isPrimaryKey(field))) {
      return Optional.of("the table is partitioned or upserted by it");
    }
    if (field.isMaskedBy(Masking.Strategy.NULLIFY)) {
      return column.nullable() ? Optional.empty() : Optional.of("it takes no null");
    }
    return column.type() == ColumnType.Simple.STRING && snapshot.sizedType(field.steps()).isEmpty()
        ? Optional.empty()
        : Optional.of("its masking gives text, and its type is not text of any length");
  }

  private Result result(boolean applied, UnmaskedRows first, long masked, UnmaskedRows last) {
    return new Result(
        scope.name(),
        applied,
        first.columns.stream().map(Field::path).sorted().toList(),
        masked,
        last.count(),
        last.held.sum());
  }
}
