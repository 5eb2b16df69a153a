package dev.lethe.adopt;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.lethe.contract.FieldEdit;
import dev.lethe.contract.FieldPath;
import dev.lethe.link.IdSpaces;
import dev.lethe.link.PeopleTable;
import dev.lethe.scan.Column;
import dev.lethe.scan.Kind;
import dev.lethe.scan.Scanned;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The declarations that reach a table's own columns: by a key, or as mentions. */
final class ColumnProposals {
  private final Trial trial;
  private final SubjectType type;
  private final Sightings seen;
  private final Snapshot table;
  private final Scanned scan;
  private final List<TableScope> scopes;
  private final KeyFinder keys;
  private final @Nullable TableScope contract;

  ColumnProposals(Trial trial, Sightings seen, Snapshot table, Scanned scan) {
    this.trial = trial;
    this.type = trial.type();
    this.seen = seen;
    this.table = table;
    this.scan = scan;
    this.scopes = trial.scopesAt(table.place());
    this.keys =
        new KeyFinder(
            trial,
            seen,
            spots ->
                columns(spots).stream().filter(path -> !Spot.parse(path).isRepeated()).toList());
    this.contract = scopes.stream().filter(one -> one.copyOf().isEmpty()).findFirst().orElse(null);
  }

  /** Those that clear the person's own rows, the surest key first. */
  List<Proposal> byKeys() {
    List<String> found = columns(seen.own(type));
    List<Proposal> proposals = new ArrayList<>();
    if (found.isEmpty() || isPlainCopy()) {
      return proposals;
    }
    if (contract != null && !contract.keyColumns(type).isEmpty()) {
      proposals.add(marking("The columns become personal.", found, List.of(), subject -> {}));
    }
    id().ifPresent(id -> proposals.add(by(id, withSure(id, found))));
    for (Key link :
        Iterables.concat(
            keys.contacts(Lists.transform(scan.columns(), Column::path)), keys.names())) {
      proposals.add(
          by(link, withSure(link, Lists.newArrayList(Iterables.concat(found, link.columns())))));
    }
    return proposals;
  }

  private Proposal by(Key key, List<String> personal) {
    return marking(
        "Its rows are reached by " + key.describe() + ".",
        personal,
        key.columns(),
        subject -> subject.key(key));
  }

  /** The fallback for any text. The mentions of one row count together. */
  List<Proposal> asMentions() {
    List<String> texts =
        seen.spots().stream().map(Spot::column).distinct().filter(this::isText).toList();
    if (texts.isEmpty()) {
      return List.of();
    }
    if (contract == null && !scopes.isEmpty()) {
      return List.of(Proposal.mentions(trial, seen, scopes.get(0), texts));
    }
    String sentence = Proposal.cutFrom(texts);
    Consumer<SubjectEdits> mention = subject -> subject.mentions(texts, seen);
    List<Proposal> proposals = new ArrayList<>();
    // With the id, a name alone is cut too, from the person's own rows.
    id().ifPresent(
            id ->
                proposals.add(
                    marking(
                        sentence,
                        List.of(),
                        Stream.concat(texts.stream(), id.columns().stream()).toList(),
                        mention.andThen(subject -> subject.key(id)))));
    proposals.add(marking(sentence, List.of(), texts, mention));
    return proposals;
  }

  /** For what no mention can cut, such as bytes or a list of texts, on the person's own rows. */
  List<Proposal> asWholes() {
    List<String> found =
        seen.spots().stream()
            .filter(spot -> spot.isOwn(type))
            .map(spot -> StringUtils.substringBefore(spot.column(), FieldPath.VALUE))
            .filter(column -> column(column).isPresent())
            .distinct()
            .toList();
    if (found.isEmpty() || isPlainCopy()) {
      return List.of();
    }
    return contract != null && id().isEmpty()
        ? List.of(
            marking("The columns become personal as a whole.", found, List.of(), subject -> {}))
        : id().map(id -> by(id, found)).stream().toList();
  }

  /** Its columns are another contract's, whose own table must have each one that is personal. */
  private boolean isPlainCopy() {
    return scopes.stream()
        .anyMatch(scope -> scope.copyOf().isPresent() && scope.payload().isEmpty());
  }

  /** An id that the table has yet to be given, if it means the same people as in the others. */
  private Optional<Key> id() {
    if (contract != null && contract.keyColumns(type).stream().anyMatch(KeyColumn::isId)) {
      return Optional.empty();
    }
    return keys.ids(this::columnCalled).stream()
        .filter(id -> sharesIds(type, id.columns()))
        .findFirst();
  }

  private Optional<String> columnCalled(String name) {
    return scan.columns().stream()
        .map(Column::path)
        .filter(path -> RawRecords.plain(path).equals(RawRecords.plain(name)))
        .findFirst();
  }

