package dev.lethe.draft;

import dev.lethe.draft.Relations.Reference;
import dev.lethe.fault.Limits;
import dev.lethe.scan.Column;
import dev.lethe.scan.ColumnNames;
import dev.lethe.scan.Kind;
import dev.lethe.scan.Scanned;
import dev.lethe.scan.Scanner;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Proposes the subject types of some scanned tables: their ids, their links, and whose each column
 * is.
 */
final class Subjects {
  private static final Pattern ROLE =
      Pattern.compile(
          "(.*_)?(by|manager|referrer|referred|parent|agent|rep|assignee|assigned|approver|reviewer|supervisor|reports)(_.*)?");

  private final List<Scanned> tables;
  private final Relations relations;
  private final List<DraftSubject> types = new ArrayList<>();

  Subjects(List<Scanned> tables) {
    this.tables = tables;
    this.relations = new Relations(tables);
    findHomes();
    types.sort(Comparator.comparing(DraftSubject::serves));
    types.forEach(this::findIds);
    for (DraftSubject type : types) {
      findOwnRows(type);
      findContacts(type, Kind.EMAIL);
      findContacts(type, Kind.PHONE);
    }
    types.stream().filter(type -> !type.serves()).forEach(this::findChains);
    tables.forEach(this::divide);
  }

  List<DraftSubject> types() {
    return types;
  }

  Optional<Column> key(Scanned table) {
    return relations.key(table);
  }

  private void findHomes() {
    List<Scanned> ranked =
        tables.stream()
            .filter(table -> !table.personal().isEmpty() && relations.key(table).isPresent())
            .sorted(
                Comparator.comparing((Scanned table) -> Scanner.looksLikeACopy(table.name()))
                    .thenComparing(table -> !Relations.isOfPeople(table))
                    .thenComparing(table -> table.name().length()))
            .toList();
    for (Scanned table : ranked) {
      Column key = relations.key(table).orElseThrow();
      List<Reference> toHomes =
          relations.from(table).stream().filter(reference -> isHome(reference.to())).toList();
      boolean isAnothers =
          toHomes.stream().anyMatch(reference -> reference.column().equals(key))
              || types.stream()
                  .anyMatch(type -> type.name.equals(Relations.singular(table.name())));
      boolean standsAlone =
          toHomes.isEmpty()
              && !table.ofKind(Kind.NAME).stream().allMatch(Column::holdsJson)
              && types.stream().noneMatch(type -> sharesContacts(type, table));
      if (!isAnothers && (Relations.isOfPeople(table) || standsAlone)) {
        DraftSubject type = new DraftSubject(table, key);
        types.add(type);
        if (!Relations.isOfPeople(table)) {
          type.doubts.add(
              table.name()
                  + " has names and refers to no other person, so each of its rows is taken for a"
                  + " person.");
        }
      }
    }
  }

  private boolean isHome(Scanned table) {
    return types.stream().anyMatch(type -> type.home.name().equals(table.name()));
  }

  private static boolean sharesContacts(DraftSubject type, Scanned table) {
    List<Column> own = type.home.ofKind(Kind.EMAIL);
    return !own.isEmpty()
        && !Relations.overlapping(type.home, own.get(0), table.ofKind(Kind.EMAIL), 0.3).isEmpty();
  }

  // A row has one id of each type: a second, such as who referred her, would erase the row with
  // that other person.
  private void findIds(DraftSubject type) {
    for (Reference clash : relations.clashesWith(type.home)) {
      type.doubts.add(
          DraftSubject.named(clash.from(), clash.column())
              + " has the ids of other people than "
              + type.home.name()
              + " has, so it is no id here.");
    }
    List<Reference> toHome = new ArrayList<>(relations.to(type.home));
    toHome.sort(Comparator.comparing(reference -> !reference.byName()));
    for (Reference reference : toHome) {
      Scanned table = reference.from();
      String column = DraftSubject.named(table, reference.column());
      boolean someoneElse =
          type.ids.containsKey(table)
              || (!reference.byName()
                  && (isHome(table)
                      || ROLE.matcher(ColumnNames.words(reference.column().name())).matches()));
      if (someoneElse) {
        type.doubts.add(
            column
                + " looks like the id of another "
                + type.name
                + " than the row is about, so it is no id here.");
      } else if (!relations.outranks(reference, other -> hasOtherPeople(type, other))) {
        type.doubts.add(column + " may hold another subject type's ids, so it is no id here.");
      } else {
        type.reach(table, reference.column());
        if (!reference.byName()) {
          type.doubts.add(
              column + " is taken for an id because its values are in " + type.home.name() + ".");
        }
      }
    }
  }

  private boolean hasOtherPeople(DraftSubject type, Scanned table) {
    return (isHome(table) && !table.equals(type.home))
        || relations.clashesWith(type.home).stream().anyMatch(clash -> clash.from().equals(table));
  }

