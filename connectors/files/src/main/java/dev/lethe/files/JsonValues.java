package dev.lethe.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.lethe.fault.Limits;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON of any layout in bounded memory. Each value at the top is a record, and so is each
 * item of a list there. A list or an object that grows large is passed on in parts, with all around
 * it.
 */
final class JsonValues {
  private static final int MOST_CHARS = 1 << 18;
  private static final int CHARS_OF_A_VALUE = 16;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          // Keys can be personal, so they stay out of the parser's shared symbol table.
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(Limits.DEPTH).build())
          .build();

  private final Consumer<Object> out;
  private Object root = List.of();
  private long line = 1;
  private boolean areLines = true;

  JsonValues(Consumer<Object> out) {
    this.out = out;
  }

  /** Whether each value had a line of its own. */
  boolean areLines() {
    return areLines;
  }

  /** All before this line has been passed on. */
  long line() {
    return line;
  }

  void read(Reader text) throws IOException {
    try (JsonParser parser = JSON.createParser(text)) {
      for (long last = 0; parser.nextToken() != null; last = line) {
        line = parser.currentTokenLocation().getLineNr();
        if (parser.currentToken() == JsonToken.START_ARRAY) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            record(parser);
          }
        } else if (parser.currentToken() == JsonToken.START_OBJECT) {
          record(parser);
        } else {
          throw new JsonParseException(parser, "A line of other text");
        }
        areLines &= line > last && line == parser.currentTokenLocation().getLineNr();
      }
    }
  }

  private void record(JsonParser parser) throws IOException {
    value(parser, value -> root = value instanceof Map ? value : asRecord(value));
    out.accept(root);
  }

  /** Puts the value in its place before it is filled, and answers about how large it is. */
  private long value(JsonParser parser, Consumer<@Nullable Object> place) throws IOException {
    long size = 0;
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      Map<String, @Nullable Object> members = new LinkedHashMap<>();
      place.accept(members);
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        String name = members.containsKey(key) ? key + "_" + members.size() : key;
        parser.nextToken();
        size =
            bounded(
                size + name.length() + value(parser, member -> members.put(name, member)),
                members::clear);
      }
    } else if (parser.currentToken() == JsonToken.START_ARRAY) {
      List<@Nullable Object> items = new ArrayList<>();
      place.accept(items);
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        // A list of lists is a table, and only an object is a record of its own.
        size =
            bounded(
                size
                    + value(
                        parser, item -> items.add(item instanceof List ? asRecord(item) : item)),
                items::clear);
      }
    } else {
      place.accept(scalar(parser));
      size = Math.min(parser.getTextLength(), MOST_CHARS / 4);
    }
    return size + CHARS_OF_A_VALUE;
  }

  private static Object asRecord(@Nullable Object item) {
    return new LinkedHashMap<>(Collections.singletonMap("item", item));
  }

  private long bounded(long size, Runnable clear) {
    if (size <= MOST_CHARS) {
      return size;
    }
    out.accept(root);
    clear.run();
    return 0;
  }

  private static @Nullable Object scalar(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    String text = parser.getText();
    if (token == JsonToken.VALUE_NUMBER_INT && text.length() < 19) {
      return parser.getLongValue();
    }
    // With an exponent, a few characters could stand for billions of digits.
    if (token.isNumeric() && !text.contains("e") && !text.contains("E")) {
      return parser.getDecimalValue();
    }
    return token == JsonToken.VALUE_NULL ? null : text;
  }
}
