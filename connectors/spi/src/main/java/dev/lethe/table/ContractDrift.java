package dev.lethe.table;

import static java.util.stream.Collectors.toMap;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.masking.MaskedForms;
import dev.lethe.subject.StandIns;
import dev.lethe.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a table holds more, or holds it more plainly, than its contract says. */
public final class ContractDrift {
  /** Enough for a look at start-up. The oldest files come first, and they are the likely ones. */
  public static final long SAMPLE_ROWS = 100_000;

  private static final int MOST_NAMES = 50;

  private ContractDrift() {}

  /** The paths of the table's columns that no field declares, and no personal field covers. */
  public static List<String> undeclared(Contract contract, Snapshot snapshot) {
    return undeclared("", snapshot.schema().root().type(), contract.fields())
        .filter(path -> !path.matches("_lethe_.*|_lakelogic_.*"))
        .toList();
  }

  private static Stream<String> undeclared(String parent, ColumnType type, List<Field> declared) {
    Map<String, Field> byName =
        declared.stream()
            .collect(toMap(field -> field.name().toLowerCase(Locale.ROOT), field -> field));
    return type.children().stream()
        .flatMap(
            column -> {
              String path = FieldPath.join(parent, column.name());
              Field field = byName.get(column.folded());
              if (field == null) {
                return Stream.of(path);
              }
              // A field with no members of its own is declared as a whole.
              return field.personal() || field.type().children().isEmpty()
                  ? Stream.empty()
                  : undeclared(path, column.type(), field.type().children());
            });
  }

  public static String undeclaredNote(List<String> columns) {
    return "The contract does not know "
        + String.join(", ", columns.subList(0, Math.min(columns.size(), MOST_NAMES)))
        + (columns.size() > MOST_NAMES ? " and " + (columns.size() - MOST_NAMES) + " more" : "")
        + ", which no erasure searches or clears. Declare every column, with 'pii: true' where it"
        + " is personal.";
  }

  /** The masked fields with a value that their masking cannot have written, within so many rows. */
  public static List<Field> unmasked(Contract contract, Snapshot snapshot, long mostRows) {
    List<Field> masked =
        contract
            .visibleFields()
            .filter(field -> field.masking().isPresent() && snapshot.schema().has(field.steps()))
            .toList();
    if (masked.isEmpty()) {
      return List.of();
    }
    Map<Field, FieldPath> unseen =
        masked.stream().collect(toMap(field -> field, field -> field.steps().folded()));
    List<String> columns =
        Stream.concat(
                unseen.values().stream().map(FieldPath::first), DigestOrigins.COLUMNS.stream())
            .toList();
    DigestOrigins origins = new DigestOrigins(snapshot);
    AtomicLong rows = new AtomicLong();
    BooleanSupplier goOn = () -> !unseen.isEmpty() && rows.get() < mostRows;
    Batch.Sink look =
        batch -> {
          for (int i = 0; i < batch.size() && goOn.getAsBoolean(); i++) {
            Map<String, @Nullable Object> row = batch.row(i);
            rows.incrementAndGet();
            unseen
                .entrySet()
                .removeIf(
                    column ->
                        column
                            .getValue()
                            .valuesIn(row)
                            .anyMatch(value -> isClear(column.getKey(), value, row, origins)));
          }
          return goOn.getAsBoolean();
        };
    snapshot.splits().stream()
        .sorted(Comparator.comparingLong(Split::addedAtMillis))
        .takeWhile(split -> goOn.getAsBoolean())
        .forEach(split -> snapshot.read(split, columns, KeyFilter.ALL_ROWS, look));
    return masked.stream().filter(field -> !unseen.containsKey(field)).toList();
  }

  public static String unmaskedNote(Field field) {
    return field.path()
        + " is masked by "
        + Words.of(field.masking().orElseThrow().strategy())
        + ", and some rows hold it in clear or in another form. Masking does not change rows that"
        + " are already there. 'lethe table remask' does.";
  }

  /**
   * Whether a value has the exact form of one that the field's masking, or an erasure, writes. Of a
   * digest, {@link DigestOrigins} knows more.
   */
  public static boolean isMasked(Field field, Object value) {
    Masking masking = field.masking().orElseThrow();
    String text = value instanceof String given ? given : "";
    return StandIns.isSurelyEmptied(value, false)
        || switch (masking.strategy()) {
          case HASH -> DigestOrigins.isDigest(field, value);
          case ENCRYPT -> MaskedForms.isCiphertext(text);
          case PARTIAL -> MaskedForms.isPartial(text, masking.format());
          case REDACT, NULLIFY -> false;
        };
  }

  private static boolean isClear(
      Field field, Object value, Map<String, @Nullable Object> row, DigestOrigins origins) {
    return DigestOrigins.isDigest(field, value)
        ? origins.of(field, row) == DigestOrigins.Origin.CLEAR
        : !isMasked(field, value);
  }
}
