package dev.lethe.contract;

import dev.lethe.fault.Limits;
import dev.lethe.yaml.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a Data Contract Specification file: one table for each of its models. */
final class DcsReader {
  private static final int MOST_REFERENCES = 16;

  private final Yaml root;
  private final Defaults defaults;
  private final List<Defect> defects;
  private int declared;

  DcsReader(Yaml root, Defaults defaults, List<Defect> defects) {
    this.root = root;
    this.defaults = defaults;
    this.defects = defects;
  }

  static boolean recognises(Yaml root) {
    return root.find("dataContractSpecification").isPresent();
  }

  List<Contract> contracts() {
    return root.get("models").entries().entrySet().stream()
        .map(model -> contract(model.getKey(), model.getValue()))
        .toList();
  }

  private Contract contract(String name, Yaml model) {
    ImportedTable table =
        new ImportedTable(name, model, model.find("config", "lethe"), defaults, defects);
    List<String> key = new ArrayList<>(model.get("primaryKey").texts());
    for (String column : model.get("fields").entries().keySet()) {
      Yaml field = model.get("fields").get(column);
      declare(table, FieldPath.join("", column), field);
      if (!key.contains(column)
          && (get(field, "primaryKey").flag(false) || get(field, "primary").flag(false))) {
        key.add(column);
      }
    }
    Yaml retention = root.find("servicelevels", "retention");
    // The window is for the whole file, and its column is in one of the models.
    Optional<String> age =
        retention
            .find("timestampField")
            .optionalText()
            .filter(path -> path.startsWith(name + "."))
            .map(path -> path.substring(name.length() + 1));
    return table.contract(
        root.find("info", "version").textOr("1"),
        key,
        retention.find("period").optionalText(),
        age);
  }

  private void declare(ImportedTable table, String path, Yaml field) {
    // A definition that refers to itself would have no end.
    if (++declared > Limits.IMPORTED_FIELDS) {
      throw field.mistake(
          "the file has over 100,000 fields once its references are followed. Look for a definition"
              + " that refers to itself.");
    }
    Yaml items = get(field, "items");
    Yaml values = get(field, "values");
    String type = type(field);
    table.declare(
        path,
        type,
        get(field, "required").flag(false),
        definitions(field),
        get(field, "config").find("lethe"));
    if (type.equals("struct")) {
      Map<String, Yaml> members = get(field, "fields").entries();
      members.forEach((name, member) -> declare(table, FieldPath.join(path, name), member));
    } else if (items.isPresent()) {
      declare(table, path + FieldPath.ELEMENT, items);
    } else if (values.isPresent()) {
      declare(table, path + FieldPath.VALUE, values);
    }
    if (get(field, "keys").isPresent()) {
      declare(table, path + FieldPath.KEY, get(field, "keys"));
    }
  }

  private String type(Yaml field) {
    if (get(field, "items").isPresent()) {
      return "array";
    }
    if (get(field, "values").or(get(field, "keys")).isPresent()) {
      return "map";
    }
    String type =
        get(field, "fields").entries().isEmpty() ? get(field, "type").textOr("") : "struct";
    return type.matches("(?i)decimal|numeric|number") && get(field, "precision").isText()
        ? "decimal(" + get(field, "precision").text() + "," + get(field, "scale").textOr("0") + ")"
        : type;
  }

  private Yaml get(Yaml field, String key) {
    return definitions(field).stream().map(one -> one.get(key)).reduce(Yaml::or).orElseThrow();
  }

  /** The field, and then the definitions that it refers to. */
  private List<Yaml> definitions(Yaml field) {
    List<Yaml> chain = new ArrayList<>(List.of(field));
    Yaml file = root;
    for (Yaml reference = field.get("$ref");
        reference.isPresent();
        reference = chain.get(chain.size() - 1).get("$ref")) {
      String[] parts = reference.text().split("#", 2);
      if (parts[0].matches("(?i)https?:.*") || chain.size() > MOST_REFERENCES) {
        throw reference.mistake(
            "this reference is a URL, which Lethe does not fetch, or goes round in a circle. It may"
                + " carry a PII mark, so put the definition in this file or beside it.");
      }
      if (!parts[0].isEmpty()) {
        file =
            Yaml.read(
                file.location().file().resolveSibling(parts[0].replaceFirst("^file:(//)?", "")));
      }
      Yaml found = parts.length == 1 ? file : file.find(parts[1].replaceFirst("^/", "").split("/"));
      if (!found.isMap()) {
        throw reference.mistake("this reference leads to no definition. Check its spelling.");
      }
      chain.add(found);
    }
    return chain;
  }
}
