package dev.lethe.draft;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Location;
import dev.lethe.link.IdSpaces;
import dev.lethe.link.PeopleTable;
import dev.lethe.masking.CanonicalText;
import dev.lethe.scan.Column;
import dev.lethe.scan.ColumnNames;
import dev.lethe.scan.Kind;
import dev.lethe.scan.Scanned;
import dev.lethe.settings.Place;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.RawRecords;
import dev.lethe.table.Connectors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Works out each table's key, and which columns refer to it, from names and from shared values. */
final class Relations {
  private static final String KEY_WORD = "(id|key|uuid|number|num|no|code)";
  private static final String NO_KEY_TYPE = "map|boolean|double|float32|date|timestamp.*";
  private static final double ENOUGH_OVERLAP = 0.5;
  private static final Pattern PERSON =
      Pattern.compile(
          "customer|client|user|member|person|contact|patient|student|guest|passenger|rider|subscriber|donor|lead|candidate|applicant|tenant|buyer|shopper|player|author|actor|account|profile"
              + "|staff|employee|agent|manager|operator|admin|worker|driver|courier|doctor|teacher|emp|kunde|cliente|usuario|utilisateur");

  /**
   * A column that holds another table's keys.
   *
   * @param byName whether its name is that of the key, and not of a role, as in manager_staff_id
   */
  record Reference(Scanned from, Column column, Scanned to, boolean byName) {}

  private final List<Scanned> tables;
  private final Map<Scanned, Column> keys = new HashMap<>();
  private final List<Reference> references = new ArrayList<>();
  private final List<Reference> clashes = new ArrayList<>();

  Relations(List<Scanned> tables) {
    this.tables = tables;
    tables.forEach(table -> findKey(table).ifPresent(key -> keys.put(table, key)));
    tables.stream().filter(keys::containsKey).forEach(this::findReferences);
    references.stream().filter(this::meansOthers).forEach(clashes::add);
    references.removeAll(clashes);
    // Nor does the one table lead to the other's rows by these columns.
    for (Reference clash : clashes) {
      references.removeIf(
          back ->
              back.column().equals(keys.get(clash.to()))
                  && clash.column().equals(keys.get(back.to())));
    }
  }

  static boolean isOfPeople(Scanned table) {
    return PERSON.matcher(noun(table)).matches();
  }

  /** Whether a column has the name of a table of people's key, and another system's ids. */
  private boolean meansOthers(Reference reference) {
    if (!canBeCompared(reference)) {
      return false;
    }
    Scanned from = reference.from();
    Scanned to = reference.to();
    Column key = requireNonNull(keys.get(to));
    return switch (withHome(reference)) {
      case AGREE -> false;
      case DISAGREE -> true;
      case UNKNOWN ->
          (isOfPeople(from)
                  && reference.column().equals(keys.get(from))
                  && !hasKeysName(reference)
                  && overlapping(to, key, List.of(reference.column()), ENOUGH_OVERLAP).isEmpty())
              || disagreesWithAnother(reference);
    };
  }

  private boolean canBeCompared(Reference reference) {
    Scanned from = reference.from();
    // In a row of several people, a name may be another's.
    boolean isOfSeveral =
        !reference.column().equals(keys.get(from))
            && from(from).stream()
                .anyMatch(
                    other -> isOfPeople(other.to()) && !other.column().equals(reference.column()));
    return isOfPeople(reference.to())
        && !isOfSeveral
        && from.folder() != null
        && reference.to().folder() != null
        && !from.personal().isEmpty();
  }

  private IdSpaces.Agreement withHome(Reference reference) {
    Scanned to = reference.to();
    return IdSpaces.compare(people(reference), people(to, requireNonNull(keys.get(to)), to));
  }

  /**
   * Two tables may share no id with the people's own, and give the same ids to different people.
   */
  private boolean disagreesWithAnother(Reference reference) {
    PeopleTable these = people(reference);
    return to(reference.to()).stream()
        .filter(other -> !other.from().equals(reference.from()) && canBeCompared(other))
        .anyMatch(
            other ->
                IdSpaces.compare(these, people(other)) == IdSpaces.Agreement.DISAGREE
                    && withHome(other) != IdSpaces.Agreement.DISAGREE);
  }

  private static PeopleTable people(Reference reference) {
    return people(reference.from(), reference.column(), reference.to());
  }

  private static PeopleTable people(Scanned table, Column id, Scanned home) {
    Place folder = requireNonNull(table.folder());
    return PeopleTable.undeclared(
        Connectors.open(folder).require(), noun(home), List.of(pathOf(id, folder)));
  }

  private static FieldPath pathOf(Column column, Place table) {
    return FieldPath.parse(column.path(), new Location(table.path(), 1)).folded();
  }

  private boolean hasKeysName(Reference reference) {
    return RawRecords.plain(reference.column().name())
        .equals(RawRecords.plain(requireNonNull(keys.get(reference.to())).name()));
  }

  /** The columns that only look as if they held this table's keys. */
  List<Reference> clashesWith(Scanned table) {
    return clashes.stream().filter(one -> one.to().equals(table)).toList();
  }

  /**
   * Whether a column holds this table's keys rather than a rival's, such as another system's table
   * of customers. It is the one whose key has its name, and then the one that lies nearer.
   */
  boolean outranks(Reference reference, Predicate<Scanned> isRival) {
    Comparator<Reference> likelier =
        Comparator.comparing((Reference one) -> !hasKeysName(one))
            .thenComparingInt(Relations::distance);
    return from(reference.from()).stream()
        .filter(other -> other.column().equals(reference.column()) && isRival.test(other.to()))
        .allMatch(other -> likelier.compare(reference, other) < 0);
  }

