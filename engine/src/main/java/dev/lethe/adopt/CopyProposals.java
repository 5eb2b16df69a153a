package dev.lethe.adopt;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldEdit;
import dev.lethe.contract.FieldPath;
import dev.lethe.settings.Place;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The declarations that take records for a contract's: those that a column holds as JSON, and those
 * of a folder of files.
 */
final class CopyProposals {
  private static final String ID = "id";
  private static final String MENTION = "mention";

  private final Trial trial;
  private final SubjectType type;
  private final Sightings seen;
  private final Function<Spot, String> pathInRecord;
  private final Map<String, String> copy;

  /**
   * @param pathInRecord gives nothing for a spot that is in no record
   * @param copy the keys of a copy in the settings, but for its contract
   */
  private CopyProposals(
      Trial trial, Sightings seen, Function<Spot, String> pathInRecord, Map<String, String> copy) {
    this.trial = trial;
    this.type = trial.type();
    this.seen = seen;
    this.pathInRecord = pathInRecord;
    this.copy = copy;
  }

  static List<Proposal> ofJsonColumns(Trial trial, Sightings seen, Snapshot table) {
    List<Proposal> proposals = new ArrayList<>();
    for (Column column : table.schema().columns()) {
      if (column.type() == ColumnType.Simple.STRING) {
        String path = FieldPath.join("", column.name());
        proposals.addAll(
            new CopyProposals(
                    trial,
                    seen,
                    spot -> spot.column().equals(path) ? spot.inJson() : "",
                    ImmutableMap.of(
                        "table", trial.spell(table.place()), "json_column", column.name()))
                .all());
      }
    }
    return proposals;
  }

  static List<Proposal> ofFolder(Trial trial, Sightings seen) {
    Place folder = seen.site().place();
    CopyProposals copy =
        new CopyProposals(trial, seen, Spot::path, Map.of("files", trial.spell(folder)));
    List<Proposal> proposals = copy.all();
    Map<String, String> texts = new LinkedHashMap<>();
    copy.paths(seen.spots().stream().map(spot -> new Spot(spot.column(), "")).toList()).stream()
        .filter(path -> !path.contains(FieldPath.ELEMENT) && !path.contains(FieldPath.VALUE))
        .forEach(path -> texts.put(path, MENTION));
    List<TableScope> declared = trial.scopesAt(folder);
    if (declared.isEmpty() || copy.ours() != null) {
      proposals.add(copy.described(texts));
    } else {
      proposals.add(Proposal.mentions(trial, declared.get(0), texts.keySet()));
    }
    return proposals;
  }

