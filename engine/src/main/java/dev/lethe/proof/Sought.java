package dev.lethe.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.lethe.contract.Field;
import dev.lethe.profile.Cell;
import dev.lethe.record.Values;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.Place;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.KeyParts;
import dev.lethe.subject.Profiles;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The people of one proof, and all by which a record can be known as theirs. */
public final class Sought {
  private static final Pattern ANY_ID = Pattern.compile("id|key|uuid|no|number|code");

  /**
   * What does not depend on the people, as a plain value.
   *
   * @param idNames the id columns, by each name that they go by, without case and punctuation
   * @param sharing for a contract's name, the other contracts and copies that govern its table
   * @param guests those whom a request named by a link that led to no id
   */
  public record Rules(
      Map<SubjectRef, SubjectType> types,
      Map<String, List<KeyColumn>> idNames,
      Map<String, List<TableScope.Recipe>> sharing,
      Set<SubjectRef> guests) {
    public static Rules of(
        Deployment deployment, Map<SubjectRef, SubjectType> types, Set<SubjectRef> guests) {
      Set<SubjectType> wanted = Set.copyOf(types.values());
      Map<String, Map<SubjectType, KeyColumn>> byName = new HashMap<>();
      for (TableScope table : deployment.tablesAndFolders()) {
        for (KeyColumn key : table.keyColumns()) {
          String name = RawRecords.plain(key.field().steps().lastName());
          for (String known : List.of(RawRecords.plain(key.type().name()) + "id", name)) {
            if (key.isId()
                && key.isLast()
                && wanted.contains(key.type())
                && !ANY_ID.matcher(known).matches()) {
              byName.computeIfAbsent(known, same -> new HashMap<>()).putIfAbsent(key.type(), key);
            }
          }
        }
      }
      return new Rules(
          types,
          Map.copyOf(Maps.transformValues(byName, keys -> List.copyOf(keys.values()))),
          sharing(deployment),
          guests);
    }

    private static Map<String, List<TableScope.Recipe>> sharing(Deployment deployment) {
      Map<Optional<Place>, List<TableScope>> byPlace =
          deployment.tables().stream().collect(groupingBy(deployment::findPlace));
      byPlace.remove(Optional.<Place>empty());
      Map<String, List<TableScope.Recipe>> sharing = new HashMap<>();
      for (List<TableScope> together : byPlace.values()) {
        for (TableScope one : together.size() > 1 ? together : List.<TableScope>of()) {
          sharing.put(
              one.name(),
              together.stream()
                  .filter(other -> !other.equals(one))
                  .map(TableScope::recipe)
                  .toList());
        }
      }
      return sharing;
    }
  }

  final Rules rules;
  final IdentifierForms terms;
  final SubjectMatcher people;
  final Profiles profiles;
  final Identifiers identifiers;
  private final boolean hasLongNumbers;

  /** The ids that the people have in systems whose ids are not declared. */
  private final SetMultimap<String, SubjectRef> otherIds = HashMultimap.create();

  /** The people, also by the last part of an id of several columns, which only prompts a look. */
  private final SubjectMatcher idHints;

  private final LoadingCache<List<String>, List<KeyColumn>> idsAt =
      CacheBuilder.newBuilder().maximumSize(10_000).build(CacheLoader.from(this::idsAt));

  public Sought(Rules rules, IdentifierForms terms, SubjectMatcher people) {
    this.rules = rules;
    this.terms = terms;
    this.people = people;
    this.profiles = people.profiles();
    profiles.recipe().facts().stream()
        .filter(fact -> fact.kind() == Fact.Kind.ID && !fact.isSure())
        .forEach(fact -> otherIds.put(fact.value(), fact.subject()));
    this.idHints = withLastParts(rules, people);
    this.identifiers =
        new Identifiers(
            Set.copyOf(rules.types().values()), terms, people.listed().map(Map::keySet));
    this.hasLongNumbers =
        people.listed().stream()
            .flatMap(owners -> owners.keySet().stream())
            .anyMatch(
                term ->
                    StringUtils.isNumeric(term.text()) && Identifiers.isDistinctive(term.text()));
  }

  private static SubjectMatcher withLastParts(Rules rules, SubjectMatcher people) {
    if (rules.types().values().stream().allMatch(type -> type.idParts() == 1)) {
      return people;
    }
    Map<Term, List<SubjectRef>> parts = new HashMap<>();
    for (Term term : people.listed().orElse(Map.of()).keySet()) {
      List<String> split = KeyParts.split(term.text());
      parts.put(new Term(term.type(), term.kind(), split.get(split.size() - 1)), List.of());
    }
    return people.and(SubjectMatcher.of(parts));
  }

  /** A scope, and any others that govern the same table. */
  List<TableScope> governing(@Nullable TableScope scope) {
    return scope == null
        ? List.of()
        : Stream.concat(
                Stream.of(scope),
                rules.sharing().getOrDefault(scope.name(), List.of()).stream()
                    .map(TableScope.Recipe::scope))
            .toList();
  }

