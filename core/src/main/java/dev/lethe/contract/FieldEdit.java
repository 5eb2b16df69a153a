package dev.lethe.contract;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.lethe.yaml.Yaml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A change to a contract's file that declares a field, or marks it as personal.
 *
 * @param path to the list that gets {@code value} as an item or, unless {@code appends}, to the key
 *     that is set to it
 */
public record FieldEdit(List<Object> path, Object value, boolean appends) {
  /** What a field is to be. {@code dropped} keeps a stream from landing it. */
  public record Wanted(FieldPath path, String type, boolean personal, boolean dropped) {
    /** As an item of an OLC file's fields. */
    public Map<String, Object> entry() {
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put("name", path.steps().stream().reduce("", FieldPath::join));
      entry.put("type", type);
      if (personal) {
        entry.put("pii", true);
      }
      if (dropped) {
        entry.put("masking", "nullify");
      }
      return entry;
    }

    private List<Object> customProperties() {
      List<Object> properties = new ArrayList<>();
      if (personal) {
        properties.add(ImmutableMap.of("property", "pii", "value", true));
      }
      if (dropped) {
        properties.add(ImmutableMap.of("property", "masking", "value", "nullify"));
      }
      return properties;
    }
  }

  /** Empty where the file is neither OLC nor ODCS, or its format has no place for the field. */
  public static Optional<FieldEdit> of(Yaml file, String table, Wanted field) {
    if (DcsReader.recognises(file) || DbtReader.recognises(file)) {
      return Optional.empty();
    }
    if (OdcsReader.recognises(file)) {
      List<Yaml> objects = file.get("schema").items();
      int object = Iterables.indexOf(objects, one -> OdcsReader.physicalName(one).equals(table));
      return object < 0 || field.path.steps().contains(FieldPath.VALUE)
          ? Optional.empty()
          : Optional.of(inOdcs(objects.get(object), List.of("schema", object), field.path, field));
    }
    int listed =
        Iterables.indexOf(
            file.find("model", "fields").items(),
            one ->
                one.get("name")
                    .text()
                    .strip()
                    .equalsIgnoreCase((String) field.entry().get("name")));
    return Optional.of(
        listed < 0
            ? new FieldEdit(List.of("model", "fields"), field.entry(), true)
            : new FieldEdit(List.of("model", "fields", listed, "pii"), true, false));
  }

  private static FieldEdit inOdcs(Yaml parent, List<Object> at, FieldPath rest, Wanted field) {
    if (rest.isEmpty()) {
      return new FieldEdit(under(at, "customProperties"), field.customProperties().get(0), true);
    }
    if (rest.first().equals(FieldPath.ELEMENT)) {
      return parent.get("items").isPresent()
          ? inOdcs(parent.get("items"), under(at, "items"), rest.rest(), field)
          : new FieldEdit(under(at, "items"), property(rest, field), false);
    }
    List<Yaml> properties = parent.get("properties").items();
    int found =
        Iterables.indexOf(
            properties, one -> OdcsReader.physicalName(one).equalsIgnoreCase(nameOf(rest)));
    return found < 0
        ? new FieldEdit(under(at, "properties"), property(rest, field), true)
        : inOdcs(properties.get(found), under(under(at, "properties"), found), rest.rest(), field);
  }

  /** The first step of a path as a property, with the rest nested in it. */
  private static Map<String, Object> property(FieldPath path, Wanted field) {
    Map<String, Object> property = new LinkedHashMap<>();
    if (!path.first().equals(FieldPath.ELEMENT)) {
      property.put("name", nameOf(path));
    }
    if (path.rest().isEmpty()) {
      property.put("physicalType", field.type);
      if (!field.customProperties().isEmpty()) {
        property.put("customProperties", field.customProperties());
      }
    } else if (path.rest().first().equals(FieldPath.ELEMENT)) {
      property.put("logicalType", "array");
      property.put("items", property(path.rest(), field));
    } else {
      property.put("logicalType", "object");
      property.put("properties", List.of(property(path.rest(), field)));
    }
    return property;
  }

  private static String nameOf(FieldPath path) {
    return FieldPath.join("", path.first());
  }

  private static List<Object> under(List<Object> path, Object step) {
    return ImmutableList.builder().addAll(path).add(step).build();
  }
}
