package dev.lethe.draft;

import dev.lethe.fault.Limits;
import dev.lethe.scan.Column;
import dev.lethe.scan.ColumnNames;
import dev.lethe.scan.Kind;
import dev.lethe.scan.Scanned;
import dev.lethe.scan.Scanner;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Proposes the subject types of some scanned tables: their ids, their links, and whose each column
 * is.
 */
final class Subjects {
  private static final Pattern PERSON =
      Pattern.compile(
          "customer|client|user|member|person|contact|patient|student|guest|passenger|rider|subscriber|donor|lead|candidate|applicant|tenant|buyer|player|author|actor|account|profile"
              + "|staff|employee|agent|manager|operator|admin|worker|driver|courier|doctor|teacher|emp|kunde|cliente|usuario|utilisateur");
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
                    .thenComparing(table -> !isOfPeople(table))
                    .thenComparing(table -> table.name().length()))
            .toList();
    for (Scanned table : ranked) {
      Column key = relations.key(table).orElseThrow();
      List<Relations.Reference> toHomes =
          relations.from(table).stream().filter(reference -> isHome(reference.to())).toList();
      boolean isAnothers =
          toHomes.stream().anyMatch(reference -> reference.column().equals(key))
              || types.stream()
                  .anyMatch(type -> type.name.equals(Relations.singular(table.name())));
      boolean standsAlone =
          toHomes.isEmpty()
              && !table.ofKind(Kind.NAME).isEmpty()
              && types.stream().noneMatch(type -> sharesContacts(type, table));
      if (!isAnothers && (isOfPeople(table) || standsAlone)) {
        DraftSubject type = new DraftSubject(table, key);
        types.add(type);
        if (!isOfPeople(table)) {
          type.doubts.add(
              table.name()
                  + " has names and refers to no other person, so each of its rows is taken for a"
                  + " person.");
        }
      }
    }
  }

  private static boolean isOfPeople(Scanned table) {
    return PERSON.matcher(Relations.noun(table)).matches();
  }

  private boolean isHome(Scanned table) {
    return types.stream().anyMatch(type -> type.home.name().equals(table.name()));
  }

  private static boolean sharesContacts(DraftSubject type, Scanned table) {
    return type.home.ofKind(Kind.EMAIL).stream()
        .limit(1)
        .anyMatch(
            email ->
                !Relations.overlapping(type.home, email, table.ofKind(Kind.EMAIL), 0.3).isEmpty());
  }

  // A row has one id of each type: a second, such as who referred her, would erase the row with
  // that other person.
  private void findIds(DraftSubject type) {
    for (Relations.Reference reference :
        relations.to(type.home).stream()
            .sorted(Comparator.comparing(one -> !one.byName()))
            .toList()) {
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
      } else {
        type.reach(table, reference.column());
        if (!reference.byName()) {
          type.doubts.add(
              column + " is taken for an id because its values are in " + type.home.name() + ".");
        }
      }
    }
  }

  /** The rows that a person's own row points to, as to an address. */
  private void findOwnRows(DraftSubject type) {
    for (Relations.Reference reference : relations.from(type.home)) {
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
    Optional<Scanned> source =
        type.reached.stream()
            .filter(table -> table.equals(type.home) || !type.ids.containsKey(table))
            .filter(table -> !contacts(type, table, kind).isEmpty())
            .filter(
                table ->
                    table.equals(type.home)
                        || relations.from(type.home).stream()
                            .anyMatch(reference -> reference.to().equals(table)))
            .findFirst();
    source.ifPresent(
        origin -> {
          Column own =
              contacts(type, origin, kind).stream()
                  .min(
                      Comparator.comparing(
                          column -> ColumnNames.words(column.name()).contains("fax")))
                  .orElseThrow();
          String link = Words.of(kind);
          type.reach(origin, own, link, DraftSubject.named(origin, own), link);
          for (Scanned table :
              tables.stream().filter(other -> !other.equals(origin) && !isHome(other)).toList()) {
            List<Column> candidates = contacts(type, table, kind);
            // A worker's address counts only where it was seen, and a customer's wherever no worker
            // is named.
            Set<Column> theirs =
                type.serves() && !candidates.isEmpty()
                    ? Relations.overlapping(origin, own, candidates, 0.3)
                    : Set.copyOf(candidates);
            candidates.stream()
                .filter(column -> theirs.contains(column) || type.isNamedIn(column))
                .forEach(column -> type.reach(table, column, link, "", link));
          }
        });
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
                || relations.from(type.home).stream()
                    .anyMatch(reference -> reference.to().equals(table)));
    // The first two links of a chain may be an address and a phone number.
    for (int depth = 2; depth < Limits.LINK_CHAIN; depth++) {
      List<Relations.Reference> steps =
          parents.stream()
              .flatMap(parent -> relations.to(parent).stream())
              .filter(
                  step ->
                      !type.reached.contains(step.from())
                          && !isHome(step.from())
                          && leadsToPersonalData(step.from(), Limits.LINK_CHAIN))
              .toList();
      for (Relations.Reference step : steps) {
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
      parents =
          steps.stream()
              .map(Relations.Reference::from)
              .collect(Collectors.toCollection(LinkedHashSet::new));
    }
  }

  private boolean leadsToPersonalData(Scanned table, int steps) {
    return !table.personal().isEmpty()
        || (steps > Limits.LINK_CHAIN - 3
            && relations.to(table).stream()
                .anyMatch(
                    step ->
                        !isHome(step.from())
                            && types.stream()
                                .noneMatch(
                                    type -> !type.serves() && type.ids.containsKey(step.from()))
                            && leadsToPersonalData(step.from(), steps - 1)));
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
              type ->
                  sharing.stream()
                      .allMatch(
                          one ->
                              relations.from(one.home).stream()
                                  .anyMatch(reference -> reference.to().equals(table))),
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
