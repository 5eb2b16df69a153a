package dev.lethe.check;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.settings.SubjectType;
import dev.lethe.settings.SubjectType.ColumnName;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Unowned;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The rules that need the settings' subjects, and the account of what each type reaches. */
final class SubjectRules {
  private SubjectRules() {}

  static List<Finding> check(Deployment deployment) {
    List<Finding> findings = new ArrayList<>();
    for (TableScope table : deployment.tables()) {
      check(deployment, table, new TableFindings(table.contract(), findings));
    }
    for (SubjectType type : deployment.settings().subjects().values()) {
      List<ColumnName> names = new ArrayList<>(type.id());
      type.links().forEach(link -> names.addAll(link.columns()));
      for (ColumnName name : names) {
        if (deployment.tables().stream().noneMatch(table -> hasKey(table, type, name))) {
          String message = "No contract has this column. Check its spelling.";
          findings.add(
              Finding.of(Rule.UNUSED_SUBJECT_COLUMN, null, name.text(), message, name.location()));
        }
      }
    }
    return findings;
  }

  private static boolean hasKey(TableScope table, SubjectType type, ColumnName name) {
    return table.keyColumns(type).stream()
        .anyMatch(key -> table.fields(name).equals(Optional.of(key.parts())));
  }

  private static void check(Deployment deployment, TableScope table, TableFindings found) {
    Contract contract = table.contract();
    if (table.isOutOfReach()) {
      found.add(
          Rule.NO_SUBJECT_COLUMN,
          "The table has personal fields, and no erasure reaches it. Name one of its columns"
              + " under 'subjects'.");
    }
    for (KeyColumn key : table.keyColumns()) {
      if (key.isLast() && table.hasRowsOf(key.type())) {
        key.obstacle().ifPresent(why -> found.add(Rule.UNSEARCHABLE_KEY, key.field(), why));
      }
      if (key.tellsPeopleApart()
          && !key.field().personal()
          && contract.partitionBy().stream().anyMatch(key.field()::isCalled)) {
        found.add(
            Rule.PERSONAL_PARTITION,
            key.field(),
            "Partitioning by a subject's key puts it in folder names and the log. Partition by"
                + " another.");
      }
    }
    for (Field field : table.unownedFields()) {
      found.add(
          Rule.UNOWNED_COLUMN,
          field,
          "Erasures wait for this table. " + Unowned.advice(table, List.of(field)));
    }
    for (KeyColumn key : table.keyColumns()) {
      if (key.isHashedPhone(deployment)) {
        found.add(
            Rule.HASHED_PHONE,
            key.field(),
            "A hash covers one spelling of a number. Lethe tries the usual ones, and misses any"
                + " other. Have producers send + and the country code, or encrypt in place of"
                + " hashing.");
      }
    }
  }

  static Map<String, List<Review.Reached>> reach(Deployment deployment) {
    Map<String, List<Review.Reached>> reach = new LinkedHashMap<>();
    for (SubjectType type : deployment.settings().subjects().values()) {
      reach.put(
          type.name(),
          deployment.tablesAndFolders().stream()
              .filter(table -> table.isInScopeOf(type))
              .map(table -> reached(table, type))
              .toList());
    }
    return reach;
  }

  private static Review.Reached reached(TableScope table, SubjectType type) {
    List<String> by = new ArrayList<>();
    table.payload().orElse(table).keys(type).forEach(key -> by.add(key.describe()));
    table.mentions(type).forEach(field -> by.add(field.path() + " (mentions)"));
    return new Review.Reached(table.name(), by);
  }

  /** Lines to start from, for the tables that no type reaches. */
  static List<Review.Suggestion> suggest(Deployment deployment) {
    List<Review.Suggestion> suggestions = new ArrayList<>();
    for (TableScope table : deployment.tables()) {
      if (table.isOutOfReach()) {
        Stream<Field> fields = table.contract().visibleFields();
        List<String> lines =
            fields.flatMap(field -> suggest(deployment, table, field).stream()).toList();
        suggestions.add(new Review.Suggestion(table.name(), lines));
      }
    }
    return suggestions;
  }

  private static Optional<String> suggest(Deployment deployment, TableScope table, Field field) {
    String name = field.name().toLowerCase(Locale.ROOT);
    for (String match : List.of("email", "phone")) {
      if (name.contains(match) && field.personal()) {
        return suggestLink(deployment, field, match);
      }
    }
    Matcher id =
        Pattern.compile(
                "(?:.*_)?(user|customer|rider|driver|member|person|patient|employee|account|contact|subscriber|client)_?id")
            .matcher(name);
    return id.matches()
        ? Optional.of(id.group(1) + ": {id: [" + table.name() + "." + field.path() + "]}")
        : Optional.empty();
  }

  private static Optional<String> suggestLink(Deployment deployment, Field field, String match) {
    for (SubjectType type : deployment.settings().subjects().values()) {
      for (TableScope table : deployment.tables()) {
        for (Field from : table.contract().personalFields()) {
          if (table.keyColumns(type).stream().anyMatch(KeyColumn::isId)
              && from.name().toLowerCase(Locale.ROOT).contains(match)
              && new KeyColumn(type, null, from).obstacle().isEmpty()) {
            return Optional.of(
                "%s: {links: {%s: {from: %s.%s, columns: [%s], match: %s}}}"
                    .formatted(type.name(), match, table.name(), from.path(), field.path(), match));
          }
        }
      }
    }
    return Optional.empty();
  }
}
