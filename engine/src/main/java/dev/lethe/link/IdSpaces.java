package dev.lethe.link;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import dev.lethe.fault.Interrupted;
import dev.lethe.id.IdText;
import dev.lethe.profile.Party;
import dev.lethe.scan.ColumnNames;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.Phrases;
import dev.lethe.subject.Profiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Tests whether equal ids in two tables are one person, by what the tables say of some ids that
 * both have. Two systems that both count from 1 disagree on nearly all of them.
 */
public final class IdSpaces {
  /** What the shared ids show. */
  public enum Agreement {
    AGREE,
    DISAGREE,
    /** A table has no names or addresses, or the two share too few ids. */
    UNKNOWN
  }

  private static final int ENOUGH_IDS = 32;

  /** A full name that differs weighs 2 and an address 1, so one or two odd rows prove nothing. */
  private static final int ENOUGH_WEIGHT = 5;

  /** An address under such a name is expected to differ from the usual one. */
  private static final Pattern FURTHER =
      Pattern.compile(
          "(.*_)?(old|prev\\w*|former|past|history|alt\\w*|second\\w*|other|backup|recovery|work|2)(_.*)?");

  private static final Cache<List<Object>, Tested> TESTED =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  private record Tested(Agreement agreement, Set<Integer> files, Set<Integer> otherFiles) {}

  private IdSpaces() {}

  /** Why this type's ids cannot be trusted, with the way out, if two of its tables disagree. */
  public static Optional<String> objection(Deployment deployment, SubjectType type) {
    return firstClash(type, declared(deployment, type));
  }

  /** The same, if one more table were to go by this type's id. */
  public static Optional<String> objection(
      Deployment deployment, SubjectType type, PeopleTable more) {
    List<PeopleTable> declared = declared(deployment, type);
    List<PeopleTable> all = new ArrayList<>(declared);
    all.add(more);
    return firstClash(type, all)
        .or(
            () ->
                declared.stream()
                    .filter(table -> streetsDisagree(more.sample(), table))
                    .findFirst()
                    .map(table -> note(type, table, more)));
  }

  /**
   * Whether a declared table disagrees with records that lie in no table's columns.
   *
   * @param sample what some of them say of their own person, by the {@link KeyParts#join} of the id
   */
  public static boolean disagrees(
      Deployment deployment, SubjectType type, Map<String, List<Party>> sample) {
    return declared(deployment, type).stream()
        .anyMatch(
            table ->
                streetsDisagree(sample, table)
                    || (namesPeople(table) && testSample("", sample, table) == Agreement.DISAGREE));
  }

  /**
   * People move and send gifts, so streets alone stop no erasure. But where hardly any id has its
   * own street, or anything else in common, Lethe does not itself propose that the ids are one.
   */
  private static boolean streetsDisagree(Map<String, List<Party>> sample, PeopleTable other) {
    if (sample.values().stream().allMatch(person -> streetWords(person).isEmpty())) {
      return false;
    }
    int agreeing = 0;
    int disagreeing = 0;
    Map<String, List<Party>> found =
        ifReadable(() -> Optional.of(other.find(sample.keySet(), ENOUGH_IDS))).orElse(Map.of());
    for (Map.Entry<String, List<Party>> id : found.entrySet()) {
      List<Party> here = requireNonNull(sample.get(id.getKey()));
      List<Party> there = id.getValue();
      if (!Collections.disjoint(marks(here), marks(there))
          || Sets.intersection(streetWords(here), streetWords(there)).size() > 1) {
        agreeing++;
      } else if (!streetWords(here).isEmpty() && !streetWords(there).isEmpty()) {
        disagreeing++;
      }
    }
    return disagreeing >= ENOUGH_WEIGHT && disagreeing > 4 * agreeing;
  }

  private static Set<String> streetWords(List<Party> person) {
    return values(person, Fact.Kind.STREET).stream()
        .flatMap(street -> Phrases.of(street).stream())
        .collect(toSet());
  }

  private static List<PeopleTable> declared(Deployment deployment, SubjectType type) {
    return deployment.tables().parallelStream()
        .filter(
            table -> type.sameIds().stream().noneMatch(name -> name.text().equals(table.name())))
        .flatMap(table -> ifReadable(() -> PeopleTable.declared(deployment, table, type)).stream())
        .toList();
  }

  /** Tables that agree make a group, and a further table needs only one answer from each group. */
  private static Optional<String> firstClash(SubjectType type, List<PeopleTable> tables) {
    List<List<PeopleTable>> groups = new ArrayList<>();
    for (PeopleTable table : tables) {
      List<PeopleTable> joined = new ArrayList<>();
      for (List<PeopleTable> group : List.copyOf(groups)) {
        for (PeopleTable member : group) {
          Agreement found =
              ifReadable(() -> Optional.of(compare(member, table))).orElse(Agreement.UNKNOWN);
          if (found == Agreement.DISAGREE) {
            return Optional.of(note(type, member, table));
          }
          if (found == Agreement.AGREE) {
            groups.remove(group);
            joined.addAll(group);
            break;
          }
        }
      }
      joined.add(table);
      groups.add(joined);
    }
    return Optional.empty();
  }

