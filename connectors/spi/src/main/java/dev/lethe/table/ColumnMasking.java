package dev.lethe.table;

import dev.lethe.contract.Field;
import dev.lethe.subject.TableScope;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * One commit that masks some columns of some rows. It never prints.
 *
 * @param masks none is called for a column that is masked by {@code nullify}
 * @param properties of the table, which are set in the same commit
 */
public record ColumnMasking(
    String label,
    TableScope scope,
    Set<Field> columns,
    Map<Split, BitSet> rows,
    Function<Split, FileMask> masks,
    Map<String, String> properties) {
  @Override
  public String toString() {
    return "ColumnMasking[" + label + "]";
  }
}
