package dev.lethe.contract;

import dev.lethe.yaml.Yaml;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads an Open Data Contract Standard v3 file: one table for each object of its schema. */
final class OdcsReader {

  private final Yaml root;
  private final Yaml object;
  private final Defaults defaults;
  private final Strategies strategies;
  private final FieldTree tree;
  private final PersonalMarks marks = new PersonalMarks();

  private OdcsReader(Yaml root, Yaml object, Defaults defaults, List<Defect> defects) {
    this.root = root;
    this.object = object;
    this.defaults = defaults;
    this.strategies =
        new Strategies(defaults.name(physicalName(object), Map.of(), object.location()), defects);
    this.tree = new FieldTree(object.location());
  }

  static boolean recognises(Yaml root) {
    Yaml kind = root.find("kind");
    return (kind.isText() && kind.text().equalsIgnoreCase("DataContract"))
        // Whatever its kind says: skipping it for a slip there would leave its tables unerased.
        || (root.find("apiVersion").isPresent()
            && (kind.isText() ? root.find("schema").isList() : root.find("schema").isPresent()));
  }

  static List<Contract> read(Yaml root, Defaults defaults, List<Defect> defects) {
    if (!root.get("apiVersion").text().matches("v?3(\\..*)?")) {
      throw root.get("apiVersion").mistake("only version 3 of ODCS is read. Convert the file.");
    }
    List<Yaml> objects = root.get("schema").items();
    boolean marksAnyProperty = objects.stream().anyMatch(OdcsReader::hasPersonalProperty);
    return objects.stream()
        .map(object -> new OdcsReader(root, object, defaults, defects).contract(marksAnyProperty))
        .toList();
  }

  private Contract contract(boolean marksAnyProperty) {
    declareProperties("", object);
    // What the file says of itself may be meant for any one of its tables.
    List<Yaml> aboutTable = marksAnyProperty ? List.of(object) : List.of(object, root);
    Yaml erasure = defaults.find(setting("erasure"), "compliance", "erasure", "strategy");
    Optional<Contract.Address> location = setting("location").optional(Contract.Address::of);
    return new Contract(
        strategies.table(),
        defaults.domain(root.get("domain"), Map.of()),
        root.get("version").text(),
        setting("enabled").flag(true),
        tree.fields(),
        flagged("primaryKey", "primaryKeyPosition"),
        setting("materialization").textOr("append"),
        flagged("partitioned", "partitionKeyPosition"),
        location,
        strategies.erasure(erasure),
        retention(),
        setting("age_column").optionalText(),
        setting("order_column").optionalText(),
        object.location(),
        marks.unread(tree.fields(), aboutTable),
        Governance.of(location, tree.groups(), setting("row_filter").or(setting("row-filter"))));
  }

  private void declareProperties(String path, Yaml parent) {
    for (Yaml property : parent.get("properties").items()) {
      declare((path.isEmpty() ? "" : path + ".") + physicalName(property), property);
    }
  }

  private void declare(String path, Yaml property) {
    refuseNearMisses(property);
    Optional<Masking> masking =
        strategies.masking(path, custom(property, "masking"), custom(property, "masking_format"));
    boolean required = property.get("required").flag(false);
    Yaml groups =
        custom(property, "security_groups")
            .or(custom(property, "security_group"))
            .or(custom(property, "security-groups"));
    FieldTree.Traits traits =
        new FieldTree.Traits(required, marks.isPersonal(path, property, false), masking, groups);
    tree.declare(path, type(property), traits, property.location());
    declareProperties(path, property);
    if (property.get("items").isPresent()) {
      declare(path + FieldPath.ELEMENT, property.get("items"));
    }
  }

  // Custom properties are free-form, so a slip would otherwise leave a field in clear.
  private static void refuseNearMisses(Yaml property) {
    for (Yaml entry : property.get("customProperties").items()) {
      String name = plain(entry.find("property").textOr(""));
      if (!name.equals("masking") && name.matches("mask(ingstrategy)?|ma?s?ki?n?g+")) {
        throw entry.mistake("this custom property is not read. Did you mean 'masking'?");
      }
    }
  }

  private static boolean hasPersonalProperty(Yaml parent) {
    Stream<Yaml> items = Stream.of(parent.get("items")).filter(Yaml::isPresent);
    return Stream.concat(parent.get("properties").items().stream(), items)
        .anyMatch(
            part -> new PersonalMarks().isPersonal("", part, false) || hasPersonalProperty(part));
  }

  private static String type(Yaml property) {
    if (property.get("items").isPresent()) {
      return "array";
    }
    if (!property.get("properties").items().isEmpty()) {
      return "struct";
    }
    String physical = property.get("physicalType").textOr("");
    String logical = property.get("logicalType").textOr("");
    boolean physicalKnown = !(TypeNames.parse(physical) instanceof FieldType.Unknown);
    return physicalKnown || physical.contains("<") || logical.isEmpty() ? physical : logical;
  }

  private List<String> flagged(String flag, String position) {
    Function<Yaml, String> rank = property -> property.get(position).textOr("");
    return object.get("properties").items().stream()
        .filter(property -> property.get(flag).flag(false))
        .sorted(Comparator.comparing(rank.andThen(String::length)).thenComparing(rank))
        .map(OdcsReader::physicalName)
        .toList();
  }

  private Optional<String> retention() {
    return root.get("slaProperties").items().stream()
        .filter(sla -> sla.get("property").optionalText().equals(Optional.of("retention")))
        .map(sla -> sla.get("value").text() + sla.get("unit").textOr(""))
        .findFirst();
  }

  private Yaml setting(String name) {
    return custom(object, name).or(custom(root, name));
  }

  private static Yaml custom(Yaml owner, String name) {
    return owner.get("customProperties").items().stream()
        .filter(entry -> plain(entry.get("property").textOr("")).equals(plain(name)))
        .map(entry -> entry.get("value"))
        .findFirst()
        .orElse(Yaml.empty(owner.location().file()));
  }

  static String physicalName(Yaml element) {
    return element.get("physicalName").or(element.get("name")).text().strip();
  }

  private static String plain(String word) {
    return word.strip().toLowerCase(Locale.ROOT).replace("_", "");
  }
}