  /** A contract that is there knows more of a record than a finding does, so it comes first. */
  private List<Proposal> all() {
    List<Proposal> proposals = new ArrayList<>();
    if (paths(seen.own(type, ".*")).isEmpty()) {
      return proposals;
    }
    contracts()
        .filter(contract -> !isCopied(contract) && fits(contract))
        .sorted(Comparator.comparingInt(contract -> -contract.erasableBy(type).size()))
        .forEach(
            contract ->
                proposals.add(
                    new Proposal(
                        sentence("a copy of " + contract.name() + "."),
                        (files, spared) -> addCopy(files, contract.name()))));

    // All at once: a copy cuts an address from a record that it does not know, and so loses it.
    Map<String, String> keys = keys();
    Stream.of(
            keys,
            Maps.filterValues(keys, kind -> !kind.equals(ID)),
            Maps.filterValues(keys, ID::equals))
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

  /** The paths by which the records could go, each with {@link #ID} or the kind of its link. */
  private Map<String, String> keys() {
    Map<String, String> keys = new LinkedHashMap<>();
    paths(seen.keys(type)).forEach(id -> keys.put(id, ID));
    for (String kind : SubjectEdits.contactLinks(trial)) {
      paths(seen.own(type, kind)).forEach(link -> keys.put(link, kind));
    }
    return keys;
  }

  private String sentence(String what) {
    return (copy.containsKey("json_column")
            ? "The records in " + copy.get("json_column")
            : "Its files")
        + " become "
        + what;
  }

  private List<String> paths(List<Spot> spots) {
    return spots.stream()
        .map(pathInRecord)
        .filter(path -> !path.isEmpty() && trial.screen().of(path).equals(path))
        .toList();
  }

  private boolean isCopied(TableScope contract) {
    return trial.deployment().settings().copies().stream()
        .anyMatch(
            other ->
                other.of().equals(contract.name())
                    && seen.site().place().startsWith(other.place())
                    && other.jsonColumn().equals(Optional.ofNullable(copy.get("json_column"))));
  }

  /**
   * Whether the contract has the records' key, and every value of theirs that was found. An id that
   * is just called so is also a product's, wherever that is nested.
   */
  private boolean fits(TableScope contract) {
    List<KeyColumn> keys = contract.keyColumns(type);
    List<Field> ids = keys.stream().filter(KeyColumn::isId).map(KeyColumn::field).toList();
    List<String> found = paths(seen.own(type, ".*"));
    boolean hasKey =
        ids.isEmpty()
            ? keys.stream()
                .anyMatch(key -> found.stream().anyMatch(path -> ends(path, key.field())))
            : ids.stream()
                .allMatch(
                    id ->
                        !id.isCalled("id")
                            && paths(seen.keys(type)).stream().anyMatch(path -> ends(path, id)));
    return hasKey
        && found.stream()
            .allMatch(
                path ->
                    contract.erasableBy(type).stream()
                        .flatMap(Field::withNested)
                        .anyMatch(field -> ends(path, field)));
  }

  /** A record may lie in an envelope, and spell its names in any way. */
  private static boolean ends(String path, Field field) {
    List<String> steps = List.of(path.split("\\.", -1));
    return IntStream.range(0, steps.size())
        .mapToObj(from -> RawRecords.plain(String.join(".", steps.subList(from, steps.size()))))
        .anyMatch(RawRecords.plain(field.path())::equals);
  }

  /** By a contract that describes only these records. */
  private Proposal described(Map<String, String> keys) {
    TableScope ours = ours();
    Map<String, String> inRecord = new LinkedHashMap<>();
    keys.forEach((path, kind) -> inRecord.put(path.substring(listAround(path).length()), kind));
    return new Proposal(
        sentence(
            "a copy of %s, and are reached by %s."
                .formatted(
                    ours == null ? "a new contract" : ours.name(),
                    String.join(", ", inRecord.keySet()))),
        (files, spared) -> {
          Set<String> personal = new LinkedHashSet<>();
          Maps.filterValues(keys, kind -> !kind.equals(MENTION))
              .keySet()
              .forEach(key -> personal.addAll(personal(listAround(key), spared)));
          List<FieldEdit.Wanted> fields =
              Sets.union(inRecord.keySet(), personal).stream()
                  .map(
                      path ->
                          new FieldEdit.Wanted(
                              Spot.parse(path), "string", personal.contains(path), false))
                  .toList();
          SubjectEdits subject = new SubjectEdits(trial, files, declare(files, fields, ours));
          inRecord.forEach(
              (key, kind) -> {
                switch (kind) {
                  case ID -> subject.id(key);
                  case MENTION -> subject.mention(key);
                  default -> subject.link(kind, key);
                }
              });
          subject.ownWhereShared(personal);
        });
  }

  /** Answers the contract's name. */
  private String declare(
      Declarations files, List<FieldEdit.Wanted> fields, @Nullable TableScope ours) {
    if (ours != null) {
      fields.forEach(
          field -> files.declare(ours.contract(), field.path(), field.type(), field.personal()));
      return ours.name();
    }
    String name = files.addContract(String.join("_", copy.values()) + "_records", null, fields);
    addCopy(files, name);
    return name;
  }

  /** The way to the list or the map whose items are the records. A copy finds them by itself. */
  private static String listAround(String path) {
    return path.replaceFirst("(?s)^(.*(?:\\[]|\\{})\\.?)?.*", "$1");
  }

  private List<String> personal(String around, Set<Spot> spared) {
    return paths(seen.own(type, ".*").stream().filter(spot -> !spared.contains(spot)).toList())
        .stream()
        .filter(path -> path.startsWith(around) && path.length() > around.length())
        .map(path -> path.substring(around.length()))
        .filter(path -> !path.startsWith("[") && !path.contains(FieldPath.VALUE))
        .toList();
  }

  private void addCopy(Declarations files, String contract) {
    files.add(ImmutableMap.builder().put("of", contract).putAll(copy).build(), "copies");
  }
}
