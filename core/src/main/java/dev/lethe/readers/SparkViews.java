package dev.lethe.readers;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.Governance;
import dev.lethe.fault.Location;
import dev.lethe.subject.Deployment;
import dev.lethe.text.CatalogName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Masking views for plain Spark. It knows no groups, so each group gets a view, and all others one
 * more.
 */
public final class SparkViews {
  private SparkViews() {}

  public static String schema(String schema, Location at) {
    return "CREATE SCHEMA IF NOT EXISTS " + SqlText.name(CatalogName.parts(schema, at), at);
  }

  /** They have the contract's columns alone, since nothing says who may see any other. */
  public static List<String> of(Deployment deployment, Contract contract, String schema) {
    List<String> groups = new Visibility(contract, any -> Visibility.NEVER).groups();
    if (!contract.governance().restricts()) {
      return List.of();
    }
    return Stream.concat(Stream.of(List.<String>of()), groups.stream().map(List::of))
        .map(reader -> view(deployment, contract, schema, reader))
        .toList();
  }

  /** {@code reader} has one group, or none. */
  private static String view(
      Deployment deployment, Contract contract, String schema, List<String> reader) {
    Location at = contract.location();
    Visibility visibility =
        new Visibility(
            contract,
            groups -> Collections.disjoint(groups, reader) ? Visibility.NEVER : Visibility.ALWAYS);
    List<String> name = new ArrayList<>(CatalogName.parts(schema, at));
    name.add(
        SqlText.plainName(Stream.concat(Stream.of(contract.table()), reader.stream()).toList()));
    StringJoiner columns = new StringJoiner(",\n");
    for (Field field : contract.fields()) {
      String column = SqlText.name(field);
      String masked = visibility.restricts(field) ? visibility.value(field, column) + " AS " : "";
      columns.add("  " + masked + column);
    }
    String view = "CREATE OR REPLACE VIEW " + SqlText.name(name, at) + " AS SELECT\n" + columns;
    view += "\nFROM delta." + SqlText.name(deployment.folder(contract).toString(), at);
    Governance.RowFilter filter = contract.governance().rowFilter().orElse(null);
    return filter == null
        ? view
        : view
            + "\nWHERE "
            + visibility.row(filter, SqlText.name(Visibility.filterColumn(contract, filter)));
  }
}
