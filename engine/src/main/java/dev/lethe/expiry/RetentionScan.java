package dev.lethe.expiry;

import dev.lethe.contract.Contract;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldRows;
import dev.lethe.ledger.Retention;
import dev.lethe.record.Conversions;
import dev.lethe.subject.TableScope;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.time.Instant;
import java.time.Year;
import java.time.ZoneOffset;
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

  public final List<FieldPath> columns;
  public final Set<List<@Nullable Object>> heldKeys = new HashSet<>();
  private final Snapshot snapshot;
  private final Instant cutoff;
  private long rows;
  private long expired;
  private long held;
  private long withoutAge;
  private @Nullable Instant oldest;

  public RetentionScan(Contract contract, Snapshot snapshot, Instant cutoff, HeldRows holds) {
    this(contract, snapshot, snapshot.splits(), cutoff, holds);
  }

  public RetentionScan(
      Contract contract,
      Snapshot snapshot,
      List<? extends Split> splits,
      Instant cutoff,
      HeldRows holds) {
    this.snapshot = snapshot;
    this.cutoff = cutoff;
    this.columns = columns(contract, snapshot);
    List<String> names =
        Stream.concat(columns.stream(), holds.keyPaths().stream()).map(FieldPath::first).toList();
    for (Split split : splits) {
      snapshot.readRows(split, names, KeyFilter.ALL_ROWS, (row, number) -> see(row, holds));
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

  private void see(Map<String, @Nullable Object> row, HeldRows holds) {
    rows++;
    Optional<Instant> age =
        columns.stream()
            .flatMap(column -> Stream.ofNullable(column.valueIn(row)))
            .findFirst()
            .map(this::time);
    if (age.isEmpty()) {
      withoutAge++;
      return;
    }
    oldest = oldest == null || age.get().isBefore(oldest) ? age.get() : oldest;
    if (age.get().isBefore(cutoff)) {
      expired++;
      holds
          .keyIfHeld(row)
          .ifPresent(
              key -> {
                held++;
                heldKeys.add(key);
              });
    }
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
    return expired - held;
  }

  public Retention evidence(String runId, TableScope table, String window) {
    Retention.Result status =
        rows == 0
            ? Retention.Result.NO_DATA
            : withoutAge == rows
                ? Retention.Result.ERROR
                : expired > 0 ? Retention.Result.BREACHED : Retention.Result.PASSED;
    List<String> notes =
        status == Retention.Result.ERROR
            ? List.of(
                "No row has an age. Name a time column as age_column, under extensions: dev.lethe"
                    + " in the contract.")
            : List.of();
    Instant shown = shown(table, oldest);
    return new Retention(
        runId,
        null,
        table.name(),
        status,
        window,
        cutoff,
        columns.isEmpty() ? null : String.join(".", columns.get(0).steps()),
        shown,
        rows,
        expired,
        withoutAge,
        held,
        0,
        snapshot.version(),
        false,
        notes);
  }

  /** A time in a personal column would be one person's value, so only its year is told. */
  public static @Nullable Instant shown(TableScope table, @Nullable Instant oldest) {
    boolean personal =
        table
            .contract()
            .ageColumn()
            .flatMap(table.contract()::field)
            .filter(table::isSensitive)
            .isPresent();
    return oldest == null || !personal
        ? oldest
        : Year.from(oldest.atZone(ZoneOffset.UTC))
            .atDay(1)
            .atStartOfDay()
            .toInstant(ZoneOffset.UTC);
  }
}
