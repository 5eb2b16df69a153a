package dev.lethe.contract;

import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import dev.lethe.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a contract says of its table's place in a catalog, and of who may read it.
 *
 * @param name what follows {@code table:} in its location
 * @param groups by a field's path, those who may see it. A field that is absent is open to all
 */
public record Governance(
    Optional<Contract.Address> name,
    Map<String, List<String>> groups,
    Optional<RowFilter> rowFilter) {
  public static final Governance NONE =
      new Governance(Optional.empty(), Map.of(), Optional.empty());
  private static final String IN_CATALOG = "table:";

  /**
   * For each group, the values of one column whose rows it may see. {@link #ALL} stands for every
   * row.
   */
  public record RowFilter(String column, Map<String, List<String>> values, Location location) {
    public static final String ALL = "*";
  }

  /** Whether some reader may not see all of the table. */
  public boolean restricts() {
    return !groups.isEmpty() || rowFilter.isPresent();
  }

  static boolean isName(String location) {
    return location.startsWith(IN_CATALOG);
  }

  static Governance of(
      Optional<Contract.Address> location, Map<String, List<String>> groups, Yaml filter) {
    Optional<Contract.Address> name =
        location
            .filter(given -> isName(given.text()))
            .map(
                given ->
                    new Contract.Address(
                        given.text().substring(IN_CATALOG.length()), given.location()));
    return new Governance(name, groups, filter.optional(Governance::rowFilter));
  }

  /**
   * In ODCS this key is free-form, so another shape must not keep the contract from loading. It
   * gives a filter with no column.
   */
  private static RowFilter rowFilter(Yaml filter) {
    Map<String, List<String>> values = new TreeMap<>();
    try {
      Yaml groups = filter.allowOnly(List.of("column", "groups")).get("groups").required();
      groups.entries().forEach((group, its) -> values.put(group.strip(), its.texts()));
      return new RowFilter(filter.get("column").text().strip(), values, filter.location());
    } catch (Mistake otherShape) {
      return new RowFilter("", Map.of(), filter.location());
    }
  }

  /**
   * Any other shape than names gives no group at all, so the field is hidden and {@code check} says
   * why.
   */
  static Optional<List<String>> groups(Yaml given) {
    if (!given.isPresent() || (given.isList() && given.items().isEmpty())) {
      return Optional.empty();
    }
    Stream<String> names =
        given.isText()
            ? Stream.of(given.text().split(","))
            : given.isList() && given.items().stream().allMatch(Yaml::isText)
                ? given.texts().stream()
                : Stream.empty();
    return Optional.of(
        names.map(String::strip).filter(name -> !name.isEmpty()).distinct().sorted().toList());
  }
}
