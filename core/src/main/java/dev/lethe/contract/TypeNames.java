package dev.lethe.contract;

import dev.lethe.contract.FieldType.Primitive;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names that contracts use for types of one value. */
final class TypeNames {
  static final String HELP =
      "Use string, long, double, decimal(p,s), boolean, date, timestamp, binary, json, array<T>,"
          + " map<string,T> or struct<name:T>.";

  private static final Pattern DECIMAL =
      Pattern.compile("(?:decimal|numeric|number)\\((\\d{1,2})(?:,(\\d{1,2}))?\\)");
  private static final Map<String, FieldType> BY_NAME = new HashMap<>();

  static {
    define(Primitive.STRING, "string str text varchar char nvarchar utf8 uuid time enum");
    define(Primitive.JSON, "json jsonb variant");
    define(Primitive.BOOLEAN, "boolean bool");
    // The plain names get the wide types: contracts use them for any whole or real number.
    define(Primitive.LONG, "long int integer bigint int64 smallint tinyint short byte int16 int8");
    define(Primitive.DOUBLE, "double float float64 number real doubleprecision");
    define(Primitive.INT, "int32");
    define(Primitive.FLOAT, "float32");
    define(new FieldType.Decimal(38, 18), "decimal numeric");
    define(Primitive.BINARY, "binary bytes blob varbinary");
    define(Primitive.DATE, "date");
    define(Primitive.TIMESTAMP, "timestamp datetime timestamptz timestamp_tz timestamp_ltz");
    define(Primitive.TIMESTAMP, "timestamp_ntz timestampwithtimezone");
  }

  private TypeNames() {}

  private static void define(FieldType type, String names) {
    Arrays.stream(names.split(" ")).forEach(name -> BY_NAME.put(name, type));
  }

  static FieldType parse(String text) {
    String name = text.toLowerCase(Locale.ROOT).replaceAll("\\s", "");
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      int precision = Integer.parseInt(decimal.group(1));
      int scale = decimal.group(2) == null ? 0 : Integer.parseInt(decimal.group(2));
      boolean fits = precision >= 1 && precision <= 38 && scale <= precision;
      return fits ? new FieldType.Decimal(precision, scale) : new FieldType.Unknown(text);
    }
    String unsized = name.replaceFirst("\\((\\d+|max)\\)$", "");
    return BY_NAME.getOrDefault(unsized, new FieldType.Unknown(text));
  }
}
