package dev.lethe.contract;

import dev.lethe.yaml.Yaml;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads an Open Lakehouse Contract over its defaults. */
final class OlcReader {
  private final Yaml root;
  private final Defaults defaults;
  private final Yaml listing;
  private final Map<String, String> placeholders = new HashMap<>();
  private final String layer;

  private OlcReader(Yaml root, Defaults defaults) {
    this.root = root;
    this.defaults = defaults;
    this.listing = defaults.listing(root.location().file());
    for (String key : List.of("domain", "system")) {
      Yaml own = root.find("info", key);
      own.optionalText().ifPresent(text -> placeholders.put(key, defaults.fill(text, Map.of())));
    }
    Yaml named = root.find("info", "target_layer").or(listing.find("layer")).or(root.get("tier"));
    this.layer = defaults.layer(defaults.fill(named.textOr(""), placeholders));
  }

  static Contract read(Yaml root, Defaults defaults, List<Defect> defects) {
    OlcShape.check(root);
    return new OlcReader(root, defaults).contract(defects);
  }

  private Contract contract(List<Defect> defects) {
    Yaml name = root.find("info", "table_name").or(root.get("dataset"));
    String stem = String.valueOf(root.location().file().getFileName()).replaceFirst("\\..*", "");
    String table = defaults.name(name.textOr(stem), placeholders, name.location());

    Yaml ours = root.find("extensions", "dev.lethe");
    Strategies strategies = new Strategies(table, defects);
    PersonalMarks marks = new PersonalMarks();
    FieldTree tree = fields(strategies, marks);
    List<Field> fields = tree.fields();
    return new Contract(
        table,
        defaults.domain(root.find("info", "domain"), placeholders),
        root.get("version").text(),
        ours.get("enabled").or(listing.find("enabled")).flag(true),
        fields,
        root.get("primary_key").texts(),
        materialization("strategy").textOr("append").toLowerCase(Locale.ROOT),
        materialization("partition_by").texts(),
        location().filter(given -> !Governance.isName(given.text())),
        strategies.erasure(erasureStrategy()),
        retention(),
        ours.get("age_column").optionalText(),
        ours.get("order_column").optionalText(),
        name.location(),
        marks.unread(
            fields,
            Stream.of("info", "metadata", "compliance", "extensions").map(root::get).toList()),
        Governance.of(location(), tree.groups(), ours.get("row_filter")));
  }

  private FieldTree fields(Strategies strategies, PersonalMarks marks) {
    FieldTree tree = new FieldTree(root.location());
    for (Yaml field : root.find("model", "fields").items()) {
      String path = field.get("name").text().strip();
      boolean required = field.get("required").flag(false) || !field.get("nullable").flag(true);
      boolean pii = field.get("pii").flag(false);
      boolean phi = field.get("phi").flag(false);
      Optional<Masking> masking =
          strategies.masking(path, field.get("masking"), field.get("masking_format"));
      boolean personal = pii || phi || marks.isPersonal(path, field, field.get("pii").isPresent());
      FieldTree.Traits traits =
          new FieldTree.Traits(required, personal, masking, field.get("security_groups"));
      tree.declare(path, field.get("type").text(), traits, field.location());
    }
    return tree;
  }

  private Yaml materialization(String key) {
    return defaults.byLayer(root.find("materialization", key), "materialization", layer, key);
  }

  private Yaml erasureStrategy() {
    return Stream.concat(Stream.of(root), defaults.files().stream())
        .map(file -> file.find("compliance", "erasure"))
        .map(erasure -> erasure.isText() ? erasure : erasure.find("strategy"))
        .reduce(Yaml::or)
        .orElseThrow();
  }

  private Optional<Contract.Address> location() {
    Yaml path =
        root.find("materialization", "location").or(root.find("materialization", "target_path"));
    return path.optionalText()
        .map(text -> new Contract.Address(defaults.fill(text, placeholders), path.location()));
  }

  private Optional<String> retention() {
    Yaml own = root.find("compliance", "retention");
    Yaml period = own.isText() ? own : own.find("period");
    Yaml byLayer = defaults.byLayer(period, "retention", layer);
    Yaml window = defaults.find(byLayer, "compliance", "retention", "period");
    return window.isText() ? window.optionalText() : Optional.empty();
  }
}
