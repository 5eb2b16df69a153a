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

  private static final List<String> PROPERTY_MARKS =
      List.of("pii", "phi", "masking", "masking_format");

  private final Yaml root;
  private final Defaults defaults;
  private final List<Defect> defects;
  private final boolean marksAnyProperty;

  private OdcsReader(Yaml root, Defaults defaults, List<Defect> defects) {
    this.root = root;
    this.defaults = defaults;
    this.defects = defects;
    this.marksAnyProperty =
        root.get("schema").items().stream().anyMatch(OdcsReader::hasPersonalProperty);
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
    OdcsReader reader = new OdcsReader(root, defaults, defects);
    return root.get("schema").items().stream().map(reader::contract).toList();
  }

  private Contract contract(Yaml object) {
    String table = defaults.name(physicalName(object), Map.of(), object.location());
    Strategies strategies = new Strategies(table, defects);
    FieldTree tree = new FieldTree(object.location());
    PersonalMarks marks = new PersonalMarks();
    declareProperties(tree, "", object, strategies, marks);
    // What the file says of itself may be meant for any one of its tables.
    List<Yaml> aboutTable = marksAnyProperty ? List.of(object) : List.of(object, root);
    Yaml domain = defaults.find(root.get("domain"), "domain");
    Yaml erasure = defaults.find(setting(object, "erasure"), "compliance", "erasure", "strategy");
    Yaml path = setting(object, "location");
    Optional<Contract.Address> location =
        path.optionalText().map(text -> new Contract.Address(text, path.location()));
    return new Contract(
        table,
        defaults.name(domain.optionalText().orElse("default"), Map.of(), domain.location()),
        root.get("version").text(),
        setting(object, "enabled").flag(true),
        tree.fields(),
        flagged(object, "primaryKey", "primaryKeyPosition"),
        setting(object, "materialization").optionalText().orElse("append"),
        flagged(object, "partitioned", "partitionKeyPosition"),
        location,
        strategies.erasure(erasure),
        retention(),
        setting(object, "age_column").optionalText(),
        setting(object, "order_column").optionalText(),
        object.location(),
        marks.unread(tree.fields(), aboutTable),
        Governance.of(
            location,
            tree.groups(),
            setting(object, "row_filter").or(setting(object, "row-filter"))));
  }

  private void declareProperties(
      FieldTree tree, String path, Yaml parent, Strategies strategies, PersonalMarks marks) {
    for (Yaml property : parent.get("properties").items()) {
      declare(
          tree,
          (path.isEmpty() ? "" : path + ".") + physicalName(property),
          property,
          strategies,
          marks);
    }
  }

  private void declare(
      FieldTree tree, String path, Yaml property, Strategies strategies, PersonalMarks marks) {
    refuseNearMisses(property);
    Optional<Masking> masking =
        strategies.masking(path, custom(property, "masking"), custom(property, "masking_format"));
    FieldTree.Traits traits =
        new FieldTree.Traits(
            property.get("required").flag(false),
            marks.isPersonal(path, property, false),
            masking,
            Stream.of("security_groups", "security_group", "security-groups")
                .map(name -> custom(property, name))
                .reduce(Yaml::or)
                .orElseThrow());
    tree.declare(path, type(property), traits, property.location());
    declareProperties(tree, path, property, strategies, marks);
    if (property.get("items").isPresent()) {
      declare(tree, path + FieldPath.ELEMENT, property.get("items"), strategies, marks);
    }
  }

  // Custom properties are free-form, so a slip would otherwise leave a field in clear.
  private static void refuseNearMisses(Yaml property) {
    for (Yaml entry : property.get("customProperties").items()) {
      String name = plain(entry.find("property").optionalText().orElse(""));
      boolean known = PROPERTY_MARKS.stream().anyMatch(mark -> plain(mark).equals(name));
      if (!known && (name.matches("mask(ingstrategy)?") || name.matches("ma?s?ki?n?g+"))) {
        throw entry.mistake("this custom property is not read. Did you mean 'masking'?");
      }
    }
  }

  private static boolean hasPersonalProperty(Yaml parent) {
    return Stream.concat(
            parent.get("properties").items().stream(),
            Stream.of(parent.get("items")).filter(Yaml::isPresent))
        .anyMatch(
            property ->
                new PersonalMarks().isPersonal("", property, false)
                    || hasPersonalProperty(property));
  }

  private static String type(Yaml property) {
    if (property.get("items").isPresent()) {
      return "array";
    }
    if (!property.get("properties").items().isEmpty()) {
      return "struct";
    }
    String physical = property.get("physicalType").optionalText().orElse("");
    String logical = property.get("logicalType").optionalText().orElse("");
    boolean physicalKnown = !(TypeNames.parse(physical) instanceof FieldType.Unknown);
    return physicalKnown || physical.contains("<") || logical.isEmpty() ? physical : logical;
  }

  private static List<String> flagged(Yaml object, String flag, String position) {
    Function<Yaml, String> rank = property -> property.get(position).optionalText().orElse("");
    return object.get("properties").items().stream()
        .filter(property -> property.get(flag).flag(false))
        .sorted(Comparator.comparing(rank.andThen(String::length)).thenComparing(rank))
        .map(OdcsReader::physicalName)
        .toList();
  }

  private Optional<String> retention() {
    return root.get("slaProperties").items().stream()
        .filter(sla -> sla.get("property").optionalText().equals(Optional.of("retention")))
        .map(sla -> sla.get("value").text() + sla.get("unit").optionalText().orElse(""))
        .findFirst();
  }

  private Yaml setting(Yaml object, String name) {
    return custom(object, name).or(custom(root, name));
  }

  private static Yaml custom(Yaml owner, String name) {
    return owner.get("customProperties").items().stream()
        .filter(entry -> plain(entry.get("property").optionalText().orElse("")).equals(plain(name)))
        .map(entry -> entry.get("value"))
        .findFirst()
        .orElse(Yaml.empty(owner.location().file()));
  }

  private static String physicalName(Yaml element) {
    return element.get("physicalName").or(element.get("name")).text().strip();
  }

  private static String plain(String word) {
    return word.strip().toLowerCase(Locale.ROOT).replace("_", "");
  }
}
