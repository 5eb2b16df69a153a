package dev.lethe.delta.rewrite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.rewrite.FieldChange.NewValue;
import dev.lethe.digest.Hmac;
import dev.lethe.masking.RecordShaper;
import dev.lethe.subject.ErasedForm;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import dev.lethe.table.Rewrite;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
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
public final class NewValues {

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

  private record Text(String text) implements NewValue {
    @Override
    public Object of(StructField column, byte[] old, int row) {
      return text;
    }
  }

  /** The stand-in of an unlinked id, which is the same in every table. */
  private record GivenStandIn(String hex) implements NewValue {
    @Override
    public Object of(StructField column, byte[] old, int row) {
      return standIn(column, HexFormat.of().parseHex(hex));
    }
  }

  private static final NewValue REDACTED =
      (column, old, row) -> fitted(RecordShaper.REDACTED, column);

  private final Rules rules;
  private final StructType schema;
  private final NewValue drawnStandIn;

  NewValues(Rules rules, StructType schema) {
    Hmac thrownAway = new Hmac(HexFormat.of().parseHex(rules.secret()));
    this.rules = rules;
    this.schema = schema;
    this.drawnStandIn = (column, old, row) -> standIn(column, thrownAway.digest(old));
  }

  /** The changes that a verdict makes to the fields that the table has. */
  List<FieldChange> changes(Verdict verdict) {
    List<FieldChange> changes = new ArrayList<>();
    for (Map.Entry<Field, SubjectRef> id : verdict.unlink().entrySet()) {
      String hex = requireNonNull(rules.standIns().get(id.getValue()));
      changes.add(new FieldChange(id.getKey(), new GivenStandIn(hex), false));
    }
    for (Field field :
        verdict.erase().stream().sorted(Comparator.comparing(Field::path)).toList()) {
      DeltaTypes.find(schema, field.steps())
          .ifPresent(column -> changes.add(new FieldChange(field, erased(field, column), true)));
    }
    verdict
        .newText()
        .forEach((field, text) -> changes.add(new FieldChange(field, new Text(text), false)));
    return changes;
  }

  private @Nullable NewValue erased(Field field, StructField column) {

    boolean isText = column.getDataType() instanceof StringType;
    boolean neverNull = rules.neverNull().contains(field) || !column.isNullable();
    return switch (ErasedForm.of(rules.contract(), field, isText, length(column), neverNull)) {
      case NULL -> null;
      case REDACTED -> REDACTED;
      case STAND_IN -> drawnStandIn;
    };
  }

  private static Object standIn(StructField column, byte[] bits) {
    DataType type = column.getDataType();
    if (type instanceof StringType) {
      return fitted((String) standIn("string", bits), column);
    }
    return type instanceof DecimalType decimal
        ? StandIns.lowestDecimal(decimal.getPrecision(), decimal.getScale())
        : standIn(type.toString(), bits);
  }

  /** The stand-in that random bits give for a Delta type that has no parameters, by its name. */
  public static Object standIn(String type, byte[] bits) {
    Function<FieldType, Object> standIn = like -> requireNonNull(StandIns.of(like, bits));
    return switch (type) {
      case "string" -> standIn.apply(FieldType.Primitive.STRING);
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
