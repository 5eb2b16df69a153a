package dev.lethe.adopt;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldEdit;
import dev.lethe.contract.FieldPath;
import dev.lethe.settings.Place;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The declarations that take records for a contract's: those that a column holds as JSON, and those
 * of a folder of files.
 */
final class CopyProposals {
  private static final Pattern LIST_AROUND = Pattern.compile("(?s)^(.*(?:\\[]|\\{})\\.?)?.*");

  private final Trial trial;
  private final SubjectType type;
  private final Sightings seen;
  private final CopyRecords records;
  private final KeyFinder keys;

  private CopyProposals(Trial trial, Sightings seen, CopyRecords records) {
    this.trial = trial;
    this.type = trial.type();
    this.seen = seen;
    this.records = records;
    this.keys = new KeyFinder(trial, seen, this::paths);
  }

  static List<Proposal> ofJsonColumns(Trial trial, Sightings seen, Snapshot table) {
    return table.schema().columns().stream()
        .filter(column -> column.type() == ColumnType.Simple.STRING)
        .map(column -> new CopyRecords.InColumn(table, column.name()))
        .flatMap(records -> new CopyProposals(trial, seen, records).byKeys().stream())
        .toList();
  }

  static List<Proposal> ofFolder(Trial trial, Sightings seen) {
    Place folder = seen.site().place();
    CopyProposals copy =
        new CopyProposals(
            trial, seen, new CopyRecords.InFolder(folder, trial.deployment().settings()));
    List<Proposal> proposals = copy.byKeys();
    List<String> texts =
        copy
            .paths(
                seen.spots().stream().map(spot -> new Spot(spot.column(), "")).distinct().toList())
            .stream()
            .filter(path -> listAround(path).isEmpty())
            .toList();
    List<TableScope> declared = trial.scopesAt(folder);
    if (!texts.isEmpty()) {
      proposals.add(
          declared.isEmpty() || copy.ours() != null
              ? copy.mentioning(texts)
              : Proposal.mentions(trial, seen, declared.get(0), texts));
    }
    return proposals;
  }

  /** A contract that is there knows more of a record than a finding does, so it comes first. */
  private List<Proposal> byKeys() {
    List<Proposal> proposals = new ArrayList<>();
    if (paths(seen.own(type)).isEmpty()) {
      return proposals;
    }
    List<Key> ids =
        keys.ids(records::pathCalled).stream().filter(id -> records.sharesIds(trial, id)).toList();
    contracts()
        .filter(contract -> !isCopied(contract) && fits(contract, ids))
        .sorted(Comparator.comparingInt(contract -> -contract.erasableBy(type).size()))
        .map(TableScope::name)
        .forEach(
            name ->
                proposals.add(
                    new Proposal(
                        records.describe() + " become a copy of " + name + ".",
                        (files, spared) -> addCopy(files, name))));
    List<Key> contacts = keys.contacts(records.paths());
    // All at once: a copy cuts an address from a record that it does not know, and so loses it.
    List<Key> all = Stream.concat(ids.stream(), contacts.stream()).toList();
    Stream.of(all, contacts, ids, keys.names())
        .filter(some -> !some.isEmpty())
        .distinct()
        .forEach(some -> proposals.add(described(some)));
    return proposals;
  }

  private Stream<TableScope> contracts() {
    return trial.deployment().tables().stream().filter(one -> one.copyOf().isEmpty());
  }

  /** The contract that describes only these records, if there is one. */
  private @Nullable TableScope ours() {
    return contracts()
        .filter(one -> isCopied(one) && !one.contract().enabled())
        .findFirst()
        .orElse(null);
  }

  private List<String> paths(List<Spot> spots) {
    return spots.stream()
        .map(records::pathOf)
        .filter(path -> !path.isEmpty() && trial.screen().of(path).equals(path))
        .toList();
  }

  private boolean isCopied(TableScope contract) {
    return trial.deployment().settings().copies().stream()
        .anyMatch(
            other ->
                other.of().equals(contract.name())
                    && seen.site().place().equals(other.place())
                    && other.jsonColumn().equals(records.jsonColumn()));
  }

