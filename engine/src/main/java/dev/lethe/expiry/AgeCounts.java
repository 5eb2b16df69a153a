package dev.lethe.expiry;

import dev.lethe.contract.Contract;
import dev.lethe.ledger.Retention;
import dev.lethe.subject.TableScope;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the rows of a table or a folder against a cutoff. */
final class AgeCounts {
  final Instant cutoff;
  private final TableScope scope;
  private long rows;
  private long expired;
  private long held;
  private long withoutAge;
  private @Nullable Instant oldest;

  AgeCounts(TableScope scope, Instant cutoff) {
    this.scope = scope;
    this.cutoff = cutoff;
  }

  /** {@code isHeld} is asked only of an expired row. */
  void add(@Nullable Instant age, BooleanSupplier isHeld) {
    rows++;
    if (age == null) {
      withoutAge++;
      return;
    }
    oldest = oldest == null || age.isBefore(oldest) ? age : oldest;
    if (age.isBefore(cutoff)) {
      expired++;
      held += isHeld.getAsBoolean() ? 1 : 0;
    }
  }

  long deletable() {
    return expired - held;
  }

  boolean noRowHasAnAge() {
    return rows > 0 && withoutAge == rows;
  }

  Retention evidence(
      String runId, String window, @Nullable String column, long version, @Nullable String error) {
    Retention.Result status = expired > 0 ? Retention.Result.BREACHED : Retention.Result.PASSED;
    return new Retention(
        runId,
        null,
        scope.name(),
        error != null ? Retention.Result.ERROR : rows == 0 ? Retention.Result.NO_DATA : status,
        window,
        cutoff,
        column,
        shownOldest(),
        rows,
        expired,
        withoutAge,
        held,
        0,
        version,
        false,
        Stream.ofNullable(error).toList());
  }

  /** A time in a personal column would be one person's value, so only its year is told. */
  private @Nullable Instant shownOldest() {
    Contract contract = scope.contract();
    boolean personal =
        contract.ageColumn().flatMap(contract::field).filter(scope::isSensitive).isPresent();
    return oldest == null || !personal
        ? oldest
        : oldest.atZone(ZoneOffset.UTC).withDayOfYear(1).truncatedTo(ChronoUnit.DAYS).toInstant();
  }
}
