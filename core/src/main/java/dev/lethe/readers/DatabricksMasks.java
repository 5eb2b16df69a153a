package dev.lethe.readers;

import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.Governance;
import dev.lethe.subject.Deployment;
import dev.lethe.text.CatalogName;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Tags, column masks and row filters for Unity Catalog on Databricks. */
public final class DatabricksMasks {
  private final Contract contract;
  private final List<String> name;
  private final String table;
  private final Visibility visibility;
  private final List<String> statements = new ArrayList<>();

  private DatabricksMasks(Contract contract, List<String> name) {
    this.contract = contract;
    this.name = name;
    this.table = SqlText.name(name, contract.location());
    this.visibility = new Visibility(contract, DatabricksMasks::isMember);
  }

  private static String isMember(List<String> groups) {
    return groups.isEmpty()
        ? Visibility.NEVER
        : groups.stream()
            .map(group -> "is_account_group_member(" + SqlText.literal(group) + ")")
            .collect(joining(" OR ", "(", ")"));
  }

  /** A table with no name in a catalog is taken to be DOMAIN.TABLE in the current one. */
  public static List<String> of(Deployment deployment, Contract contract) {
    if (contract.governance().name().isEmpty()) {
      deployment.locator().requireOwnName(contract);
    }
    Optional<CatalogName> inCatalog = deployment.locator().nameOf(contract);
    List<String> parts =
        inCatalog
            .map(name -> List.of(name.catalog(), name.schema(), name.table()))
            .orElse(List.of(contract.domain(), contract.table()));
    DatabricksMasks masks = new DatabricksMasks(contract, parts);
    masks.tag();
    contract.fields().stream().filter(masks.visibility::restricts).forEach(masks::mask);
    contract.governance().rowFilter().ifPresent(masks::filter);
    return masks.statements;
  }

  private void tag() {
    if (!contract.personalFields().isEmpty()) {
      statements.add(
          "ALTER TABLE "
              + table
              + " SET TAGS ('lethe_personal' = 'true', 'lethe_erasure' = "
              + SqlText.literal(Words.of(contract.erasure()))
              + contract
                  .retention()
                  .map(window -> ", 'lethe_retention' = " + SqlText.literal(window))
                  .orElse("")
              + ")");
    }
    for (Field column : contract.fields()) {
      if (column.withNested().anyMatch(Field::personal)) {
        String masking =
            column
                .withNested()
                .flatMap(part -> part.masking().stream())
                .map(found -> Words.of(found.strategy()))
                .distinct()
                .sorted()
                .collect(joining(" "));
        statements.add(
            alter(column)
                + " SET TAGS ('lethe_personal' = 'true', 'lethe_masking' = "
                + SqlText.literal(masking.isEmpty() ? "none" : masking)
                + ")");
      }
    }
  }

  private void mask(Field column) {
    String type = SqlText.type(column.stored());
    String function = define("mask", column, type, visibility.value(column, "`stored`"));
    statements.add(alter(column) + " SET MASK " + function);
  }

  private void filter(Governance.RowFilter filter) {
    Field column = Visibility.filterColumn(contract, filter);
    String function = define("filter", column, "BOOLEAN", visibility.row(filter, "`stored`"));
    statements.add(
        "ALTER TABLE "
            + table
            + " SET ROW FILTER "
            + function
            + " ON ("
            + SqlText.name(column)
            + ")");
  }

  private String alter(Field column) {
    return "ALTER TABLE " + table + " ALTER COLUMN " + SqlText.name(column);
  }

  /** Adds a function of one column to the table's own schema, and answers its name. */
  private String define(String kind, Field column, String returns, String value) {
    List<String> parts = new ArrayList<>(name);
    String own = parts.remove(parts.size() - 1);
    parts.add(SqlText.plainName(List.of("lethe_" + kind, own, column.name())));
    String function = SqlText.name(parts, contract.location());
    String signature =
        function + "(`stored` " + SqlText.type(column.stored()) + ") RETURNS " + returns;
    statements.add("CREATE OR REPLACE FUNCTION " + signature + "\n  RETURN " + value);
    return function;
  }
}