  /**
   * Whether the contract has the records' key, and every value of theirs that was found. An id that
   * is just called so is also a product's, wherever that is nested.
   */
  private boolean fits(TableScope contract, List<Key> ids) {
    List<KeyColumn> declared = contract.keyColumns(type);
    List<Field> idFields = declared.stream().filter(KeyColumn::isId).map(KeyColumn::field).toList();
    List<String> idPaths = ids.stream().flatMap(id -> id.columns().stream()).toList();
    List<String> found = paths(seen.own(type));
    List<Field> erasable = contract.erasableBy(type).stream().flatMap(Field::withNested).toList();
    boolean hasKey =
        idFields.isEmpty()
            ? declared.stream().anyMatch(link -> isAmong(link.field(), found))
            : idFields.stream().allMatch(id -> !id.isCalled("id") && isAmong(id, idPaths));
    return hasKey
        && found.stream()
            .allMatch(path -> erasable.stream().anyMatch(field -> isAmong(field, List.of(path))));
  }

  /** A record may lie in an envelope, and spell its names in any way. */
  private static boolean isAmong(Field field, List<String> paths) {
    for (String path : paths) {
      for (String rest = path; !rest.isEmpty(); rest = StringUtils.substringAfter(rest, '.')) {
        if (RawRecords.plain(rest).equals(RawRecords.plain(field.path()))) {
          return true;
        }
      }
    }
    return false;
  }

  /** By a contract that describes only these records. */
  private Proposal described(List<Key> found) {
    List<Key> inRecord =
        found.stream()
            .map(key -> new Key(key.kind(), Lists.transform(key.columns(), CopyProposals::inItem)))
            .distinct()
            .toList();
    return new Proposal(
        "%s get a contract, and are reached by %s."
            .formatted(
                records.describe(), inRecord.stream().map(Key::describe).collect(joining(" or "))),
        (files, spared) -> {
          Set<String> personal = new LinkedHashSet<>();
          found.forEach(key -> personal.addAll(personal(key, spared)));
          inRecord.stream()
              .filter(key -> !key.isId())
              .forEach(key -> personal.addAll(key.columns()));
          List<String> named = inRecord.stream().flatMap(key -> key.columns().stream()).toList();
          SubjectEdits subject = declare(files, named, personal);
          inRecord.forEach(subject::key);
          subject.ownWhereShared(personal);
        });
  }

  private Proposal mentioning(List<String> texts) {
    return new Proposal(
        Proposal.cutFrom(texts),
        (files, spared) -> declare(files, texts, Set.of()).mentions(texts, seen));
  }

  private SubjectEdits declare(Declarations files, List<String> named, Set<String> personal) {
    List<FieldEdit.Wanted> fields =
        Stream.concat(named.stream(), personal.stream())
            .distinct()
            .map(
                path ->
                    new FieldEdit.Wanted(
                        Spot.parse(path), "string", personal.contains(path), false))
            .toList();
    TableScope ours = ours();
    if (ours != null) {
      fields.forEach(
          field -> files.declare(ours.contract(), field.path(), field.type(), field.personal()));
      return new SubjectEdits(trial, files, ours.name());
    }
    String name =
        files.addContract(
            seen.site().name() + "_" + records.jsonColumn().orElse("records"), null, fields);
    addCopy(files, name);
    return new SubjectEdits(trial, files, name);
  }

  /** The way to the list or the map whose items are the records. A copy finds them by itself. */
  private static String listAround(String path) {
    return LIST_AROUND.matcher(path).replaceFirst("$1");
  }

  private static String inItem(String path) {
    return path.substring(listAround(path).length());
  }

  /** What the records with this key are to lose, by its paths within them. */
  private List<String> personal(Key key, Set<Spot> spared) {
    String around = listAround(key.columns().get(0));
    List<Spot> own = new ArrayList<>(seen.own(type));
    own.addAll(records.ownBeside(key, type));
    own.removeIf(spot -> spared.contains(spot) || seen.isWaived(spot.column()));
    return paths(own).stream()
        .filter(path -> path.startsWith(around) && path.length() > around.length())
        .map(path -> path.substring(around.length()))
        .filter(path -> !path.startsWith("[") && !path.contains(FieldPath.VALUE))
        .toList();
  }

  private void addCopy(Declarations files, String contract) {
    Map<String, String> copy = new LinkedHashMap<>(Map.of("of", contract));
    copy.put(
        records.jsonColumn().isPresent() ? "table" : "files", trial.spell(seen.site().place()));
    records.jsonColumn().ifPresent(column -> copy.put("json_column", column));
    files.add(copy, "copies");
  }
}