  private static int distance(Reference reference) {
    Place from = reference.from().folder();
    Place to = reference.to().folder();
    return from == null || to == null ? 0 : from.path().relativize(to.path()).getNameCount();
  }

  /** In English, which is right for most table names and harmless for the rest. */
  static String singular(String table) {
    String name = table.toLowerCase(Locale.ROOT);
    return name.endsWith("people")
        ? name.replaceFirst("people$", "person")
        : name.matches(".*(ss|us|is)")
            ? name
            : name.replaceFirst("(?<=[^aeiou])(?<!mov|cook)ies$", "y")
                .replaceFirst("(?<=ss|x|ch|sh)es$|(?<=[^s])s$", "");
  }

  /** The last word of a table's name: customer for dim_customers. */
  static String noun(Scanned table) {
    String words = ColumnNames.words(table.name());
    return singular(words.substring(words.lastIndexOf('_') + 1));
  }

  private static Optional<Column> findKey(Scanned table) {
    List<Column> plain = new ArrayList<>(table.columns());
    plain.removeIf(column -> !column.isTopLevel() || column.type().matches(NO_KEY_TYPE));
    String whole = Pattern.quote(RawRecords.plain(singular(table.name())));
    String own = "(" + whole + "|" + Pattern.quote(RawRecords.plain(noun(table))) + ")s?";
    // A table with history repeats its key, so a telling name needs no proof.
    for (String name : List.of(own + "id", "id", own + KEY_WORD)) {
      for (Column column : plain) {
        if (RawRecords.plain(column.name()).matches(name)) {
          return Optional.of(column);
        }
      }
    }
    return plain.stream()
        .findFirst()
        .filter(table.unique()::contains)
        .filter(
            first ->
                !table.personal().containsKey(first) || table.ofKind(Kind.EMAIL).contains(first));
  }

  Optional<Column> key(Scanned table) {
    return Optional.ofNullable(keys.get(table));
  }

  List<Reference> to(Scanned table) {
    return references.stream().filter(one -> one.to().name().equals(table.name())).toList();
  }

  List<Reference> from(Scanned table) {
    return references.stream().filter(one -> one.from().name().equals(table.name())).toList();
  }

  boolean pointsTo(Scanned from, Scanned to) {
    return from(from).stream().anyMatch(reference -> reference.to().equals(to));
  }

  private void findReferences(Scanned to) {
    Column key = requireNonNull(keys.get(to));
    String keyName = RawRecords.plain(key.name());
    Set<String> names = new HashSet<>();
    names.add(RawRecords.plain(singular(to.name())) + "id");
    names.add(RawRecords.plain(noun(to)) + "id");
    if (!keyName.matches(KEY_WORD + "|c\\d+|e?mail")) {
      names.add(keyName);
    }
    // Small numbers overlap with everything, so values alone count only where they are unusual.
    boolean unusual =
        !key.texts().isEmpty()
            && key.texts().stream().allMatch(Relations::isUnusual)
            && !to.personal().containsKey(key);
    List<Reference> doubtful = new ArrayList<>();
    for (Scanned from : tables) {
      for (Column column : from.columns()) {
        String name = RawRecords.plain(column.name());
        if (column.equals(key) || column.isRepeated()) {
          continue;
        }
        if (names.contains(name) || names.contains(RawRecords.plain(column.path()))) {
          references.add(new Reference(from, column, to, true));
        } else if (names.stream().anyMatch(name::endsWith)
            || (unusual
                && !from.personal().containsKey(column)
                && column.texts().stream()
                    .anyMatch(text -> text.length() == key.texts().get(0).length()))) {
          doubtful.add(new Reference(from, column, to, false));
        }
      }
    }
    Set<Column> sharing =
        overlapping(to, key, doubtful.stream().map(Reference::column).toList(), ENOUGH_OVERLAP);
    doubtful.stream()
        .filter(reference -> sharing.contains(reference.column()))
        .forEach(references::add);
  }

  private static boolean isUnusual(String text) {
    return Identifiers.isDistinctive(text) || (text.length() >= 4 && !text.matches("\\d+"));
  }

  /**
   * Those of the columns of whose sampled values this share, and at least one, is in a table's
   * column.
   */
  static Set<Column> overlapping(Scanned table, Column column, List<Column> others, double share) {
    Set<String> sought = new HashSet<>();
    others.forEach(other -> other.texts().forEach(text -> sought.add(CanonicalText.of(text))));
    column.texts().forEach(text -> sought.remove(CanonicalText.of(text)));
    // Two samples of large tables seldom meet, so the one column is read whole.
    if (table.folder() != null && !sought.isEmpty()) {
      FieldPath path = pathOf(column, table.folder());
      Connectors.open(table.folder())
          .require()
          .forEachRow(
              List.of(path.first()),
              row -> path.valuesIn(row).forEach(value -> sought.remove(CanonicalText.of(value))));
    }
    Set<Column> sharing = new HashSet<>();
    for (Column other : others) {
      long met =
          other.texts().stream().map(CanonicalText::of).filter(not(sought::contains)).count();
      if (met >= Math.max(1, share * other.texts().size())) {
        sharing.add(other);
      }
    }
    return sharing;
  }
}
