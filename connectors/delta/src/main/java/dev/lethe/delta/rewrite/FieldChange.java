package dev.lethe.delta.rewrite;

import dev.lethe.contract.Field;
import io.delta.kernel.types.StructField;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What happens to one field of a row. Rows with equal changes share their work.
 *
 * @param steps its path in the table, in lower case
 * @param value null for a field that becomes null
 * @param sparesStandIns whether a text that an erasure wrote stays as it is
 */
record FieldChange(List<String> steps, @Nullable NewValue value, boolean sparesStandIns) {
  /** Replaces a single value, in the row with this number. */
  interface NewValue {
    /** Dates and times of every type come as a {@link java.time.LocalDate}. */
    Object of(StructField column, byte[] old, int row);
  }

  FieldChange(Field field, @Nullable NewValue value, boolean sparesStandIns) {
    this(field.steps().folded().steps(), value, sparesStandIns);
  }
}
