package dev.lethe.scan;

import dev.lethe.keys.Encryption;
import dev.lethe.record.Values;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Weighs a column's values, its name and its neighbours. Values outrank names. */
final class Judge {
  private Judge() {}

  /** The columns that are taken to be personal. */
  static Map<Column, Guess> personal(List<Column> columns) {
    Map<Column, Guess> found = new LinkedHashMap<>();
    columns.forEach(
        column ->
            Stream.concat(alone(column).stream(), personal(column.parts()).values().stream())
                .max(Guess.SUREST)
                .ifPresent(guess -> found.put(column, guess)));
    for (int i = 1; i < columns.size(); i++) {
      List<Column> pair = columns.subList(i - 1, i + 1);
      if (pair.stream()
          .map(found::get)
          .anyMatch(
              guess -> guess != null && guess.kind() == Kind.NAME && guess.confidence() > 0.6)) {
        pair.stream()
            .filter(column -> !found.containsKey(column) && !ColumnNames.denies(column, Kind.NAME))
            .toList()
            .forEach(
                column ->
                    PeopleAndPlaces.name(column, true)
                        .ifPresent(guess -> found.put(column, new Guess(Kind.NAME, 0.55))));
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

  private static Optional<Guess> alone(Column column) {
    Optional<Kind> hint = ColumnNames.hint(column);
    List<Guess> byValues =
        Stream.concat(
                Codes.of(column),
                Stream.of(
                        NationalNumbers.of(column),
                        Measures.birthDate(column),
                        Measures.point(column),
                        PeopleAndPlaces.name(column, false),
                        PeopleAndPlaces.address(column))
                    .flatMap(Optional::stream))
            .filter(guess -> hint.isPresent() || !ColumnNames.denies(column, guess.kind()))
            .toList();
    Optional<Guess> best = byValues.stream().max(Guess.SUREST).or(() -> Prose.of(column));
    if (hint.isEmpty() || !admits(column, hint.get())) {
      return best;
    }
    Optional<Guess> agreeing =
        Stream.concat(byValues.stream(), best.stream())
            .filter(guess -> guess.kind() == hint.get())
            .findFirst();
    return agreeing
        .map(guess -> new Guess(guess.kind(), Math.max(0.9, guess.confidence() + 0.1)))
        .or(() -> best.filter(guess -> guess.confidence() >= 0.9))
        .or(
            () ->
                Optional.of(
                    new Guess(
                        hint.get(),
                        column.values().isEmpty() || hint.get() == Kind.FREE_TEXT ? 0.55 : 0.75)));
  }

  /** Whether the values leave room for what the name says. Hashes and ciphertexts do. */
  private static boolean admits(Column column, Kind kind) {
    if (column.type().matches("boolean|map") || !column.parts().isEmpty()) {
      return kind != Kind.FREE_TEXT && !column.type().equals("boolean");
    }
    if (column.values().isEmpty()
        || column.share(
                text ->
                    text.matches("\\p{XDigit}{32,128}")
                        || text.contains("***")
                        || text.startsWith(Encryption.MARK))
            >= 0.5) {
      return kind != Kind.FREE_TEXT;
    }
    return switch (kind) {
      case EMAIL -> column.share(text -> text.contains("@")) > 0;
      case PHONE, CARD, IBAN, PASSPORT, LICENCE, NATIONAL_ID, IP, MAC ->
          column.values().stream()
              .map(Values::text)
              .anyMatch(text -> text.length() >= 5 && text.chars().anyMatch(Character::isDigit));
      case NAME, CREDENTIAL -> column.type().matches("string|binary");
      case BIRTH_DATE -> Measures.areDates(column);
      case COORDINATES ->
          column.values().stream()
              .map(Values::text)
              .anyMatch(text -> text.matches(".*\\d\\.\\d.*"));
      case FREE_TEXT -> Prose.isProse(column);
      case ADDRESS, PHOTO -> true;
    };
  }
}
