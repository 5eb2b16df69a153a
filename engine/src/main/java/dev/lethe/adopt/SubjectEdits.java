package dev.lethe.adopt;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ObjectArrays;
import dev.lethe.contract.Field;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.KeyParts;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Adds a table's columns to one subject type in the settings, unless it has them already. */
final class SubjectEdits {
  private final Trial trial;
  private final String typeName;
  private final Declarations files;
  private final String table;

  SubjectEdits(Trial trial, Declarations files, String table) {
    this.trial = trial;
    this.typeName = trial.type().name();
    this.files = files;
    this.table = table;
  }

  /** Whether the type has a link for such a key, or the profile tells from where to learn one. */
  static boolean canLink(Trial trial, Key key) {
    return linkFor(trial.type(), key).isPresent() || source(trial, key).isPresent();
  }

  private static Optional<SubjectType.Link> linkFor(SubjectType type, Key key) {
    return type.links().stream()
        .filter(link -> !link.keep() && link.match() == key.match())
        .filter(link -> link.isContact() || link.name().equals(key.linkName()))
        .findFirst();
  }

  /** The people's own columns from which the profile has values of such a key. */
  private static Optional<String> source(Trial trial, Key key) {
    for (TableScope scope : trial.deployment().tables()) {
      Optional<String> value = source(trial, scope, key.kind());
      Optional<String> whole =
          key.match() == SubjectType.Match.WORDS
              ? source(trial, scope, Fact.Kind.NAME)
                  .flatMap(name -> value.map(rest -> name + KeyParts.BETWEEN + rest))
              : value;
      if (whole.isPresent()
          && scope.copyOf().isEmpty()
          && scope.keyColumns(trial.type()).stream().anyMatch(KeyColumn::isId)) {
        return whole;
      }
    }
    return Optional.empty();
  }

  private static Optional<String> source(Trial trial, TableScope scope, Fact.Kind kind) {
    Set<String> usable = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    scope.erasableBy(trial.type()).stream()
        .flatMap(Field::withNested)
        .filter(field -> new KeyColumn(trial.type(), null, field).obstacle().isEmpty())
        .filter(field -> new Spot(field.path(), "").role(trial.type()).isEmpty())
        .forEach(field -> usable.add(scope.name() + "." + field.path()));
    return trial.job().profiles().recipe().facts().stream()
        .filter(
            fact ->
                fact.kind() == kind
                    && fact.isSure()
                    && !fact.columns().isEmpty()
                    && usable.containsAll(fact.columns()))
        .map(fact -> String.join(KeyParts.BETWEEN, fact.columns()))
        .min(Comparator.naturalOrder());
  }

  void key(Key key) {
    SubjectType.Link link = linkFor(type(), key).orElse(null);
    if (key.isId()) {
      add(type().id(), key.columns(), "id");
    } else if (link != null) {
      add(link.columns(), key.columns(), "links", link.name(), "columns");
    } else {
      addLink(key, Key.spell(table, key.columns()));
    }
  }

  /** An address or a number is cut from a text only as a link, which may be shared otherwise. */
  private void linkForMentions(Fact.Kind kind) {
    Key key = new Key(kind, List.of());
    if (linkFor(type(), key).isEmpty()) {
      source(trial, key).ifPresent(own -> addLink(key, own));
    }
  }

  private void addLink(Key key, String columns) {
    String name = (type().link(key.linkName()).isEmpty() ? "" : "by_") + key.linkName();
    files.set(
        ImmutableMap.of(
            "from",
            source(trial, key).orElseThrow(),
            "columns",
            List.of(columns),
            "match",
            Words.of(key.match())),
        "subjects",
        typeName,
        "links",
        name);
  }

  /** Has the people's values cut from these columns, also the kinds that were seen there. */
  void mentions(Collection<String> columns, Sightings seen) {
    columns.forEach(column -> add(type().mentions(), List.of(column), "mentions"));
    Stream.of(Fact.Kind.EMAIL, Fact.Kind.PHONE).filter(seen::has).forEach(this::linkForMentions);
  }

  /** In a row that can name several people, these columns must have an owner. */
  void ownWhereShared(Collection<String> columns) {
    if (files.byHand().isEmpty()) {
      files.load().tablesAndFolders().stream()
          .filter(scope -> scope.name().equals(table))
          .flatMap(scope -> scope.unownedFields().stream())
          .filter(field -> columns.stream().anyMatch(field::isCalled))
          .forEach(field -> add(type().owns(), List.of(field.path()), "owns"));
    }
  }

  /** With the edits so far. */
  private SubjectType type() {
    return files.settings().subject(typeName);
  }

  private void add(List<SubjectType.ColumnName> has, List<String> columns, String... path) {
    boolean isThere =
        has.stream()
            .map(SubjectType.ColumnName::parts)
            .anyMatch(
                parts ->
                    parts.size() == columns.size()
                        && IntStream.range(0, parts.size())
                            .allMatch(at -> parts.get(at).names(table, columns.get(at))));
    if (!isThere) {
      files.add(
          Key.spell(table, columns),
          ObjectArrays.concat(new String[] {"subjects", typeName}, path, String.class));
    }
  }
}