  /** The rows that a person's own row points to, as to an address. */
  private void findOwnRows(DraftSubject type) {
    for (Reference reference : relations.from(type.home)) {
      Scanned table = reference.to();
      boolean isOfOnePerson =
          reference.column().texts().size() * 2
              > relations.key(type.home).orElseThrow().texts().size();
      if (!table.personal().isEmpty()
          && !isHome(table)
          && !type.reached.contains(table)
          && isOfOnePerson
          && !Scanner.looksLikeACopy(table.name())) {
        type.reach(
            table,
            relations.key(table).orElseThrow(),
            Relations.singular(table.name()),
            DraftSubject.named(type.home, reference.column()),
            "exact");
        type.doubts.add(
            "A row of "
                + table.name()
                + " is taken to be the "
                + type.name
                + "'s who points to it. One that two of them share is left as it is.");
      }
    }
  }

  private void findContacts(DraftSubject type, Kind kind) {
    for (Scanned table : type.reached) {
      boolean isOwn =
          table.equals(type.home)
              || (!type.ids.containsKey(table) && relations.pointsTo(type.home, table));
      if (isOwn && !contacts(type, table, kind).isEmpty()) {
        linkContacts(type, table, kind);
        return;
      }
    }
  }

  private void linkContacts(DraftSubject type, Scanned origin, Kind kind) {
    Column own =
        Collections.min(
            contacts(type, origin, kind),
            Comparator.comparing(column -> ColumnNames.words(column.name()).contains("fax")));
    String link = Words.of(kind);
    type.reach(origin, own, link, DraftSubject.named(origin, own), link);
    for (Scanned table : tables) {
      if (table.equals(origin) || isHome(table)) {
        continue;
      }
      List<Column> candidates = contacts(type, table, kind);
      // A worker's address counts only where it was seen, and a customer's wherever no worker is
      // named.
      Set<Column> theirs =
          type.serves()
              ? Relations.overlapping(origin, own, candidates, 0.3)
              : Set.copyOf(candidates);
      candidates.stream()
          .filter(column -> theirs.contains(column) || type.isNamedIn(column))
          .forEach(column -> type.reach(table, column, link, "", link));
    }
  }

  private List<Column> contacts(DraftSubject type, Scanned table, Kind kind) {
    return table.ofKind(kind).stream()
        .filter(column -> !column.isRepeated() && !column.holdsJson())
        .filter(
            column ->
                type.isNamedIn(column)
                    || types.stream().noneMatch(other -> other.isNamedIn(column)))
        .toList();
  }

  /** The rows that hang from a person's rows, as comments do from a ticket. */
  private void findChains(DraftSubject type) {
    Set<Scanned> parents = new LinkedHashSet<>(type.reached);
    parents.removeIf(
        table ->
            isHome(table)
                || Scanner.looksLikeACopy(table.name())
                || relations.pointsTo(type.home, table));
    // The first two links of a chain may be an address and a phone number.
    for (int depth = 2; depth < Limits.LINK_CHAIN; depth++) {
      List<Reference> steps =
          parents.stream()
              .flatMap(parent -> relations.to(parent).stream())
              .filter(step -> !type.reached.contains(step.from()) && !isHome(step.from()))
              .filter(step -> relations.outranks(step, other -> isOnlyAnothers(type, other)))
              .filter(step -> leadsToPersonalData(step.from(), Limits.LINK_CHAIN))
              .toList();
      parents.clear();
      for (Reference step : steps) {
        parents.add(step.from());
        type.reach(
            step.from(),
            step.column(),
            Relations.singular(step.to().name()),
            DraftSubject.named(step.to(), relations.key(step.to()).orElseThrow()),
            "exact");
        type.doubts.add(
            "The rows of "
                + step.from().name()
                + " are taken to be the "
                + type.name
                + "'s whose row in "
                + step.to().name()
                + " they point to.");
      }
    }
  }

  private boolean isOnlyAnothers(DraftSubject type, Scanned table) {
    return !type.reached.contains(table)
        && types.stream().anyMatch(other -> other.reached.contains(table));
  }

  private boolean leadsToPersonalData(Scanned table, int steps) {
    if (!table.personal().isEmpty()) {
      return true;
    }
    return steps > Limits.LINK_CHAIN - 3
        && relations.to(table).stream()
            .map(Reference::from)
            .filter(next -> !isHome(next))
            .filter(
                next ->
                    types.stream().allMatch(type -> type.serves() || !type.ids.containsKey(next)))
            .anyMatch(next -> leadsToPersonalData(next, steps - 1));
  }

  /** Where several types share a table's rows, says whose each personal column is. */
  private void divide(Scanned table) {
    List<DraftSubject> sharing =
        types.stream().filter(type -> type.reached.contains(table)).toList();
    if (sharing.size() < 2) {
      return;
    }
    for (Column column : table.columns().stream().filter(table.personal()::containsKey).toList()) {
      Stream.<Predicate<DraftSubject>>of(
              type -> type.isNamedIn(column),
              type -> type.home.equals(table),
              type -> sharing.stream().allMatch(one -> relations.pointsTo(one.home, table)),
              type -> !type.serves() && type.ids.containsKey(table),
              type -> !type.serves(),
              type -> true)
          .map(rule -> sharing.stream().filter(rule).toList())
          .filter(owners -> !owners.isEmpty())
          .findFirst()
          .orElseThrow()
          .forEach(owner -> owner.owns.add(DraftSubject.named(table, column)));
    }
  }
}