  private boolean sharesIds(SubjectType of, List<String> columns) {
    PeopleTable people =
        PeopleTable.undeclared(table, of.name(), Lists.transform(columns, Spot::parse));
    return IdSpaces.objection(trial.deployment(), of, people).isEmpty();
  }

  private List<String> columns(List<Spot> spots) {
    return spots.stream()
        .filter(Spot::isWhole)
        .map(Spot::column)
        .filter(column -> column(column).isPresent())
        .toList();
  }

  /** The rest of the person's record, where the scan leaves no doubt that it is theirs. */
  private List<String> withSure(Key key, List<String> found) {
    List<String> sure =
        scan.columns().stream()
            .filter(column -> scan.isSure(column) && !column.holdsJson())
            .map(Column::path)
            .filter(path -> column(path).isPresent() && !seen.isWaived(path))
            .toList();
    return Stream.concat(found.stream(), key.ownAmong(sure, type).stream()).distinct().toList();
  }

  /** Empty for one that cannot be declared: its name has the person, or folders bear its values. */
  private Optional<Column> column(String path) {
    return scan.columns().stream()
        .filter(column -> column.path().equalsIgnoreCase(path))
        .filter(column -> trial.screen().of(path).equals(path))
        .filter(column -> table.partitionColumns().stream().noneMatch(path::equalsIgnoreCase))
        .findFirst();
  }

  private boolean isText(String path) {
    return column(path).filter(one -> one.type().equals("string") && !one.isRepeated()).isPresent()
        && scopes.stream()
            .flatMap(scope -> scope.mentions(type).stream())
            .noneMatch(field -> field.isCalled(path));
  }

  /** {@code named} are the other columns that the settings are to name. */
  private Proposal marking(
      String sentence, List<String> found, List<String> named, Consumer<SubjectEdits> settings) {
    return new Proposal(
        (contract == null ? "It gets a contract. " : "") + sentence,
        (files, spared) -> {
          List<String> personal =
              found.stream().filter(path -> !spared.contains(new Spot(path, ""))).toList();
          SubjectEdits subject = new SubjectEdits(trial, files, declare(files, personal, named));
          settings.accept(subject);
          subject.ownWhereShared(personal);
        });
  }

  /** Answers the table's name. */
  private String declare(Declarations files, List<String> personal, List<String> named) {
    if (contract != null) {
      for (String path : Sets.newLinkedHashSet(Iterables.concat(personal, named))) {
        String kind = column(path).orElseThrow().type();
        files.declare(contract.contract(), Spot.parse(path), kind, personal.contains(path));
      }
      return contract.name();
    }
    List<FieldEdit.Wanted> fields =
        scan.columns().stream()
            .filter(column -> trial.screen().of(column.path()).equals(column.path()))
            .filter(column -> named.contains(column.path()) || !isFalseKey(column))
            .filter(
                column ->
                    named.contains(column.path())
                        || personal.contains(column.path())
                        || !isInDoubt(column))
            .map(
                column ->
                    new FieldEdit.Wanted(
                        Spot.parse(column.path()),
                        column.type(),
                        personal.contains(column.path()),
                        false))
            .toList();
    return files.addContract(seen.site().name(), trial.spell(table.place()), fields);
  }

  /**
   * Whether the settings would take a column for a key by its name alone, though its values may be
   * another system's. A contract must then leave it out.
   */
  private boolean isFalseKey(Column column) {
    Predicate<SubjectType.ColumnName> endsInIt =
        key -> Lists.reverse(key.parts()).get(0).names("", column.path());
    for (SubjectType other : trial.deployment().settings().subjects().values()) {
      for (SubjectType.ColumnName id : other.id().stream().filter(endsInIt).toList()) {
        List<String> parts = Lists.transform(id.parts(), SubjectType.ColumnName::text);
        boolean isTheirs =
            other.equals(type)
                ? id().filter(own -> own.columns().contains(column.path())).isPresent()
                : sharesIds(other, parts);
        if (!isTheirs) {
          return true;
        }
      }
      if (other.links().stream()
          .filter(link -> link.match() == SubjectType.Match.EXACT)
          .anyMatch(link -> link.columns().stream().anyMatch(endsInIt))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether a column is personal, and its name does not tell whose. Declared as harmless, it would
   * never be a finding, so a contract that does not mark it leaves it out.
   */
  private boolean isInDoubt(Column column) {
    return scan.isSure(column)
        && !column.holdsJson()
        && !scan.ofKind(Kind.FREE_TEXT).contains(column)
        && new Spot(column.path(), "").role(type).isEmpty();
  }
}
