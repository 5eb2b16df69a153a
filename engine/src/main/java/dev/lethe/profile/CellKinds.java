package dev.lethe.profile;

import com.google.common.base.Suppliers;
import dev.lethe.scan.Kind;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Snapshot;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says what kind of personal data a cell holds: by its name and value, or else by its column's. */
public final class CellKinds {
  private final @Nullable TableScope scope;
  private final Supplier<Map<String, Kind>> sampled;

  /** {@code scope} is null where no contract governs, and {@code table} for a loose file. */
  public CellKinds(@Nullable TableScope scope, @Nullable Snapshot table) {
    this.scope = scope;
    this.sampled = Suppliers.memoize(() -> table == null ? Map.of() : ValueKinds.of(table));
  }

  public Optional<Kind> of(Cell cell) {
    if (cell.name().isEmpty()
        || cell.column().startsWith("_lethe_")
        || StandIns.mayBeErased(cell.value())) {
      return Optional.empty();
    }
    Optional<Kind> alone =
        ValueKinds.of(cell.name(), cell.value(), isMarked(cell) && cell.inJson().isEmpty());
    boolean isText = cell.value() instanceof String;
    return alone.isPresent()
            || !cell.inJson().isEmpty()
            || !(isText || isMarked(cell) || !isDeclared(cell))
        ? alone
        : Optional.ofNullable(sampled.get().get(cell.column().toLowerCase(Locale.ROOT)));
  }

  public boolean isMarked(Cell cell) {
    return scope != null && scope.contract().personalFields().stream().anyMatch(cell::isIn);
  }

  /** Whether a contract knows the cell's column. It knows nothing of the JSON in one. */
  public boolean isDeclared(Cell cell) {
    return scope != null
        && cell.inJson().isEmpty()
        && (isMarked(cell)
            || scope
                .contract()
                .allFields()
                .anyMatch(field -> field.type().children().isEmpty() && cell.isIn(field))
            || cell.column().startsWith("_lakelogic_"));
  }

  /** Whether the contract gives the cell to somebody else who shares the row. */
  public boolean isOthers(Cell cell, SubjectType type) {
    return scope != null
        && isMarked(cell)
        && !scope.keyColumns(type).isEmpty()
        && (scope.erasableBy(type).stream().noneMatch(cell::isIn)
            || scope.unownedFields().stream().anyMatch(cell::isIn));
  }
}
