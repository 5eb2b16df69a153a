package dev.lethe.change;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.settings.Settings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that a table of change data has beside its contract's. */
public final class ChangeColumns {
  /** Debezium's letter for what happened: r, c, u, d or t. */
  public static final String OPERATION = "_lethe_op";

  /** A {@link SourcePosition}, and in a mirror a whole {@link ChangeStamp}. */
  public static final String POSITION = "_lethe_position";

  /** The columns that are null only because the source did not send them, with commas between. */
  public static final String MISSING = "_lethe_missing";

  /** No column: in a deletion on its way to the table, the row's new key if that is why it goes. */
  public static final String MOVED_TO = "_lethe_moved_to";

  public static final String CREATE = "c";
  public static final String DELETE = "d";
  public static final String TRUNCATE = "t";

  private ChangeColumns() {}

  /** None for a table whose stream has no envelope. */
  public static List<Field> of(Settings settings, Contract contract) {
    Settings.Source source = settings.streams().get(contract.table());
    return source == null || source.envelope() == Settings.Envelope.NONE
        ? List.of()
        : Stream.of(OPERATION, POSITION, MISSING)
            .map(name -> Field.plain(name, FieldType.Primitive.STRING, contract.location()))
            .toList();
  }

  public static List<String> missing(Map<String, @Nullable Object> row) {
    return row.get(MISSING) instanceof String names ? List.of(names.split(",")) : List.of();
  }

  /** Takes the values that a row lacks from an older one, and answers whether there were any. */
  public static boolean fill(
      Map<String, @Nullable Object> row, Map<String, @Nullable Object> older) {
    List<String> lacking = missing(row);
    if (lacking.isEmpty()) {
      return false;
    }
    lacking.forEach(name -> row.put(name, older.get(name)));
    setMissing(row, lacking.stream().filter(missing(older)::contains).toList());
    return true;
  }

  public static void setMissing(Map<String, @Nullable Object> row, Collection<String> names) {
    row.put(MISSING, names.isEmpty() ? null : String.join(",", names));
  }
}
