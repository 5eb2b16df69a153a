package dev.lethe.profile;

import com.google.common.base.Suppliers;
import dev.lethe.scan.Kind;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Snapshot;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says what kind of personal data a cell holds: by its name and value, or else by its column's
 * other values. That is slow to find out, so it is remembered for each path.
 */
public final class CellKinds {
  private static final int MOST_PATHS = 10_000;

  /** After so many values that are of no kind, a path whose name says nothing is given up. */
  private static final int MOST_TRIES = 50;

  private final @Nullable TableScope scope;
  private final Supplier<Map<String, Kind>> sampled;
  private final Map<List<String>, Known> paths = new ConcurrentHashMap<>();

  /** {@code scope} is null where no contract governs, and {@code table} for a loose file. */
  public CellKinds(@Nullable TableScope scope, @Nullable Snapshot table) {
    this.scope = scope;
    this.sampled = Suppliers.memoize(() -> table == null ? Map.of() : ValueKinds.of(table));
  }

  public Optional<Kind> of(Cell cell) {
    return cell.name().isEmpty()
            || cell.column().startsWith("_lethe_")
            || StandIns.mayBeErased(cell.value())
        ? Optional.empty()
        : path(cell).kindOf(cell);
  }

  public boolean isMarked(Cell cell) {
    return path(cell).isMarked;
  }

  /** Whether a contract knows the cell's column. It knows nothing of the JSON in one. */
  public boolean isDeclared(Cell cell) {
    return path(cell).isDeclared;
  }

  /** Whether the contract gives the cell to somebody else who shares the row. */
  public boolean isOthers(Cell cell, SubjectType type) {
    Known path = path(cell);
    return scope != null
        && path.isMarked
        && path.isOthersByType.computeIfAbsent(type.name(), name -> isOthers(scope, cell, type));
  }

  private static boolean isOthers(TableScope scope, Cell cell, SubjectType type) {
    return !scope.keyColumns(type).isEmpty()
        && (scope.erasableBy(type).stream().noneMatch(cell::isIn)
            || scope.unownedFields().stream().anyMatch(cell::isIn));
  }

  // The keys of JSON can be data, and then have no end.
  private Known path(Cell cell) {
    List<String> key = List.of(cell.column(), cell.inJson(), cell.name());
    Known known = paths.get(key);
    if (known == null) {
      known = new Known(cell);
      if (paths.size() < MOST_PATHS) {
        paths.put(key, known);
      }
    }
    return known;
  }

  /** What holds for all the cells at one path. */
  private final class Known {
    private final boolean isMarked;
    private final boolean isDeclared;
    private final boolean isTelling;
    private final Map<String, Boolean> isOthersByType = new ConcurrentHashMap<>();
    private final AtomicInteger tries = new AtomicInteger();
    private volatile @Nullable Kind kind;

    Known(Cell cell) {
      this.isMarked =
          scope != null && scope.contract().personalFields().stream().anyMatch(cell::isIn);
      this.isDeclared =
          scope != null
              && cell.inJson().isEmpty()
              && (isMarked
                  || scope
                      .contract()
                      .allFields()
                      .anyMatch(field -> field.type().children().isEmpty() && cell.isIn(field))
                  || cell.column().startsWith("_lakelogic_"));
      this.isTelling = ValueKinds.isTelling(cell.name());
    }

    Optional<Kind> kindOf(Cell cell) {
      if (kind != null) {
        return Optional.of(kind);
      }
      boolean isColumn = cell.inJson().isEmpty();
      boolean isText = cell.value() instanceof String;
      Optional<Kind> alone =
          isTelling || (isText && tries.incrementAndGet() <= MOST_TRIES)
              ? ValueKinds.of(cell.name(), cell.value(), isMarked && isColumn)
              : Optional.empty();
      if (alone.isPresent()) {
        tries.set(0);
        // A key called "name" may have a person's in one record, and a product's in the next.
        kind = isTelling && (isColumn || alone.get() != Kind.NAME) ? alone.get() : null;
        return alone;
      }
      if (isColumn && (isText || isMarked || !isDeclared)) {
        kind = sampled.get().get(cell.column().toLowerCase(Locale.ROOT));
      }
      return Optional.ofNullable(kind);
    }
  }
}
