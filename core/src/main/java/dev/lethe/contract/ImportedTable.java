package dev.lethe.contract;

import dev.lethe.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Builds the contract of a table that a Data Contract Specification or dbt file describes. */
final class ImportedTable {
  private static final List<String> OUR_KEYS =
      List.of("domain", "location", "erasure", "enabled", "retention", "age_column", "row_filter");

  private final String name;
  private final Yaml model;
  private final Yaml ours;
  private final Defaults defaults;
  private final Strategies strategies;
  private final FieldTree tree;
  private final PersonalMarks marks = new PersonalMarks();

  /** {@code ours} has the keys that those formats lack. */
  ImportedTable(String name, Yaml model, Yaml ours, Defaults defaults, List<Defect> defects) {
    this.name = defaults.name(name, Map.of(), model.location());
    this.model = model;
    this.ours = ours.allowOnly(OUR_KEYS);
    this.defaults = defaults;
    this.strategies = new Strategies(this.name, defects);
    this.tree = new FieldTree(model.location());
  }

  /**
   * Of the places that can mark a field, the first with {@code pii: true} or {@code false} decides.
   */
  void declare(String path, String type, boolean required, List<Yaml> marked, Yaml own) {
    own.allowOnly(List.of("masking", "masking_format", "security_groups"));
    Optional<Boolean> said =
        marked.stream()
            .map(place -> place.find("pii"))
            .filter(flag -> flag.isText() && flag.text().matches("(?i)true|false"))
            .map(flag -> flag.flag(false))
            .findFirst();
    boolean personal =
        said.orElseGet(
            () -> marked.stream().anyMatch(place -> marks.isPersonal(path, place, false)));
    tree.declare(
        path,
        type,
        new FieldTree.Traits(
            required,
            personal,
            strategies.masking(path, own.get("masking"), own.get("masking_format")),
            own.get("security_groups")),
        marked.stream().filter(Yaml::isPresent).findFirst().orElse(model).location());
  }

  Contract contract(
      String version, List<String> key, Optional<String> retention, Optional<String> ageColumn) {

    List<Field> fields = tree.fields();
    Optional<Contract.Address> location = ours.get("location").optional(Contract.Address::of);
    return new Contract(
        name,
        defaults.domain(ours.get("domain"), Map.of()),
        version,
        ours.get("enabled").flag(true),
        fields,
        key,
        "append",
        List.of(),
        location.filter(given -> !Governance.isName(given.text())),
        strategies.erasure(defaults.find(ours.get("erasure"), "compliance", "erasure", "strategy")),
        ours.get("retention").optionalText().or(() -> retention),
        ours.get("age_column").optionalText().or(() -> ageColumn),
        Optional.empty(),
        model.location(),
        marks.unread(fields, List.of(model)),
        Governance.of(location, tree.groups(), ours.get("row_filter")));
  }
}
