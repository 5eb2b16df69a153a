package dev.lethe.profile;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.lethe.keys.Encryption;
import dev.lethe.scan.ColumnNames;
import dev.lethe.scan.Kind;
import dev.lethe.subject.Fact;
import dev.lethe.subject.Phrases;
import dev.lethe.subject.Profiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** One person as one record describes them. It never prints. */
public record Party(String role, List<Value> values) {
  private static final Pattern GIVEN =
      Pattern.compile("(.*_)?(first|given|fore|vor|voor|f|prenom).*");
  private static final Pattern FAMILY =
      Pattern.compile("(.*_)?(last|family|sur|nach|achter|l_?name|apellido|cognome|sobrenome).*");
  private static final Pattern MAIDEN = Pattern.compile("(.*_)?(maiden|birth).*");
  private static final Pattern NO_PART = Pattern.compile("(.*_)?(middle|nick|user).*");
  private static final Pattern NO_STREET =
      Pattern.compile(
          "(.*_)?(city|town|district|county|state|province|region|country|post(al)?_?code|zip(_?code)?|plz|ort|ville|ciudad)");

  /** One value, and the columns that it was read from. */
  public record Value(Fact.Kind kind, String text, List<String> columns) {
    @Override
    public String toString() {
      return "Value[" + kind + "]";
    }
  }

  /** One for each role that the record's personal cells have. */
  public static List<Party> in(
      List<Cell> record, String subjectType, Function<Cell, Optional<Kind>> kinds) {
    return in(record, cell -> cell.role(subjectType), kinds);
  }

  static List<Party> in(
      List<Cell> record, Function<Cell, String> roles, Function<Cell, Optional<Kind>> kinds) {
    Map<String, Map<Cell, Kind>> byRole = new LinkedHashMap<>();
    for (Cell cell : record) {
      kinds
          .apply(cell)
          .ifPresent(
              kind ->
                  byRole
                      .computeIfAbsent(roles.apply(cell), role -> new LinkedHashMap<>())
                      .put(cell, kind));
    }
    List<Party> parties = new ArrayList<>();
    byRole.forEach(
        (role, cells) -> {
          List<Value> values =
              names(List.copyOf(Maps.filterValues(cells, Kind.NAME::equals).keySet()));
          cells.forEach((cell, kind) -> value(cell, kind).ifPresent(values::add));
          parties.add(new Party(role, values));
        });
    return parties;
  }

  private static Optional<Value> value(Cell cell, Kind kind) {
    String text = cell.text().strip();
    // What another program has masked says nothing that could be looked for.
    if (text.contains("***")
        || text.matches("\\p{XDigit}{32,128}")
        || text.startsWith(Encryption.MARK)) {
      return Optional.empty();
    }
    Function<Fact.Kind, Value> as = fact -> new Value(fact, text, List.of(cell.column()));
    return switch (kind) {
      case EMAIL -> Optional.of(as.apply(Fact.Kind.EMAIL));
      case PHONE -> Optional.of(as.apply(Fact.Kind.PHONE));
      case CARD, IBAN, PASSPORT, LICENCE, NATIONAL_ID -> Optional.of(as.apply(Fact.Kind.DOCUMENT));
      case ADDRESS ->
          is(NO_STREET, cell) ? Optional.empty() : Optional.of(as.apply(Fact.Kind.STREET));
      case BIRTH_DATE ->
          isoDate(text).map(day -> new Value(Fact.Kind.BIRTH_DATE, day, List.of(cell.column())));
      case NAME, COORDINATES, IP, MAC, CREDENTIAL, PHOTO, FREE_TEXT -> Optional.empty();
    };
  }

  /** The day and the month may come out swapped, since both orders are looked for. */
  private static Optional<String> isoDate(String text) {
    List<String> parts =
        Phrases.of(text.replaceFirst("^(\\d{4})(\\d\\d)(\\d\\d)$", "$1-$2-$3")).stream()
            .filter(word -> word.matches("\\d{1,4}"))
            .limit(3)
            .map(number -> StringUtils.leftPad(number, 2, '0'))
            .toList();
    if (parts.size() < 3) {
      return Optional.empty();
    }
    List<String> iso = new ArrayList<>(parts.get(0).length() == 4 ? parts : Lists.reverse(parts));
    if (Integer.parseInt(iso.get(1)) > 12) {
      Collections.swap(iso, 1, 2);
    }
    return Optional.of(String.join("-", iso)).filter(day -> day.matches("\\d{4}-\\d\\d-\\d\\d"));
  }

  private static List<Value> names(List<Cell> all) {
    List<Cell> cells =
        all.stream()
            .filter(
                cell ->
                    !cell.text().contains("***")
                        && !cell.text().matches("\\p{XDigit}{32,128}|enc:.*"))
            .toList();
    List<Value> names = new ArrayList<>();
    List<Cell> given = new ArrayList<>();
    List<Cell> family = new ArrayList<>();
    for (Cell cell : cells) {
      boolean isOneWord = Phrases.of(cell.text()).size() < 2;
      if (is(FAMILY, cell) || is(MAIDEN, cell)) {
        family.add(cell);
      } else if (is(GIVEN, cell) && !ColumnNames.words(cell.name()).contains("full")) {
        given.add(cell);
      } else if (!isOneWord) {
        names.add(
            new Value(
                Fact.Kind.NAME,
                cell.text().replaceFirst("^([^,]+),([^,]+)$", "$2 $1").strip(),
                List.of(cell.column())));
      } else if (!is(NO_PART, cell)) {
        (given.isEmpty() ? given : family).add(cell);
      }
    }
    for (Cell first : given) {
      for (Cell last : family) {
        names.add(
            new Value(
                Fact.Kind.NAME,
                first.text().strip() + " " + last.text().strip(),
                List.of(first.column(), last.column())));
      }
    }
    if (names.isEmpty()) {
      given.forEach(
          cell ->
              names.add(new Value(Fact.Kind.NAME, cell.text().strip(), List.of(cell.column()))));
    }
    return names;
  }

  private static boolean is(Pattern name, Cell cell) {
    return name.matcher(ColumnNames.words(cell.name())).matches();
  }

  /** Whether people usually give their own address under this role. */
  public static boolean isAddressRole(String role) {
    return Set.of("ship", "delivery", "bill", "to").contains(role);
  }

  public List<String> of(Fact.Kind kind) {
    return values.stream().filter(value -> value.kind == kind).map(Value::text).toList();
  }

  /** Whether it has a name, and none that could be one of these, of which there are some. */
  public boolean hasOtherNameThan(Collection<String> names) {
    List<String> own = of(Fact.Kind.NAME);
    return !own.isEmpty()
        && !names.isEmpty()
        && names.stream()
            .noneMatch(name -> own.stream().anyMatch(other -> Profiles.agree(name, other)));
  }
}