  // Nothing changes a table that cannot be read, and its own outcome says why.
  private static <T> Optional<T> ifReadable(Supplier<Optional<T>> read) {
    try {
      return read.get();
    } catch (RuntimeException unreadable) {
      Interrupted.rethrow(unreadable);
      return Optional.empty();
    }
  }

  private static String note(SubjectType type, PeopleTable one, PeopleTable other) {
    return ("The tables %s and %s give the same ids to different people: most of the ids that they"
            + " share have other names or addresses there. Under subjects.%s.id, keep only the"
            + " columns of the system whose ids requests give, as table.column, and give the others"
            + " a subject type of their own. If the ids do mean the same people, list the table"
            + " that names others under subjects.%s.same_ids.")
        .formatted(one.name(), other.name(), type.name(), type.name());
  }

  /** The answer is remembered until a tenth of either table's files have changed. */
  public static Agreement compare(PeopleTable one, PeopleTable other) {
    List<Object> key = List.of(one.identity(), other.identity());
    Tested last = TESTED.getIfPresent(key);
    if (last == null || hasChanged(last.files(), one) || hasChanged(last.otherFiles(), other)) {
      last = new Tested(test(one, other), one.files(), other.files());
      TESTED.put(key, last);
    }
    return last.agreement();
  }

  private static boolean hasChanged(Set<Integer> before, PeopleTable now) {
    return Sets.symmetricDifference(before, now.files()).size() * 10 > before.size();
  }

  private static Agreement test(PeopleTable one, PeopleTable other) {
    if (!namesPeople(one) || !namesPeople(other)) {
      return Agreement.UNKNOWN;
    }
    // A small table's ids are in a large one, while the large one's sample may miss them all.
    Agreement found = testSample(one.name(), one.sample(), other);
    return found == Agreement.UNKNOWN ? testSample(other.name(), other.sample(), one) : found;
  }

  private static boolean namesPeople(PeopleTable table) {
    return !table.listsOthers()
        && table.sample().values().stream()
            .anyMatch(
                person ->
                    !values(person, Fact.Kind.NAME).isEmpty()
                        || hasUsualEmail(table.name(), person));
  }

  private static Agreement testSample(
      String name, Map<String, List<Party>> sample, PeopleTable other) {
    int agreeing = 0;
    int disagreeing = 0;
    int weight = 0;
    for (Map.Entry<String, List<Party>> id : other.find(sample.keySet(), ENOUGH_IDS).entrySet()) {
      List<Party> here = requireNonNull(sample.get(id.getKey()));
      List<Party> there = id.getValue();
      if (!Collections.disjoint(marks(here), marks(there))) {
        agreeing++;
      } else if (isOnePerson(here) && isOnePerson(there)) {
        int differs =
            Math.min(nameWeight(here), nameWeight(there))
                + (hasUsualEmail(name, here) && hasUsualEmail(other.name(), there) ? 1 : 0);
        disagreeing += Integer.signum(differs);
        weight += differs;
      }
    }
    if (disagreeing > agreeing) {
      return weight >= ENOUGH_WEIGHT ? Agreement.DISAGREE : Agreement.UNKNOWN;
    }
    return agreeing > 0 ? Agreement.AGREE : Agreement.UNKNOWN;
  }

  /**
   * What strangers seldom have in common. Any word of a name will do, also within an address, since
   * a maiden name keeps the given one and a nickname the family's.
   */
  private static Set<String> marks(List<Party> person) {
    Set<String> marks = new HashSet<>();
    for (Party.Value value : person.stream().flatMap(party -> party.values().stream()).toList()) {
      String text = value.text();
      switch (value.kind()) {
        case NAME -> marks.addAll(words(text));
        case EMAIL -> marks.addAll(words(StringUtils.substringBefore(text, '@')));
        case PHONE -> marks.add(StringUtils.right(IdText.digits(text), 7));
        case ID, DOCUMENT, STREET, BIRTH_DATE -> {}
      }
      marks.add(String.join(" ", Phrases.of(text)));
    }
    marks.remove("");
    return marks;
  }

  // A number in an address is often the id itself, and one sign is a part of many names.
  private static List<String> words(String text) {
    return Phrases.of(text).stream()
        .filter(word -> word.length() > 1 && !StringUtils.isNumeric(word))
        .toList();
  }

  /** An id with several people's names stands beside others, such as those whom she sends gifts. */
  private static boolean isOnePerson(List<Party> person) {
    List<String> names = values(person, Fact.Kind.NAME);
    return names.stream().allMatch(name -> Profiles.agree(names.get(0), name));
  }

  private static int nameWeight(List<Party> person) {
    return values(person, Fact.Kind.NAME).stream()
        .mapToInt(name -> Math.min(2, Phrases.of(name).size()))
        .max()
        .orElse(0);
  }

  private static boolean hasUsualEmail(String table, List<Party> person) {
    return person.stream()
        .flatMap(party -> party.values().stream())
        .filter(value -> value.kind() == Fact.Kind.EMAIL)
        .map(value -> ColumnNames.words(table + "_" + value.columns().get(0)))
        .anyMatch(name -> !FURTHER.matcher(name).matches());
  }

  static List<String> values(List<Party> person, Fact.Kind kind) {
    return person.stream().flatMap(party -> party.of(kind).stream()).toList();
  }
}
