package dev.lethe.adopt;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ObjectArrays;
import dev.lethe.contract.Field;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Adds columns to one subject type in the settings, unless it has them already. */
final class SubjectEdits {
  private final Trial trial;
  private final SubjectType type;
  private final Declarations files;
  private final String table;

  SubjectEdits(Trial trial, Declarations files, String table) {
    this.trial = trial;
    this.type = trial.type();
    this.files = files;
    this.table = table;
  }

  /** The link that compares addresses or numbers, as a sighting's kind names them. */
  private static Optional<SubjectType.Link> linkBy(SubjectType type, String kind) {
    return type.links().stream()
        .filter(link -> !link.keep() && Words.of(link.match()).equals(kind))
        .findFirst();
  }

  /** The kinds for which the type has a link, or the profile tells from where to learn one. */
  static List<String> contactLinks(Trial trial) {
    return Stream.of("email", "phone")
        .filter(kind -> linkBy(trial.type(), kind).isPresent() || source(trial, kind).isPresent())
        .toList();
  }

  /** The columns from which most of the people's values of a kind were read. */
  private static Optional<List<String>> source(Trial trial, String kind) {
    Set<String> usable = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (TableScope scope : trial.deployment().tables()) {
      if (scope.copyOf().isEmpty()
          && scope.keyColumns(trial.type()).stream().anyMatch(KeyColumn::isId)) {
        scope.contract().personalFields().stream()
            .flatMap(Field::withNested)
            .filter(field -> new KeyColumn(trial.type(), null, field).obstacle().isEmpty())
            .filter(field -> new Spot(field.path(), "").role(trial.type()).isEmpty())
            .forEach(field -> usable.add(scope.name() + "." + field.path()));
      }
    }
    return trial.job().profiles().recipe().facts().stream()
        .filter(fact -> Words.of(fact.kind()).equals(kind))
        .map(Fact::columns)
        .filter(columns -> !columns.isEmpty() && usable.containsAll(columns))
        .min(Comparator.comparing(Object::toString));
  }

  void id(String column) {
    add(type.id(), column, "id");
  }

  void mention(String column) {
    add(type.mentions(), column, "mentions");
  }

  void owns(String column) {
    add(type.owns(), column, "owns");
  }

  void link(String kind, String column) {
    // An earlier column of the same declaration may have made the link.
    SubjectType.Link link = linkBy(files.settings().subject(type.name()), kind).orElse(null);
    if (link != null) {
      add(link.columns(), column, "links", link.name(), "columns");
      return;
    }
    files.set(
        ImmutableMap.of(
            "from", source(trial, kind).orElseThrow().get(0),
            "columns", List.of(table + "." + column),
            "match", kind),
        "subjects",
        type.name(),
        "links",
        type.link(kind).isEmpty() ? kind : "by_" + kind);
  }

  private void add(List<SubjectType.ColumnName> has, String column, String... path) {
    if (has.stream().noneMatch(name -> name.names(table, column))) {
      files.add(
          table + "." + column,
          ObjectArrays.concat(new String[] {"subjects", type.name()}, path, String.class));
    }
  }

  /** In a row that can name several people, these columns must have an owner. */
  void ownWhereShared(Collection<String> columns) {
    if (files.byHand().isEmpty()) {
      files.load().tablesAndFolders().stream()
          .filter(scope -> scope.name().equals(table))
          .flatMap(scope -> scope.unownedFields().stream())
          .filter(field -> columns.stream().anyMatch(field::isCalled))
          .forEach(field -> owns(field.path()));
    }
  }
}
