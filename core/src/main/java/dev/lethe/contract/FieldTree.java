package dev.lethe.contract;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Limits;
import dev.lethe.fault.Location;
import dev.lethe.yaml.Yaml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Builds nested fields from declarations by path, in any order, and from inline types. */
final class FieldTree {
  private static final Pattern CONTAINER =
      Pattern.compile("(?is)(array|list|map|dict|struct|object|record)\\s*(?:[<\\[](.*)[>\\]])?");

  private enum Shape {
    OPEN,
    SINGLE,
    STRUCT,
    LIST,
    MAP
  }

  /** What one declaration says of a field, beside its place and type. */
  record Traits(boolean required, boolean personal, Optional<Masking> masking, Yaml groups) {}

  private final String name;
  private final String path;
  private final int depth;
  private final Map<String, FieldTree> children = new LinkedHashMap<>();
  private Location location;
  private Shape shape = Shape.OPEN;
  private FieldType single = FieldType.Primitive.STRING;
  private @Nullable Traits traits;
  private @Nullable Traits keyTraits;

  FieldTree(Location location) {
    this("", "", 0, location);
  }

  private FieldTree(String name, String path, int depth, Location location) {
    this.name = name;
    this.path = path;
    this.depth = depth;
    this.location = location;
  }

  void declare(String fieldPath, String type, Traits declared, Location at) {
    boolean isKey = fieldPath.toLowerCase(Locale.ROOT).endsWith(FieldPath.KEY);
    String owner =
        fieldPath.substring(0, fieldPath.length() - (isKey ? FieldPath.KEY.length() : 0));
    FieldTree node = this;
    for (String step : FieldPath.parse(owner, at).steps()) {
      node = node.child(step, at);
    }
    if ((isKey ? node.keyTraits : node.traits) != null) {
      throw at.mistake("the field '" + fieldPath + "' is declared twice. Keep one.");
    }
    if (isKey) {
      node.declareKeys(declared, at);
      return;
    }
    node.traits = declared;
    node.location = at;
    node.setType(type.strip(), at);
  }

  private void declareKeys(Traits declared, Location at) {
    if (declared.masking().filter(mask -> mask.strategy() != Masking.Strategy.HASH).isPresent()) {
      throw at.mistake(
          "a map's keys take only 'masking: hash', which keeps them apart. Use that, or mask '"
              + path
              + "' as a whole.");
    }
    if (declared.groups().isPresent()) {
      throw at.mistake("a map's keys take no groups of their own. Give them to '" + path + "'.");
    }
    child(FieldPath.VALUE, at);
    keyTraits = declared;
  }

  List<Field> fields() {
    return children.values().stream().map(FieldTree::field).toList();
  }

  /** Who may see each field that says so, by its path. */
  Map<String, List<String>> groups() {
    Map<String, List<String>> groups = new TreeMap<>();
    if (traits != null) {
      Governance.groups(traits.groups()).ifPresent(names -> groups.put(path, names));
    }
    children.values().forEach(child -> groups.putAll(child.groups()));
    return groups;
  }

  private FieldTree child(String step, Location at) {
    if (depth >= Limits.DEPTH) {
      throw at.mistake("the field is nested past the limit of 64 levels. Flatten it.");
    }
    setShape(
        switch (step) {
          case FieldPath.ELEMENT -> Shape.LIST;
          case FieldPath.VALUE -> Shape.MAP;
          default -> Shape.STRUCT;
        },
        at);
    FieldTree child =
        children.computeIfAbsent(
            step.toLowerCase(Locale.ROOT),
            key -> new FieldTree(step, FieldPath.join(path, step), depth + 1, at));
    if (!child.name.equals(step)) {
      throw at.mistake("'" + child.path + "' is also spelt in another letter case. Use one name.");
    }
    return child;
  }

  private void setShape(Shape wanted, Location at) {
    if (shape != Shape.OPEN && shape != wanted) {
      throw at.mistake(
          "the type of '"
              + path
              + "' does not fit the paths under it. Write a.b in a struct,"
              + " a[].b in an array and a{}.b in a map.");
    }
    shape = wanted;
  }

  private void setType(String type, Location at) {
    Matcher container = CONTAINER.matcher(type);
    if (type.endsWith("[]")) {
      child(FieldPath.ELEMENT, at).inherit(type.substring(0, type.length() - 2), at);
    } else if (container.matches()) {
      setContainer(container.group(1).toLowerCase(Locale.ROOT), arguments(container.group(2)), at);
    } else {
      setShape(Shape.SINGLE, at);
      single = TypeNames.parse(type);
    }
  }

  private void setContainer(String kind, List<String> arguments, Location at) {
    switch (kind) {
      case "array", "list" -> repeat(FieldPath.ELEMENT, arguments, at);
      case "map", "dict" -> repeat(FieldPath.VALUE, arguments, at);
      default -> {
        setShape(Shape.STRUCT, at);
        for (String member : arguments) {
          String[] parts = member.split("\\s*:\\s*|\\s+", 2);
          if (parts.length < 2 || FieldPath.parse(parts[0], at).steps().size() != 1) {
            throw at.mistake("write a struct's type as struct<name:type, name:type>.");
          }
          child(FieldPath.parse(parts[0], at).first(), at).inherit(parts[1], at);
        }
      }
    }
  }

  private void repeat(String step, List<String> arguments, Location at) {
    FieldTree element = child(step, at);
    if (!arguments.isEmpty()) {
      element.inherit(arguments.get(arguments.size() - 1), at);
    }
  }

  // A field's own declaration outranks what its parent's type says of it.
  private void inherit(String type, Location at) {
    if (traits == null) {
      setType(type.strip(), at);
    }
  }

  private static List<String> arguments(@Nullable String text) {
    List<String> arguments = new ArrayList<>();
    if (text == null || text.isBlank()) {
      return arguments;
    }
    int open = 0;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      open += "<([".indexOf(next) >= 0 ? 1 : ">)]".indexOf(next) >= 0 ? -1 : 0;
      if (next == ',' && open == 0) {
        arguments.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    arguments.add(text.substring(start).strip());
    return arguments;
  }

  private Field field() {
    Optional<Traits> keys = Optional.ofNullable(keyTraits);
    FieldType type =
        switch (shape) {
          case OPEN, SINGLE -> single;
          case STRUCT -> new FieldType.Struct(fields());
          case LIST -> new FieldType.ListOf(fields().get(0));
          case MAP -> new FieldType.MapOf(fields().get(0), keys.flatMap(Traits::masking));
        };
    Traits own =
        requireNonNullElse(
            traits, new Traits(false, false, Optional.empty(), Yaml.empty(location.file())));
    // A key cannot be erased without its entry.
    boolean personal = own.personal() || keys.filter(Traits::personal).isPresent();
    return new Field(name, path, type, own.required(), personal, own.masking(), location);
  }
}
