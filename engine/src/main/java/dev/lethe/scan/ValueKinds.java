package dev.lethe.scan;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.lethe.table.Snapshot;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells what kind of personal data a table's columns hold, or a single value does. */
public final class ValueKinds {
  /** A weaker guess is a question for a draft, and no ground to keep a request open. */
  static final double SURE = 0.7;

  private static final Pattern CAPITALISED_WORDS =
      Pattern.compile("(\\p{Lu}[\\p{L}'.-]*,? ){1,3}\\p{Lu}[\\p{L}'-]+");
  private static final Cache<List<Object>, Map<String, Kind>> SAMPLED =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  private ValueKinds() {}

  /** By their paths, in lower case. A table is sampled again when its number of commits doubles. */
  public static Map<String, Kind> of(Snapshot snapshot) {
    List<Object> key =
        List.of(snapshot.tableId(), snapshot.schemaText(), Long.highestOneBit(snapshot.version()));
    Map<String, Kind> kinds = SAMPLED.getIfPresent(key);
    if (kinds == null) {
      kinds = new HashMap<>();
      for (Map.Entry<Column, Guess> column :
          judge().personal(Sample.of(snapshot).columns()).entrySet()) {
        if (column.getValue().confidence() >= SURE && column.getKey().parts().isEmpty()) {
          kinds.put(column.getKey().path().toLowerCase(Locale.ROOT), column.getValue().kind());
        }
      }
      SAMPLED.put(key, kinds);
    }
    return kinds;
  }

  /** By the name of a column or a JSON key, and one of its values. */
  public static Optional<Kind> of(String name, Object value, boolean isMarked) {
    Column column =
        new Column(
            name,
            name,
            value instanceof String ? "string" : value instanceof Boolean ? "boolean" : "long");
    column.add(value);
    Guess guess = judge().personal(List.of(column)).get(column);
    if (guess != null && guess.confidence() >= SURE) {
      return Optional.of(guess.kind());
    }
    // Things have names too, so this one must be a known person's, or in a personal column.
    boolean isName =
        value instanceof String text
            && ColumnNames.words(name).matches("(.*_)?name")
            && !ColumnNames.denies(column, Kind.NAME)
            && (isMarked
                || (CAPITALISED_WORDS.matcher(text).matches() && PeopleAndPlaces.isName(text)));
    return isName ? Optional.of(Kind.NAME) : Optional.empty();
  }

  /** Whether a name says that its values may be personal. */
  public static boolean isTelling(String name) {
    return ColumnNames.hint(new Column(name, name, "string")).isPresent()
        || ColumnNames.words(name).matches("(.*_)?name");
  }

  /** Whether a column of numbers is named as a phone's or a document's would be. */
  public static boolean mayBeAPersonsNumber(String name) {
    return ColumnNames.hint(new Column(name, name, "long"))
        .filter(
            Set.of(Kind.PHONE, Kind.CARD, Kind.NATIONAL_ID, Kind.PASSPORT, Kind.LICENCE)::contains)
        .isPresent();
  }

  /** Whether a key of a JSON object can be a field's name, and not data. */
  public static boolean isFieldName(String key) {
    return Sample.isName(key);
  }

  private static Judge judge() {
    return new Judge(Year.now(ZoneOffset.UTC));
  }

  /** Whether a column or a JSON key is named as an address is. */
  public static boolean isNamedAsAnAddress(String name) {
    return ColumnNames.hint(new Column(name, name, "string")).equals(Optional.of(Kind.ADDRESS));
  }
}
