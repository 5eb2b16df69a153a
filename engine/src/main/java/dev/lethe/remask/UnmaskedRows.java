package dev.lethe.remask;

import static java.util.stream.Collectors.toMap;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.hold.HeldRows;
import dev.lethe.ledger.Holds;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.DigestOrigins;
import dev.lethe.table.DigestOrigins.Origin;
import dev.lethe.table.FileMask;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.text.Progress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of one snapshot that have a value which their column's masking has not written.
 */
public final class UnmaskedRows {
  final Map<Split, BitSet> rows = new ConcurrentHashMap<>();
  final Set<Field> columns = ConcurrentHashMap.newKeySet();

  /** The masked columns in which some value is masked already. */
  final Set<Field> partlyDone = ConcurrentHashMap.newKeySet();

  /** The hashed columns with digests of which nobody has said whether they are masked. */
  final Set<Field> doubtful = ConcurrentHashMap.newKeySet();

  /** The rows, by file and hashed column, whose digests are clear values. */
  final Map<Split, Map<Field, BitSet>> clearDigests = new ConcurrentHashMap<>();

  final AtomicReference<Instant> newestRow = new AtomicReference<>(Instant.EPOCH);
  final long holdsSeen;
  final LongAdder held = new LongAdder();
  public final LongAdder allHeld = new LongAdder();
  final LongAdder heldWithClearDigests = new LongAdder();

  private final StoredValueMasks masks;
  private final Map<Field, FieldPath> masked;
  private final HeldRows heldRows;
  private final DigestOrigins origins;
  private final Map<String, Origin> told;

  /** {@code told} says, by a column's path, what the digests are that other programs wrote. */
  public UnmaskedRows(
      Deployment deployment,
      TableScope scope,
      Snapshot snapshot,
      Holds holds,
      Map<String, Origin> told,
      Consumer<String> progress) {
    this.holdsSeen = holds.changes();
    this.told = told;
    this.origins = new DigestOrigins(snapshot);
    this.masks = new StoredValueMasks(deployment, scope);
    this.masked =
        scope
            .contract()
            .visibleFields()
            .filter(field -> field.masking().isPresent() && snapshot.schema().has(field.steps()))
            .collect(toMap(field -> field, field -> field.steps().folded()));
    this.heldRows = new HeldRows(deployment, scope, snapshot, holds.active());
    List<String> names = new ArrayList<>();
    masked.values().forEach(path -> names.add(path.first()));
    heldRows.keyPaths().forEach(path -> names.add(path.first()));
    names.addAll(masks.idColumns(snapshot));
    names.addAll(DigestOrigins.COLUMNS);
    List<Split> files = masked.isEmpty() ? List.of() : snapshot.splits();
    Progress read = new Progress("Reading " + scope.name(), files.size(), "file", progress);
    files.parallelStream()
        .forEach(
            file -> {
              snapshot.readRows(
                  file, names, KeyFilter.ALL_ROWS, (row, number) -> judge(file, row, number));
              read.step();
            });
  }

  private void judge(Split file, Map<String, @Nullable Object> row, int number) {
    Set<Field> clear = new HashSet<>();
    Set<Field> digests = new HashSet<>();
    masked.forEach(
        (field, path) -> {
          for (Object value : path.valuesIn(row).toList()) {
            if (DigestOrigins.isDigest(field, value) && areDigestsClear(field, row)) {
              digests.add(field);
            } else if (masks.isDone(field, value, () -> masks.ownersOf(row))) {
              partlyDone.add(field);
            } else {
              clear.add(field);
            }
          }
        });
    clear.addAll(digests);
    Instant ingested = origins.ingestedAt(row);
    if (ingested != null && ingested.isAfter(newestRow.get())) {
      newestRow.accumulateAndGet(ingested, BinaryOperator.maxBy(Comparator.naturalOrder()));
    }
    boolean isHeld = heldRows.keyIfHeld(row).isPresent();
    allHeld.add(isHeld ? 1 : 0);
    columns.addAll(clear);
    if (!clear.isEmpty() && isHeld) {
      held.increment();
      heldWithClearDigests.add(digests.isEmpty() ? 0 : 1);
    } else if (!clear.isEmpty()) {
      rows.computeIfAbsent(file, same -> new BitSet()).set(number);
      for (Field field : digests) {
        Map<Field, BitSet> inFile = clearDigests.computeIfAbsent(file, same -> new HashMap<>());
        inFile.computeIfAbsent(field, same -> new BitSet()).set(number);
      }
    }
  }

  private boolean areDigestsClear(Field field, Map<String, @Nullable Object> row) {
    Origin known = origins.of(field, row);
    Origin origin = known == Origin.UNKNOWN ? told.getOrDefault(field.path(), known) : known;
    if (origin == Origin.UNKNOWN) {
      doubtful.add(field);
    }
    return origin == Origin.CLEAR;
  }

  boolean hasClearDigests(Split file, Field field, int row) {
    BitSet numbers = clearDigests.getOrDefault(file, Map.of()).get(field);
    return numbers != null && row != FileMask.NO_ROW && numbers.get(row);
  }

  List<String> hashedColumns() {
    return masked.keySet().stream()
        .filter(field -> field.isMaskedBy(Masking.Strategy.HASH))
        .map(Field::path)
        .toList();
  }

  public long count() {
    return rows.values().stream().mapToLong(BitSet::cardinality).sum();
  }
}
