package dev.lethe.adopt;

import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The keys that a site's sightings suggest. Each has yet to be tried. */
final class KeyFinder {
  private static final int MOST_NAME_PARTS = 2;

  private final Trial trial;
  private final Sightings seen;
  private final Function<List<Spot>, List<String>> paths;

  /** {@code paths} gives those of some spots that a contract could have, as it would name them. */
  KeyFinder(Trial trial, Sightings seen, Function<List<Spot>, List<String>> paths) {
    this.trial = trial;
    this.seen = seen;
    this.paths = paths;
  }

  /** The other parts of an id of several columns are called as they are in a declared table. */
  List<Key> ids(Function<String, Optional<String>> columnCalled) {
    Set<List<String>> leading = new LinkedHashSet<>();
    for (SubjectType.ColumnName id : trial.type().id()) {
      List<SubjectType.ColumnName> parts = id.parts();
      List<String> found =
          parts.subList(0, parts.size() - 1).stream()
              .flatMap(part -> columnCalled.apply(Spot.parse(part.text()).lastName()).stream())
              .toList();
      if (found.size() == parts.size() - 1) {
        leading.add(found);
      }
    }
    List<Key> ids = new ArrayList<>();
    for (String last : paths.apply(seen.keys(trial.type()))) {
      leading.stream()
          .filter(first -> !first.contains(last))
          .forEach(first -> ids.add(new Key(Fact.Kind.ID, plus(first, last))));
    }
    return ids;
  }

  /** {@code all} are the paths of a row. One that also describes somebody else goes by no link. */
  List<Key> contacts(Collection<String> all) {
    List<Key> links = new ArrayList<>();
    for (Fact.Kind kind : List.of(Fact.Kind.EMAIL, Fact.Kind.PHONE)) {
      paths
          .apply(seen.own(trial.type(), kind))
          .forEach(path -> links.add(new Key(kind, List.of(path))));
    }
    links.removeIf(
        link -> !SubjectEdits.canLink(trial, link) || link.isOfASecondPerson(all, trial.type()));
    return links;
  }

  /** A name with the street or the birth date of the same role. */
  List<Key> names() {
    SubjectType type = trial.type();
    List<Key> links = new ArrayList<>();
    for (Fact.Kind kind : List.of(Fact.Kind.STREET, Fact.Kind.BIRTH_DATE)) {
      for (Spot spot : seen.spots(kind)) {
        List<String> name =
            paths.apply(
                seen.own(type, Fact.Kind.NAME).stream()
                    .filter(one -> one.role(type).equals(spot.role(type)))
                    .toList());
        if (!name.isEmpty() && name.size() <= MOST_NAME_PARTS) {
          paths.apply(List.of(spot)).forEach(path -> links.add(new Key(kind, plus(name, path))));
        }
      }
    }
    links.removeIf(link -> !SubjectEdits.canLink(trial, link));
    return links;
  }

  private static List<String> plus(List<String> first, String last) {
    return Stream.concat(first.stream(), Stream.of(last)).distinct().toList();
  }
}
