package dev.lethe.subject;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lethe.json.Json;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Erases people from records that a column holds as JSON, as a table of dead letters does. */
public final class JsonPayloads {
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();

  /** The people in a payload, and its new text: null where its row is deleted. It never prints. */
  public record Erased(
      Set<SubjectRef> subjects, Set<SubjectRef> stillFound, @Nullable String text) {
    @Override
    public String toString() {
      return "Erased[hidden]";
    }
  }

  private record Parsed(@Nullable Object value, List<Map<?, ?>> records, boolean whole) {}

  private final RawRecords raw;
  private final Identifiers identifiers;

  public JsonPayloads(TableScope scope, IdentifierForms terms) {
    this.raw = new RawRecords(scope, terms);
    this.identifiers = new Identifiers(scope.subjectTypes(), terms);
  }

  public Erased erase(String text, @Nullable Instant rowTime, SubjectMatcher wanted) {
    Parsed parsed = parse(text);
    Set<SubjectRef> subjects = new HashSet<>();
    Set<SubjectRef> stillFound = new HashSet<>();
    boolean changed = false;
    int deleted = 0;
    for (Map<?, ?> record : parsed.records()) {
      Verdict verdict = raw.verdict(raw.key(record, rowTime), wanted);
      if (verdict != null) {
        subjects.addAll(verdict.subjects());
        stillFound.addAll(verdict.stillFound());
        changed |= raw.erase(record, verdict);
        deleted += verdict.delete() ? 1 : 0;
      }
    }
    if (parsed.whole() && parsed.records().isEmpty()) {
      return inOtherJson(text, parsed.value(), rowTime, wanted);
    }
    if (!parsed.whole()) {
      // Nothing tells which parts of such a text are personal, so all of it goes.
      identifiers.cut(text, rowTime, wanted, subjects::add);
      return new Erased(subjects, Set.of(), subjects.isEmpty() ? text : RecordShaper.REDACTED);
    }
    return new Erased(
        subjects,
        stillFound,
        deleted == parsed.records().size()
            ? null
            : changed ? Json.write(requireNonNull(parsed.value())) : text);
  }

  /** JSON of another shape may be someone else's record, or carry one of ours as a string. */
  private Erased inOtherJson(
      String text, @Nullable Object value, @Nullable Instant rowTime, SubjectMatcher wanted) {
    Set<SubjectRef> subjects = new HashSet<>();
    Set<SubjectRef> stillFound = new HashSet<>();
    Object edited =
        replaceCarried(
            value,
            inner -> {
              Erased erased = erase(inner, rowTime, wanted);
              subjects.addAll(erased.subjects());
              stillFound.addAll(erased.stillFound());
              return erased.text();
            });
    if (subjects.isEmpty()) {
      return new Erased(
          subjects, stillFound, identifiers.cut(text, rowTime, wanted, subjects::add));
    }
    return new Erased(
        subjects,
        stillFound,
        edited == null ? null : edited.equals(value) ? text : Json.write(edited));
  }

  private static @Nullable Object replaceCarried(
      @Nullable Object value, Function<String, @Nullable String> replacement) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>(map);
      copy.replaceAll((name, member) -> replaceCarried(member, replacement));
      return copy;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(item -> replaceCarried(item, replacement)).toList();
    }
    return value instanceof String text && text.stripLeading().startsWith("{")
        ? replacement.apply(text)
        : value;
  }

  public boolean names(String text, SubjectMatcher people) {
    Parsed parsed = parse(text);
    List<String> carried = new ArrayList<>();
    replaceCarried(
        parsed.value(),
        inner -> {
          carried.add(inner);
          return inner;
        });
    return parsed.records().stream().anyMatch(record -> raw.names(raw.key(record, null), people))
        || carried.stream().anyMatch(inner -> names(inner, people));
  }

  private Parsed parse(String text) {
    try {
      Object value = JsonRecords.readValue(text);
      return new Parsed(value, raw.recordsIn(value), true);
    } catch (Rejection malformed) {
      return new Parsed(null, raw.recordsIn(beforeTheFault(text)), false);
    }
  }

  /**
   * The single values of each object so far. A record that was cut short may still say whose it is.
   */
  private static List<Map<String, String>> beforeTheFault(String text) {
    List<Map<String, String>> objects = new ArrayList<>();
    Deque<Map<String, String>> open = new ArrayDeque<>();
    try (JsonParser parser = JSON.createParser(text)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token == JsonToken.START_OBJECT) {
          open.push(new LinkedHashMap<>());
          objects.add(open.element());
        } else if (token == JsonToken.END_OBJECT) {
          open.pop();
        } else if (token.isScalarValue()
            && token != JsonToken.VALUE_NULL
            && parser.currentName() != null) {
          String value = parser.getText();
          // A number at the very end may have lost digits, and would then be someone else's.
          if (!token.isNumeric()
              || parser.currentTokenLocation().getCharOffset() + value.length() < text.length()) {
            open.element().putIfAbsent(parser.currentName(), value);
          }
        }
      }
      return objects;
    } catch (IOException fault) {
      return objects;
    }
  }
}
