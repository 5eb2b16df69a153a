package dev.lethe.readers;

import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.fault.Location;
import dev.lethe.subject.Deployment;
import dev.lethe.text.CatalogName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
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
    Function<Field, String> column = field -> SqlText.name(field.name(), field.location());
    return "CREATE OR REPLACE VIEW "
        + SqlText.name(name, at)
        + " AS SELECT\n"
        + contract.fields().stream()
            .map(
                field ->
                    "  "
                        + (visibility.restricts(field)
                            ? visibility.value(field, column.apply(field)) + " AS "
                            : "")
                        + column.apply(field))
            .collect(joining(",\n"))
        + "\nFROM delta."
        + SqlText.name(deployment.folder(contract).toString(), at)
        + contract
            .governance()
            .rowFilter()
            .map(
                filter ->
                    "\nWHERE "
                        + visibility.row(
                            filter, column.apply(Visibility.filterColumn(contract).orElseThrow())))
            .orElse("");
  }
}
