package dev.lethe.delta.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.digest.Hmac;
import dev.lethe.masking.RecordShaper;
import dev.lethe.subject.ErasedForm;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import dev.lethe.table.FileMask;
import dev.lethe.table.Rewrite;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The value that an erased field gets, by the rules that docs/erasure.md gives for each strategy.
 */
final class NewValues {
  /** What a field's value becomes. */
  enum Kind {
    NULL,
    REDACTED,
    STAND_IN,
    TEXT,
    MASKED
  }

  /**
   * What happens to one field of a row.
   *
   * @param givenBits those that an unlinked id's stand-in is made from, or the new text
   */
  record Change(List<String> steps, Kind kind, @Nullable String givenBits) {}

  private static final String DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

  /**
   * What the new values of one rewrite follow from. It never prints.
   *
   * @param secret in hex. Equal values get equal stand-ins within one rewrite, and nobody can
   *     compute them afterwards
   */
  record Rules(
      Contract contract, Set<Field> neverNull, Map<SubjectRef, String> standIns, String secret) {
    static Rules of(Rewrite rewrite) {
      return new Rules(
          rewrite.contract(),
          rewrite.neverNull(),
          rewrite.rows().stream()
              .flatMap(rows -> rows.verdict().unlink().values().stream())
              .distinct()
              .collect(toMap(subject -> subject, rewrite.standIns())),
          HexFormat.of().formatHex(Hmac.randomSecret()));
    }

    @Override
    public String toString() {
      return "Rules[" + contract.table() + "]";
    }
  }

  private final Rules rules;
  private final StructType schema;
  private final Hmac thrownAway;

  private final Map<List<String>, Field> masks;
  private final FileMask mask;

  NewValues(Rules rules, StructType schema) {
    this(rules, schema, List.of(), (field, value, row) -> value);
  }

  /** Those fields are masked and not erased. */
  NewValues(Rules rules, StructType schema, Collection<Field> masked, FileMask mask) {
    this.masks =
        masked.stream().collect(toMap(field -> field.steps().folded().steps(), field -> field));
    this.mask = mask;
    this.rules = rules;
    this.schema = schema;
    this.thrownAway = new Hmac(HexFormat.of().parseHex(rules.secret()));
  }

  /** The changes that a verdict makes to the fields that the table has. Outer fields come first. */
  List<Change> changes(Verdict verdict) {
    List<Change> changes = new ArrayList<>();
    verdict
        .unlink()
        .forEach(
            (field, subject) ->
                changes.add(
                    new Change(
                        field.steps().folded().steps(),
                        Kind.STAND_IN,
                        rules.standIns().get(subject))));
    verdict.erase().stream()
        .sorted(Comparator.comparing(Field::path))
        .forEach(
            field ->
                DeltaTypes.find(schema, field.steps())
                    .ifPresent(
                        column ->
                            changes.add(
                                new Change(
                                    field.steps().folded().steps(), kind(field, column), null))));
    verdict
        .newText()
        .forEach(
            (field, text) ->
                changes.add(new Change(field.steps().folded().steps(), Kind.TEXT, text)));
    changes.sort(Comparator.comparingInt(change -> change.steps().size()));
    return changes;
  }

  private Kind kind(Field field, StructField column) {
    if (masks.containsKey(field.steps().folded().steps())) {
      return field.isMaskedBy(Masking.Strategy.NULLIFY) ? Kind.NULL : Kind.MASKED;
    }
    boolean isText = column.getDataType() instanceof StringType;
    boolean neverNull = rules.neverNull().contains(field) || !column.isNullable();
    return switch (ErasedForm.of(rules.contract(), field, isText, length(column), neverNull)) {
      case NULL -> Kind.NULL;
      case REDACTED -> Kind.REDACTED;
      case STAND_IN -> Kind.STAND_IN;
    };
  }

  /** For a column of one value. Dates and times of every type come as a {@link LocalDate}. */
  Object of(Change change, StructField column, byte[] old, int row) {
    if (change.kind() == Kind.TEXT) {
      return requireNonNull(change.givenBits());
    }
    if (change.kind() == Kind.MASKED) {
      return mask.apply(requireNonNull(masks.get(change.steps())), new String(old, UTF_8), row);
    }
    if (change.kind() == Kind.REDACTED) {
      return fitted(RecordShaper.REDACTED, column);
    }
    byte[] bits =
        change.givenBits() == null
            ? thrownAway.digest(old)
            : HexFormat.of().parseHex(change.givenBits());
    DataType type = column.getDataType();
    Function<FieldType, Object> standIn = like -> requireNonNull(StandIns.of(like, bits));
    if (type instanceof StringType) {
      return fitted((String) standIn.apply(FieldType.Primitive.STRING), column);
    }
    if (type instanceof DecimalType decimal) {
      return StandIns.lowestDecimal(decimal.getPrecision(), decimal.getScale());
    }
    return switch (type.toString()) {
      case "binary" -> standIn.apply(FieldType.Primitive.BINARY);
      case "boolean" -> false;
      case "byte" -> Integer.valueOf(Byte.MIN_VALUE);
      case "short" -> Integer.valueOf(Short.MIN_VALUE);
      case "integer" -> standIn.apply(FieldType.Primitive.INT);
      case "long" -> standIn.apply(FieldType.Primitive.LONG);
      case "float" -> standIn.apply(FieldType.Primitive.FLOAT);
      case "double" -> standIn.apply(FieldType.Primitive.DOUBLE);
      case "date", "timestamp", "timestamp_ntz" -> standIn.apply(FieldType.Primitive.DATE);
      default -> throw new NeedsSpark();
    };
  }

  /** Whether a list or a map declares a length for the texts inside it. */
  static boolean limitsInnerText(StructField column) {
    return !(column.getDataType() instanceof StringType)
        && column.getMetadata().contains(DECLARED_TYPE);
  }

  private static String fitted(String text, StructField column) {
    return text.substring(0, Math.min(text.length(), length(column)));
  }

  private static int length(StructField column) {
    return ErasedForm.lengthOf(String.valueOf(column.getMetadata().get(DECLARED_TYPE)));
  }
}
