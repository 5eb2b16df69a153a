package dev.lethe.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.text.Ascii;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a JSON object that has no escapes and nothing nested, for a contract's fields. A
 * property test holds it to {@link JsonRecords}.
 */
public final class JsonLayout implements FlatLayout {
  private static final int MOST_UNDECLARED = 32;
  private static final int LONGEST_KEY = 1000;
  private static final int MOST_DIGITS = 18;
  private static final Pattern FRACTION = Pattern.compile("-?(0|[1-9]\\d{0,30})\\.\\d{1,30}");

  private final Schema schema;
  private final AvroLayout.Kind[] kinds;
  private final byte[][] names;

  private JsonLayout(List<Field> fields) {
    List<Schema.Field> asAvro =
        fields.stream()
            .map(field -> new Schema.Field(field.name(), Schema.create(held(field.type()))))
            .toList();
    this.schema = Schema.createRecord("Object", null, null, false, asAvro);
    this.kinds = new AvroLayout(schema).kinds();
    this.names = fields.stream().map(field -> field.name().getBytes(UTF_8)).toArray(byte[][]::new);
  }

  /** Empty if these fields can have none. */
  public static Optional<FlatLayout> of(List<Field> fields) {
    return !fields.isEmpty()
            && fields.stream().allMatch(field -> field.name().matches("[A-Za-z_]\\w*"))
        ? Optional.of(new JsonLayout(fields))
        : Optional.empty();
  }

  /** Bytes stand for any type whose values are decoded. */
  private static Schema.Type held(FieldType type) {
    if (type == FieldType.Primitive.STRING) {
      return Schema.Type.STRING;
    }
    return type == FieldType.Primitive.LONG ? Schema.Type.LONG : Schema.Type.BYTES;
  }

  @Override
  public Schema asAvro() {
    return schema;
  }

  @Override
  public @Nullable AvroCells read(byte[] value) {
    return new Scan(value).object();
  }

  private final class Scan {
    private final byte[] bytes;
    private final AvroCells cells;
    private final boolean[] seen = new boolean[names.length];
    private @Nullable Set<String> undeclared;
    private int at;
    private int lastField = -1;

    Scan(byte[] bytes) {
      this.bytes = bytes;
      this.cells = new AvroCells(kinds, bytes, names.length);
    }

    @Nullable AvroCells object() {
      boolean sure = takes('{');
      do {
        sure = sure && member();
      } while (sure && takes(','));
      if (!sure || !takes('}') || next() >= 0 || lastField < 0) {
        return null;
      }
      cells.setUndeclared(undeclared == null ? 0 : undeclared.size());
      return cells;
    }

    private boolean member() {
      if (!takes('"')) {
        return false;
      }
      int start = at;
      int length = text();
      if (length < 0 || length > LONGEST_KEY || !takes(':')) {
        return false;
      }
      // Producers mostly keep to one order.
      for (int tried = 0, field = lastField; tried < names.length; tried++) {
        field = field + 1 == names.length ? 0 : field + 1;
        if (Arrays.equals(names[field], 0, names[field].length, bytes, start, start + length)) {
          boolean again = seen[field];
          seen[field] = true;
          lastField = field;
          return !again && value(field);
        }
      }
      undeclared = undeclared == null ? new HashSet<>() : undeclared;
      return undeclared.add(new String(bytes, start, length, UTF_8))
          && undeclared.size() <= MOST_UNDECLARED
          && value(-1);
    }

    /** A negative field is one that is only passed over. */
    private boolean value(int field) {
      AvroLayout.Kind kind = field < 0 ? null : kinds[field];
      boolean quoted = takes('"');
      int start = at;
      if (quoted) {
        int length = text();
        if (kind == AvroLayout.Kind.TEXT) {
          cells.set(field, start, length);
          return length >= 0;
        }
        return length >= 0
            && (field < 0 || decoded(field, new String(bytes, start, length, UTF_8)));
      }
      while (at < bytes.length && bytes[at] > ' ' && bytes[at] != ',' && bytes[at] != '}') {
        at++;
      }
      long whole = whole(start);
      if (whole != Long.MIN_VALUE && kind == AvroLayout.Kind.LONG) {
        cells.set(field, 1, whole);
        return true;
      }
      if (whole != Long.MIN_VALUE) {
        return decoded(field, whole);
      }
      String word = new String(bytes, start, at - start, UTF_8);
      return switch (word) {
        case "null" -> true;
        case "true", "false" -> decoded(field, Boolean.valueOf(word));
        default -> FRACTION.matcher(word).matches() && decoded(field, new BigDecimal(word));
      };
    }

    private boolean decoded(int field, Object value) {
      if (field >= 0 && kinds[field] == AvroLayout.Kind.OTHER) {
        cells.setOther(field, value);
        return true;
      }
      return field < 0;
    }

    /**
     * The whole number that ends here, or else the lowest long, which has too many digits to be
     * one.
     */
    private long whole(int start) {
      int first = start < at && bytes[start] == '-' ? start + 1 : start;
      if (first == at || at - start > MOST_DIGITS || (bytes[first] == '0' && at - first > 1)) {
        return Long.MIN_VALUE;
      }
      long number = 0;
      for (int i = first; i < at; i++) {
        if (bytes[i] < '0' || bytes[i] > '9') {
          return Long.MIN_VALUE;
        }
        number = 10 * number + (bytes[i] - '0');
      }
      return first == start ? number : -number;
    }

    /** Passes text and its closing quote. Answers its length, or -1. */
    private int text() {
      int start = at;
      int end = Ascii.endOfPlainJson(bytes, start);
      at = end + 1;
      return end < bytes.length && bytes[end] == '"' && Values.isUtf8(bytes, start, end - start)
          ? end - start
          : -1;
    }

    private boolean takes(char sign) {
      boolean found = next() == sign;
      at += found ? 1 : 0;
      return found;
    }

    private int next() {
      while (at < bytes.length
          && (bytes[at] == ' ' || bytes[at] == '\n' || bytes[at] == '\r' || bytes[at] == '\t')) {
        at++;
      }
      return at < bytes.length ? bytes[at] & 0xFF : -1;
    }
  }
}