  SubjectType typeOf(SubjectRef subject) {
    return requireNonNull(rules.types().get(subject));
  }

  boolean isIdName(String name) {
    return rules.idNames().containsKey(RawRecords.plain(name));
  }

  /** Whether a column of whole numbers could have something of the people's. */
  boolean mayBeInNumbers(String name) {
    return hasLongNumbers
        || isIdName(name)
        || (!profiles.isEmpty() && ValueKinds.mayBeAPersonsNumber(name));
  }

  /** Whose id a cell is, if it goes by the name of an id: its own, or with the one above it. */
  Set<SubjectRef> idOwners(Cell cell, List<Cell> record) {
    Set<SubjectRef> owners = new HashSet<>(0);
    for (KeyColumn id :
        cell.name().isEmpty()
            ? List.<KeyColumn>of()
            : idsAt.getUnchecked(List.of(cell.name(), cell.column(), cell.inJson()))) {
      Object whole =
          id.wholeIn(part -> part.equals(id.field()) ? cell.value() : valueOf(part, record));
      terms.inCell(id, whole).forEach(term -> owners.addAll(people.owners(term, null)));
    }
    return owners;
  }

  private static @Nullable Object valueOf(Field part, List<Cell> record) {
    String name = RawRecords.plain(part.steps().lastName());
    return record.stream()
        .filter(cell -> RawRecords.plain(cell.name()).equals(name))
        .map(Cell::value)
        .findFirst()
        .orElse(null);
  }

  private List<KeyColumn> idsAt(List<String> nameAndPath) {
    List<String> steps =
        Splitter.on('.')
            .omitEmptyStrings()
            .splitToList(nameAndPath.get(1) + "." + nameAndPath.get(2));
    return Stream.of(
            nameAndPath.get(0),
            String.join("", steps.subList(Math.max(0, steps.size() - 2), steps.size())))
        .flatMap(name -> rules.idNames().getOrDefault(RawRecords.plain(name), List.of()).stream())
        .distinct()
        .toList();
  }

  /** False only if a record cannot become anybody's by this text, which is in UTF-8. */
  public boolean mayBeIn(byte[] text, int start, int length) {
    return !identifiers.find(text, start, length, null, people).isEmpty()
        || profiles.mayOccurIn(text, start, length)
        || (length > 0
            && (text[start] == '{' || text[start] == '[' || text[start] <= ' ')
            && hasIdInJson(text, start, start + length));
  }

  /** The same of any value of a row or a record, under a name. */
  public boolean mayBeIn(String name, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .anyMatch(
              member ->
                  mayBeIn("", member.getKey())
                      || mayBeIn(member.getKey().toString(), member.getValue()));
    }
    if (value instanceof List<?> list) {
      return list.stream().anyMatch(item -> mayBeIn(name, item));
    }
    byte[] text =
        value instanceof byte[] bytes
            ? bytes
            : value == null ? new byte[0] : Values.text(value).getBytes(UTF_8);
    return mayBeIn(text, 0, text.length)
        || (mayBeId(text, 0, text.length) && (isIdName(name) || name.equalsIgnoreCase("id")));
  }

  boolean mayBeId(byte[] text, int start, int length) {
    return length > 0
        && (!terms.isNobodysId(text, start, length, idHints)
            || (!otherIds.isEmpty()
                && otherIds.containsKey(new String(text, start, length, UTF_8))));
  }

  boolean isOtherIdOf(SubjectRef subject, Cell cell) {
    return !otherIds.isEmpty()
        && otherIds.containsEntry(cell.text(), subject)
        && isIdName(cell.name());
  }

  /** Looks at what follows each colon, also in JSON that other JSON carries as a string. */
  private boolean hasIdInJson(byte[] text, int start, int end) {
    for (int colon = start; colon < end; colon++) {
      if (text[colon] == ':') {
        int from = colon + 1;
        while (from < end && isAround(text[from])) {
          from++;
        }
        int to = from;
        while (to < end
            && !isAround(text[to])
            && text[to] != ','
            && text[to] != '}'
            && text[to] != ':') {
          to++;
        }
        if (to > from && idHints.mayOwn(text, from, to - from) && isIdKey(text, start, colon)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean isIdKey(byte[] text, int start, int colon) {
    int to = colon;
    while (to > start && isAround(text[to - 1])) {
      to--;
    }
    int from = to;
    while (from > start && text[from - 1] != '"') {
      from--;
    }
    String key = new String(text, from, to - from, UTF_8);
    return key.equalsIgnoreCase("id") || isIdName(key);
  }

  private static boolean isAround(byte next) {
    return next == '"' || next == '\\' || (next >= 0 && next <= ' ');
  }
}
