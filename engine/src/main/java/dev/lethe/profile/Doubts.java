package dev.lethe.profile;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import dev.lethe.contract.Field;
import dev.lethe.scan.ColumnNames;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notices the words in a column's name that may mean somebody else, as in seller_email. No list of
 * roles is complete, so every word is in doubt until it is known to mean the row's own person.
 */
final class Doubts {
  private static final String MARK = "?";
  private static final String SOMEBODY = "somebody";
  private static final Splitter STEPS = Splitter.onPattern("[.\\[\\]{}`]").omitEmptyStrings();
  private static final Splitter WORDS = Splitter.onPattern("[_\\d]+").omitEmptyStrings();
  private static final Pattern KIND =
      Pattern.compile(
          "(e|first|last|full|given|family|sur|fore|f|l|vor|nach|voor|achter)?(mail|names?|naam)(addr(ess)?)?"
              + "|given|family|prenom|nom|nombre|nome|apellidos?|cognome|sobrenome|(tele|cell|mobile)?phone|mobile|tel"
              + "|addr(ess)?|street|dob|birth\\w*|born");
  private static final Pattern OWN =
      Pattern.compile(
          "(customer|client|user|member|account|contact|person|subscriber|buyer|patient|profile|trait|identity|detail"
              + "|info|data|payload|record|propertie|attribute|field|prop|context|before|after|value|item|raw|pii"
              + "|first|last|full|middle|maiden|nick|display|legal|preferred|home|work|business|office|cell|day|evening"
              + "|current|previous|prev|former|old|new|original|primary|secondary|second|main|default|alt|alternate"
              + "|alternative|backup|recovery|personal|private|verified|normali[sz]ed|clean|login|signup|registration"
              + "|newsletter|marketing|notification|postal|mailing|residential|permanent|line|date|of|e|f|l)s?");

  private final String subjectType;
  private final Set<String> own = new HashSet<>();
  private final List<KeyColumn> keys;
  private final List<Field> declared;
  private final IdentifierForms terms;
  private final Map<List<String>, String> known = new ConcurrentHashMap<>();

  /** The words of an id column's name are the person's too: buyer_id, buyer_email. */
  Doubts(Deployment deployment, TableScope scope, SubjectType type) {
    this.subjectType = type.name();
    this.terms = new IdentifierForms(deployment);
    this.keys = scope.keyColumns(type);
    keys.stream().filter(KeyColumn::isId).forEach(id -> own.addAll(words(id.field().path())));
    this.declared =
        Stream.concat(keys.stream(), deployment.linkSources(scope).stream())
            .filter(key -> key.type().equals(type))
            .map(KeyColumn::field)
            .toList();
  }

  static boolean isDoubt(String role) {
    return role.startsWith(MARK);
  }

  /**
   * For the cells of a row of one of the people: a known role, a doubt, or nothing for their own.
   */
  Function<Cell, String> rolesIn(Map<String, @Nullable Object> row, SubjectMatcher people) {
    List<KeyColumn> matched =
        keys.stream()
            .filter(
                key ->
                    terms.inCell(key, key.reader().apply(row), people).stream()
                        .anyMatch(term -> !people.owners(term, null).isEmpty()))
            .toList();
    if (matched.isEmpty() || matched.stream().anyMatch(KeyColumn::isId)) {
      return cell -> declared.stream().anyMatch(cell::isIn) ? cell.role(subjectType) : roleOf(cell);
    }
    // A link that finds them as a sale's seller says nothing of the sale's other people.
    Set<String> theirs =
        matched.stream()
            .map(key -> roleOf(new Cell(key.field().path(), "", "", "")))
            .collect(toSet());
    List<Field> twins =
        keys.stream()
            .filter(
                key ->
                    !matched.contains(key)
                        && matched.stream().anyMatch(one -> one.kind().equals(key.kind())))
            .map(KeyColumn::field)
            .toList();
    return cell -> {
      String role = roleOf(cell);
      if (twins.stream().anyMatch(cell::isIn) || (role.isEmpty() && !theirs.contains(role))) {
        return SOMEBODY;
      }
      return theirs.contains(role) ? "" : role;
    };
  }

  private String roleOf(Cell cell) {
    String role = cell.role(subjectType);
    if (!role.isEmpty()) {
      return role;
    }
    // A column that holds JSON is named for the whole record.
    List<String> path = STEPS.splitToList(cell.inJson().isEmpty() ? cell.column() : cell.inJson());
    return known.computeIfAbsent(path.subList(Math.max(0, path.size() - 2), path.size()), this::in);
  }

  private String in(List<String> names) {
    return names.stream()
        .filter(name -> !ColumnNames.saysOwn(name, subjectType))
        .flatMap(name -> qualifiers(words(name)))
        .filter(word -> !OWN.matcher(word).matches() && !own.contains(word))
        .filter(word -> !ColumnNames.words(subjectType + "s").startsWith(word))
        .findFirst()
        .map(word -> MARK + word)
        .orElse("");
  }

  /** What follows the kind says how it is kept, as in email_lower, unless it is email_of_seller. */
  private static Stream<String> qualifiers(List<String> words) {
    Predicate<String> isNoKind = KIND.asMatchPredicate().negate();
    return words.contains("of")
        ? words.stream().filter(isNoKind)
        : words.stream().takeWhile(isNoKind);
  }

  private static List<String> words(String name) {
    return WORDS.splitToList(ColumnNames.words(name));
  }
}
