package dev.lethe.expiry;

import dev.lethe.contract.Contract;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldRows;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Retention;
import dev.lethe.record.Conversions;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Expiry;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over a snapshot that measures its rows' ages against a cutoff. */
public final class RetentionScan {
  private static final String PROCESSED_AT = "_lakelogic_processed_at";

  private final Snapshot snapshot;
  private final HeldRows holds;
  private final List<FieldPath> columns;
  private final AgeCounts counts;
  private final Set<List<@Nullable Object>> heldKeys = new HashSet<>();

  public static RetentionScan of(
      Deployment deployment,
      TableScope scope,
      Snapshot snapshot,
      Instant cutoff,
      List<Holds.Hold> holds) {
    HeldRows held = new HeldRows(deployment, scope, snapshot, holds);
    return new RetentionScan(scope, snapshot, snapshot.splits(), cutoff, held);
  }

  public RetentionScan(
      TableScope scope, Snapshot snapshot, List<Split> splits, Instant cutoff, HeldRows holds) {
    this.snapshot = snapshot;
    this.holds = holds;
    this.columns = columns(scope.contract(), snapshot);
    this.counts = new AgeCounts(scope, cutoff);
    List<String> names =
        Stream.concat(columns.stream(), holds.keyPaths().stream()).map(FieldPath::first).toList();
    for (Split split : splits) {
      snapshot.readRows(split, names, KeyFilter.ALL_ROWS, (row, number) -> see(row));
    }
  }

  private static List<FieldPath> columns(Contract contract, Snapshot snapshot) {
    Function<String, FieldPath> path = name -> FieldPath.parse(name, contract.location()).folded();
    Predicate<FieldPath> exists = snapshot.schema()::has;
    if (contract.ageColumn().map(path).filter(exists.negate()).isPresent()) {
      throw new Refusal(
          "The table has no column "
              + contract.ageColumn().orElseThrow()
              + ", which the contract names as age_column.");
    }
    return Stream.of(contract.ageColumn().orElse(PROCESSED_AT), Schema.INGESTED_AT)
        .distinct()
        .map(path)
        .filter(exists)
        .toList();
  }

  private void see(Map<String, @Nullable Object> row) {
    Optional<Object> age =
        columns.stream().flatMap(column -> Stream.ofNullable(column.valueIn(row))).findFirst();
    counts.add(
        age.map(this::time).orElse(null),
        () -> {
          Optional<List<@Nullable Object>> key = holds.keyIfHeld(row);
          key.ifPresent(heldKeys::add);
          return key.isPresent();
        });
  }

  private Instant time(Object value) {
    return (Instant)
        Conversions.convert(value, FieldType.Primitive.TIMESTAMP)
            .orElseThrow(
                () ->
                    new Refusal(
                        "The column "
                            + columns.get(0).first()
                            + " holds values that are no ISO 8601 times. Name another as"
                            + " age_column."));
  }

  public long deletable() {
    return counts.deletable();
  }

  /** The commit that deletes those rows. */
  public Expiry deletion(String id, Place folder) {
    return new Expiry(
        id, folder, snapshot.version() + 1, columns, counts.cutoff, holds.keyPaths(), heldKeys);
  }

  public Retention evidence(String runId, String window) {
    return counts.evidence(
        runId,
        window,
        columns.isEmpty() ? null : String.join(".", columns.get(0).steps()),
        snapshot.version(),
        counts.noRowHasAnAge()
            ? "No row has an age. Name a time column as age_column, under extensions: dev.lethe"
                + " in the contract."
            : null);
  }
}
