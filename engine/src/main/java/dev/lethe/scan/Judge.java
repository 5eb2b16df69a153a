package dev.lethe.scan;

import dev.lethe.keys.Encryption;
import java.time.Year;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Weighs a column's values, its name and its neighbours. Values outrank names. */
final class Judge {
  private final Year thisYear;

  Judge(Year thisYear) {
    this.thisYear = thisYear;
  }

  /** The columns that are taken to be personal. */
  Map<Column, Guess> personal(List<Column> columns) {
    Map<Column, Guess> found = new LinkedHashMap<>();
    for (Column column : columns) {
      Stream.concat(alone(column).stream(), personal(column.parts()).values().stream())
          .max(Guess.SUREST)
          .ifPresent(guess -> found.put(column, guess));
    }
    for (int i = 1; i < columns.size(); i++) {
      List<Column> pair = columns.subList(i - 1, i + 1);
      if (pair.stream().map(found::get).anyMatch(Judge::isSurelyAName)) {
        for (Column column : pair) {
          if (!found.containsKey(column)
              && !ColumnNames.denies(column, Kind.NAME)
              && PeopleAndPlaces.name(column, true).isPresent()) {
            found.put(column, new Guess(Kind.NAME, 0.55));
          }
        }
      }

      if (pair.stream().noneMatch(column -> ColumnNames.denies(column, Kind.COORDINATES))
          && Measures.arePair(pair.get(0), pair.get(1))) {
        pair.forEach(column -> found.putIfAbsent(column, new Guess(Kind.COORDINATES, 0.65)));
      }
    }
    if (found.values().stream().anyMatch(guess -> guess.kind() == Kind.ADDRESS)) {
      columns.stream()
          .filter(column -> ColumnNames.isPartOfAnAddress(column) && column.type().equals("string"))
          .forEach(column -> found.putIfAbsent(column, new Guess(Kind.ADDRESS, 0.55)));
    }
    return found;
  }

  private static boolean isSurelyAName(@Nullable Guess guess) {
    return guess != null && guess.kind() == Kind.NAME && guess.confidence() > 0.6;
  }

  private Optional<Guess> alone(Column column) {
    Optional<Kind> hint = ColumnNames.hint(column);
    List<Guess> byValues = new ArrayList<>(Codes.of(column).toList());
    NationalNumbers.of(column).ifPresent(byValues::add);
    Measures.birthDate(column, thisYear).ifPresent(byValues::add);
    Measures.point(column).ifPresent(byValues::add);
    PeopleAndPlaces.name(column, false).ifPresent(byValues::add);
    PeopleAndPlaces.address(column).ifPresent(byValues::add);
    byValues.removeIf(guess -> hint.isEmpty() && ColumnNames.denies(column, guess.kind()));
    Optional<Guess> best = byValues.stream().max(Guess.SUREST).or(() -> Prose.of(column));
    if (hint.isEmpty() || !admits(column, hint.get())) {
      return best;
    }
    Kind named = hint.get();
    best.ifPresent(byValues::add);
    for (Guess guess : byValues) {
      if (guess.kind() == named) {
        return Optional.of(new Guess(named, Math.max(0.9, guess.confidence() + 0.1)));
      }
    }
    if (best.isPresent() && best.get().confidence() >= 0.9) {
      return best;
    }
    boolean isWeak = column.values().isEmpty() || named == Kind.FREE_TEXT;
    return Optional.of(new Guess(named, isWeak ? 0.55 : 0.75));
  }

  private static boolean looksMasked(String text) {
    return text.matches("\\p{XDigit}{32,128}")
        || text.contains("***")
        || text.startsWith(Encryption.MARK);
  }

  /** Whether the values leave room for what the name says. Hashes and ciphertexts do. */
  private static boolean admits(Column column, Kind kind) {
    if (column.type().matches("boolean|map") || !column.parts().isEmpty()) {
      return kind != Kind.FREE_TEXT && !column.type().equals("boolean");
    }
    if (column.values().isEmpty() || column.share(Judge::looksMasked) >= 0.5) {
      return kind != Kind.FREE_TEXT;
    }
    return switch (kind) {
      case EMAIL -> column.share(text -> text.contains("@")) > 0;
      case PHONE, CARD, IBAN, PASSPORT, LICENCE, NATIONAL_ID, IP, MAC ->
          column
              .spelt()
              .anyMatch(text -> text.length() >= 5 && text.chars().anyMatch(Character::isDigit));
      case NAME, CREDENTIAL -> column.type().matches("string|binary");
      case BIRTH_DATE -> Measures.areDates(column);
      case COORDINATES -> column.spelt().anyMatch(text -> text.matches(".*\\d\\.\\d.*"));
      case FREE_TEXT -> Prose.isProse(column);
      case ADDRESS, PHOTO -> true;
    };
  }
}
