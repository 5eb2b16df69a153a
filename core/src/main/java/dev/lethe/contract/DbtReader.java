package dev.lethe.contract;

import static java.util.stream.Collectors.toSet;

import dev.lethe.yaml.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a dbt properties file, such as schema.yml: its models, seeds, snapshots and sources. */
final class DbtReader {
  private static final List<String> SECTIONS = List.of("models", "seeds", "snapshots");

  private DbtReader() {}

  static boolean recognises(Yaml root) {
    return Stream.concat(SECTIONS.stream(), Stream.of("sources"))
        .anyMatch(section -> root.find(section).isList());
  }

  /** A model that lists no column says nothing that an erasure could use, and is left out. */
  static List<Contract> read(Yaml root, Defaults defaults, List<Defect> defects) {
    return Stream.concat(
            SECTIONS.stream().flatMap(section -> root.get(section).items().stream()),
            root.get("sources").items().stream()
                .flatMap(source -> source.get("tables").items().stream()))
        .filter(model -> !model.get("columns").items().isEmpty())
        .map(model -> contract(model, defaults, defects))
        .toList();
  }

  private static Contract contract(Yaml model, Defaults defaults, List<Defect> defects) {
    Yaml name = model.find("config", "alias").or(model.get("identifier"));
    // A name in Jinja is known only to dbt.
    boolean literal = name.isText() && !name.text().contains("{{");
    ImportedTable table =
        new ImportedTable(
            (literal ? name : model.get("name")).text(), model, ours(model), defaults, defects);
    List<String> key = new ArrayList<>();
    for (Yaml column : model.get("columns").items()) {
      String path = column.get("name").text().strip();
      Set<String> rules =
          Stream.of("tests", "data_tests", "constraints")
              .flatMap(list -> column.get(list).oneOrMore().stream())
              .map(rule -> rule.isText() ? rule : rule.find("type"))
              .filter(Yaml::isText)
              .map(Yaml::text)
              .collect(toSet());
      table.declare(
          path,
          column.get("data_type").textOr("string"),
          rules.contains("not_null"),
          List.of(column.find("config", "meta"), column.get("meta"), column),
          ours(column));
      if (rules.contains("primary_key")) {
        key.add(path);
      }
    }
    return table.contract("1", key, Optional.empty(), Optional.empty());
  }

  private static Yaml ours(Yaml owner) {
    return owner.find("config", "meta", "lethe").or(owner.find("meta", "lethe"));
  }
}
