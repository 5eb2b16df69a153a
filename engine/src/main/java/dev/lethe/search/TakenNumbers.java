package dev.lethe.search;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.fault.Interrupted;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** Reads which of the stand-ins of 32 bits a subject type's ids and links already have. */
public final class TakenNumbers {
  private TakenNumbers() {}

  /** Each number is counted from the lowest integer. */
  public static BitSet of(Deployment deployment, SubjectType type) {
    BitSet taken = new BitSet();
    for (TableScope table : deployment.tables()) {
      List<FieldPath> paths =
          Stream.concat(table.keyColumns().stream(), deployment.linkSources(table).stream())
              .filter(key -> key.type().equals(type))
              .map(KeyColumn::field)
              .filter(field -> field.stored().type() != FieldType.Primitive.STRING)
              .map(Field::steps)
              .map(FieldPath::folded)
              .toList();
      try {
        if (!paths.isEmpty()) {
          Connectors.open(deployment, table).current().ifPresent(now -> read(now, paths, taken));
        }
      } catch (RuntimeException unreadable) {
        // The table's own turn reports it, and it must not stop the others.
        Interrupted.rethrow(unreadable);
      }
    }
    return taken;
  }

  private static void read(Snapshot snapshot, List<FieldPath> keys, BitSet taken) {
    List<FieldPath> paths =
        keys.stream()
            .filter(
                key ->
                    snapshot
                        .schema()
                        .find(key)
                        .filter(column -> column.type() == ColumnType.Simple.INTEGER)
                        .isPresent())
            .toList();
    if (paths.isEmpty()) {
      return;
    }
    snapshot.forEachRow(
        paths.stream().map(FieldPath::first).toList(),
        row -> {
          for (FieldPath path : paths) {
            if (path.valueIn(row) instanceof Integer number && StandIns.mayBeErased(number)) {
              taken.set(number - Integer.MIN_VALUE);
            }
          }
        });
  }
}
