package dev.lethe.delta.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.delta.rewrite.NewValues;
import dev.lethe.masking.RecordShaper;
import dev.lethe.subject.ErasedForm;
import dev.lethe.subject.StandIns;
import dev.lethe.table.Rewrite;
import dev.lethe.text.Backticks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The expressions that give erased fields their new values, at any depth, and keep all else. */
final class ErasedValues {
  private static final String DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

  private record Edit(FieldPath path, BiFunction<Column, StructField, Column> newValue) {}

  private final Rewrite rewrite;
  private final Column secret;
  private final List<Edit> edits = new ArrayList<>();

  ErasedValues(Rewrite rewrite, Column secret) {
    this.rewrite = rewrite;
    this.secret = secret;
  }

  void erase(Field field, Column wanted) {
    edits.add(
        new Edit(
            field.steps(),
            (old, column) ->
                when(wanted.and(holdsValue(old, column)), erased(field, old, column))
                    .otherwise(old)));
  }

  void unlink(Field field, Column random) {
    edits.add(
        new Edit(
            field.steps(),
            (old, column) -> when(random.isNotNull(), standIn(column, random)).otherwise(old)));
  }

  void replace(Field field, Column text) {
    edits.add(
        new Edit(
            field.steps(),
            (old, column) -> when(text.isNotNull(), text.cast(column.dataType())).otherwise(old)));
  }

  /** The new value of each top-level column that an edit touches. */
  Map<String, Column> assignments(StructType schema) {
    Map<String, Column> assignments = new LinkedHashMap<>();
    for (StructField column : schema.fields()) {
      List<Edit> inside = below(edits, column.name());
      if (!inside.isEmpty()) {
        assignments.put(
            Backticks.around(column.name()),
            edited(col("t." + Backticks.around(column.name())), column, inside));
      }
    }
    return assignments;
  }

  private static List<Edit> below(List<Edit> edits, String step) {
    return edits.stream()
        .filter(edit -> !edit.path().isEmpty() && edit.path().first().equalsIgnoreCase(step))
        .map(edit -> new Edit(edit.path().rest(), edit.newValue()))
        .toList();
  }

  private static Column edited(Column old, StructField column, List<Edit> edits) {
    Column value = old;
    if (column.dataType() instanceof StructType struct) {
      for (StructField member : struct.fields()) {
        List<Edit> inside = below(edits, member.name());
        if (!inside.isEmpty()) {
          value =
              value.withField(
                  Backticks.around(member.name()),
                  edited(old.getField(member.name()), member, inside));
        }
      }
    } else if (column.dataType() instanceof ArrayType array
        && !below(edits, FieldPath.ELEMENT).isEmpty()) {
      StructField element =
          DataTypes.createStructField("element", array.elementType(), array.containsNull());
      value =
          functions.transform(old, item -> edited(item, element, below(edits, FieldPath.ELEMENT)));
    } else if (column.dataType() instanceof MapType map
        && !below(edits, FieldPath.VALUE).isEmpty()) {
      StructField entry =
          DataTypes.createStructField("value", map.valueType(), map.valueContainsNull());
      value =
          functions.transform_values(
              old, (key, item) -> edited(item, entry, below(edits, FieldPath.VALUE)));
    }
    for (Edit edit : edits) {
      value = edit.path().isEmpty() ? edit.newValue().apply(value, column) : value;
    }
    return value;
  }

  private static Column holdsValue(Column old, StructField column) {
    if (!(column.dataType() instanceof StringType)) {
      return old.isNotNull();
    }
    Column text = functions.decode(old.cast(DataTypes.BinaryType), "ISO-8859-1");
    return old.isNotNull()
        .and(text.notEqual(RecordShaper.REDACTED))
        .and(functions.not(text.rlike("^" + StandIns.TEXT.pattern() + "\\z")));
  }

  private Column erased(Field field, Column old, StructField column) {
    boolean isText = column.dataType() instanceof StringType;
    boolean neverNull = rewrite.neverNull().contains(field);
    return switch (ErasedForm.of(rewrite.contract(), field, isText, length(column), neverNull)) {
      case NULL -> lit(null).cast(column.dataType());
      case REDACTED -> lit(RecordShaper.REDACTED).cast(column.dataType());
      case STAND_IN -> {
        Column bytes = (isText ? old : old.cast(DataTypes.StringType)).cast(DataTypes.BinaryType);
        yield standIn(
            column, functions.sha2(concat(secret.cast(DataTypes.BinaryType), bytes), 256));
      }
    };
  }

  /** The stand-in that 64 random hex digits give. */
  private static Column standIn(StructField column, Column random) {
    DataType type = column.dataType();

    if (type instanceof StringType) {
      return functions.substring(drawn("string", random), 1, length(column)).cast(type);
    }
    if (type instanceof DecimalType decimal) {
      return lit(StandIns.lowestDecimal(decimal.precision(), decimal.scale())).cast(type);
    }
    if (type instanceof StructType struct) {
      return functions.struct(
          Arrays.stream(struct.fields())
              .map(
                  member ->
                      (member.nullable()
                              ? lit(null).cast(member.dataType())
                              : standIn(member, random))
                          .as(member.name()))
              .toArray(Column[]::new));
    }
    Column value =
        switch (type.typeName()) {
          case "binary" -> drawn("string", random);
          case "boolean",
              "byte",
              "short",
              "integer",
              "long",
              "float",
              "double",
              "date",
              "timestamp",
              "timestamp_ntz" ->
              drawn(type.typeName(), random);
          case "array" -> functions.array();
          case "map" -> functions.map();
          case "variant" -> functions.parse_json(lit("null"));
          default -> lit(null);
        };
    return value.cast(type);
  }

  /** As text, which Spark casts to the column's type. */
  private static Column drawn(String type, Column random) {
    UDF1<@Nullable String, @Nullable String> standIn =
        hex ->
            hex == null ? null : NewValues.standIn(type, HexFormat.of().parseHex(hex)).toString();
    return functions.udf(standIn, DataTypes.StringType).apply(random);
  }

  private static int length(StructField column) {
    return column.metadata().contains(DECLARED_TYPE)
        ? ErasedForm.lengthOf(column.metadata().getString(DECLARED_TYPE))
        : ErasedForm.ANY_LENGTH;
  }
}
