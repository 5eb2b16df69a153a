package dev.lethe.check;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.settings.SubjectType;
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
      check(table, findings);
      table.keyColumns().stream()
          .filter(key -> key.isHashedPhone(deployment))
          .forEach(
              key ->
                  findings.add(
                      Finding.of(
                          Rule.HASHED_PHONE,
                          table.contract(),
                          key.field(),
                          "A hash covers one spelling of a number. Lethe tries the usual ones, and"
                              + " misses any other. Have producers send + and the country code, or"
                              + " encrypt in place of hashing.")));
    }
    for (SubjectType type : deployment.settings().subjects().values()) {
      Stream.concat(
              type.id().stream(), type.links().stream().flatMap(link -> link.columns().stream()))
          .filter(
              name ->
                  deployment.tables().stream()
                      .noneMatch(
                          table ->
                              table.keyColumns(type).stream()
                                  .anyMatch(key -> name.names(table.name(), key.field().path()))))
          .forEach(
              name ->
                  findings.add(
                      Finding.of(
                          Rule.UNUSED_SUBJECT_COLUMN,
                          null,
                          name.text(),
                          "No contract has this column. Check its spelling.",
                          name.location())));
    }
    return findings;
  }

  private static void check(TableScope table, List<Finding> findings) {
    Contract contract = table.contract();
    if (table.isOutOfReach()) {
      findings.add(
          Finding.of(
              Rule.NO_SUBJECT_COLUMN,
              contract,
              "The table has personal fields, and no erasure reaches it. Name one of its columns"
                  + " under 'subjects'."));
    }
    for (KeyColumn key : table.keyColumns()) {
      if (table.hasRowsOf(key.type())) {
        key.obstacle()
            .ifPresent(
                why -> findings.add(Finding.of(Rule.UNSEARCHABLE_KEY, contract, key.field(), why)));
      }
      if (!key.field().personal()
          && contract.partitionBy().stream().anyMatch(key.field()::isCalled)) {
        findings.add(
            Finding.of(
                Rule.PERSONAL_PARTITION,
                contract,
                key.field(),
                "Partitioning by a subject's key puts it in folder names and the log. Partition by"
                    + " another."));
      }
    }
    for (Field field : table.unownedFields()) {
      findings.add(
          Finding.of(
              Rule.UNOWNED_COLUMN,
              contract,
              field,
              "Erasures wait for this table. " + Unowned.advice(table, List.of(field))));
    }
  }

  static Map<String, List<Review.Reached>> reach(Deployment deployment) {
    Map<String, List<Review.Reached>> reach = new LinkedHashMap<>();
    deployment
        .settings()
        .subjects()
        .forEach(
            (name, type) ->
                reach.put(
                    name,
                    deployment.tablesAndFolders().stream()
                        .filter(table -> table.isInScopeOf(type))
                        .map(
                            table ->
                                new Review.Reached(
                                    table.name(),
                                    Stream.concat(
                                            table.payload().orElse(table).keyColumns(type).stream()
                                                .map(KeyColumn::describe),
                                            table.mentions(type).stream()
                                                .map(field -> field.path() + " (mentions)"))
                                        .toList()))
                        .toList()));
    return reach;
  }

  /** Lines to start from, for the tables that no type reaches. */
  static List<Review.Suggestion> suggest(Deployment deployment) {
    List<Review.Suggestion> suggestions = new ArrayList<>();
    for (TableScope table : deployment.tables()) {
      if (table.isOutOfReach()) {
        List<String> lines =
            table
                .contract()
                .visibleFields()
                .flatMap(field -> suggest(deployment, table, field).stream())
                .toList();
        suggestions.add(new Review.Suggestion(table.name(), lines));
      }
    }
    return suggestions;
  }

  private static Optional<String> suggest(Deployment deployment, TableScope table, Field field) {
    String name = field.name().toLowerCase(Locale.ROOT);
    for (String match : List.of("email", "phone")) {
      if (name.contains(match) && field.personal()) {
        return deployment.settings().subjects().values().stream()
            .flatMap(
                type ->
                    origin(deployment, type, match).stream()
                        .map(
                            from ->
                                type.name()
                                    + ": {links: {"
                                    + match
                                    + ": {from: "
                                    + from
                                    + ", columns: ["
                                    + field.path()
                                    + "], match: "
                                    + match
                                    + "}}}"))
            .findFirst();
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

  private static Optional<String> origin(Deployment deployment, SubjectType type, String match) {
    return deployment.tables().stream()
        .filter(table -> table.keyColumns(type).stream().anyMatch(KeyColumn::isId))
        .flatMap(
            table ->
                table.contract().personalFields().stream()
                    .filter(
                        field ->
                            field.name().toLowerCase(Locale.ROOT).contains(match)
                                && new KeyColumn(type, null, field).obstacle().isEmpty())
                    .map(field -> table.name() + "." + field.path()))
        .findFirst();
  }
}
