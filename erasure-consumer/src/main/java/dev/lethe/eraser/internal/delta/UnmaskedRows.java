package dev.lethe.eraser.internal.delta;

import static java.util.stream.Collectors.toMap;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.lake.DeltaTypes;
import dev.lethe.lake.TableScan;
import dev.lethe.ledger.Holds;
import dev.lethe.search.internal.HeldRows;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import dev.lethe.text.internal.Progress;
import io.delta.kernel.Snapshot;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds the rows of one snapshot that have a value which their column's masking has not written.
 */
final class UnmaskedRows {
  final Map<TableScan.DataFile, BitSet> rows = new ConcurrentHashMap<>();
  final Set<Field> columns = ConcurrentHashMap.newKeySet();

  /** The masked columns in which some value already looks masked. */
  final Set<Field> partlyDone = ConcurrentHashMap.newKeySet();

  final long holdsSeen;
  final LongAdder held = new LongAdder();
  final LongAdder allHeld = new LongAdder();

  UnmaskedRows(
      Estate estate, TableScope scope, Snapshot snapshot, Holds holds, Consumer<String> progress) {
    this.holdsSeen = holds.changes();
    Masks masks = new Masks(estate, scope);
    Map<Field, FieldPath> masked =
        scope
            .contract()
            .visibleFields()
            .filter(
                field ->
                    field.masking().isPresent()
                        && DeltaTypes.find(snapshot.getSchema(), field.steps()).isPresent())
            .collect(toMap(field -> field, field -> field.steps().folded()));
    HeldRows heldRows = new HeldRows(estate, scope, snapshot, holds.active());
    TableScan scan =
        new TableScan(
            snapshot,
            Stream.concat(
                    Stream.concat(masked.values().stream(), heldRows.keyPaths().stream())
                        .map(FieldPath::first),
                    masks.idColumns(snapshot).stream())
                .toList());
    List<TableScan.DataFile> files = masked.isEmpty() ? List.of() : TableScan.files(snapshot);
    Progress read = new Progress("Reading " + scope.name(), files.size(), "file", progress);
    files.parallelStream()
        .forEach(
            file -> {
              scan.readNumbered(
                  file,
                  (row, number) -> {
                    Set<Field> clear = new HashSet<>();
                    masked.forEach(
                        (field, path) ->
                            path.valuesIn(row)
                                .forEach(
                                    value ->
                                        (masks.isDone(field, value, () -> masks.ownersOf(row))
                                                ? partlyDone
                                                : clear)
                                            .add(field)));
                    boolean isHeld = heldRows.keyIfHeld(row).isPresent();
                    allHeld.add(isHeld ? 1 : 0);
                    columns.addAll(clear);
                    if (!clear.isEmpty() && isHeld) {
                      held.increment();
                    } else if (!clear.isEmpty()) {
                      rows.computeIfAbsent(file, same -> new BitSet()).set(number);
                    }
                  });
              read.step();
            });
  }

  long count() {
    return rows.values().stream().mapToLong(BitSet::cardinality).sum();
  }
}
