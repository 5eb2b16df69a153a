package dev.lethe.eraser.internal.targets;

import static java.util.Objects.requireNonNull;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Hmac;
import dev.lethe.lake.DeltaTypes;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableScan;
import dev.lethe.search.LinkSource;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.TableScope;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.IntegerType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds stand-ins for ids and links of 32 bits that no row has. Those are so few that a random one
 * can be somebody's, which does not happen with 64 bits or with text.
 */
public final class FreeNumbers {
  private static final int MOST_DRAWS = 100_000;

  private final Estate estate;
  private final Map<String, BitSet> takenByType = new HashMap<>();

  public FreeNumbers(Estate estate) {
    this.estate = estate;
  }

  /** The 64 hex digits that a free stand-in is made from: those that are wished for, if they do. */
  public synchronized String take(SubjectType type, String wished) {
    BitSet taken = takenByType.computeIfAbsent(type.name(), name -> read(type));
    String bits = wished;
    for (int draw = 0; draw < MOST_DRAWS; draw++) {
      Object number = StandIns.of(FieldType.Primitive.INT, HexFormat.of().parseHex(bits));
      int place = (Integer) requireNonNull(number) - Integer.MIN_VALUE;
      if (!taken.get(place)) {
        taken.set(place);
        return bits;
      }
      bits = HexFormat.of().formatHex(Hmac.randomSecret());
    }
    throw new Refusal(
        "The ids of "
            + type.name()
            + " leave no number free for a stand-in. Widen those columns to long, or use the"
            + " strategy delete.");
  }

  private BitSet read(SubjectType type) {
    BitSet taken = new BitSet();
    for (TableScope table : estate.tables()) {
      List<FieldPath> paths =
          Stream.concat(table.keyColumns().stream(), LinkSource.in(estate, table).stream())
              .filter(key -> key.type().equals(type))
              .map(KeyColumn::field)
              .filter(field -> field.stored().type() != FieldType.Primitive.STRING)
              .map(Field::steps)
              .map(FieldPath::folded)
              .toList();
      try {
        if (!paths.isEmpty()) {
          LakeTable.of(estate, table.contract()).latest().ifPresent(now -> read(now, paths, taken));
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
                    DeltaTypes.find(snapshot.getSchema(), key)
                        .filter(column -> column.getDataType() instanceof IntegerType)
                        .isPresent())
            .toList();
    if (paths.isEmpty()) {
      return;
    }
    TableScan scan = new TableScan(snapshot, paths.stream().map(FieldPath::first).toList());
    for (TableScan.DataFile file : TableScan.files(snapshot)) {
      scan.read(
          file,
          row -> {
            for (FieldPath path : paths) {
              if (path.valueIn(row) instanceof Integer number && StandIns.mayBeErased(number)) {
                taken.set(number - Integer.MIN_VALUE);
              }
            }
          });
    }
  }
}
