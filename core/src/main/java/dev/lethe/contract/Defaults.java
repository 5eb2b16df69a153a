package dev.lethe.contract;

import dev.lethe.fault.Location;
import dev.lethe.yaml.Yaml;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The _domain.yaml and _system.yaml files above a contract, the strongest first. */
record Defaults(List<Yaml> files) {
  private static final Pattern PLACEHOLDER = Pattern.compile("(?<!\\$)\\{(\\w+)}");
  private static final List<String> LAYERS = List.of("bronze", "silver", "gold");

  /** The strongest value at a path. */
  Yaml find(Yaml absent, String... path) {
    return first(absent, file -> file.find(path));
  }

  /** The strongest value in a section that may be keyed by layer. */
  Yaml byLayer(Yaml absent, String section, String layer, String... path) {
    return first(
        absent, file -> file.find(section, layer).find(path).or(file.find(section).find(path)));
  }

  private Yaml first(Yaml own, Function<Yaml, Yaml> lookup) {
    return files.stream()
        .map(lookup)
        .filter(value -> value.isPresent() && !value.isMap())
        .reduce(own, Yaml::or);
  }

  /** Fills the placeholders that have a value, and leaves the others. */
  String fill(String text, Map<String, String> own) {
    Function<MatchResult, String> replacement =
        found -> Matcher.quoteReplacement(value(found.group(1), own).orElse(found.group()));
    String filled = text;
    // Values hold placeholders too; the bounds end a cycle.
    for (int round = 0; round < 8 && filled.length() < 4096; round++) {
      filled = PLACEHOLDER.matcher(filled).replaceAll(replacement);
    }
    return filled;
  }

  private Optional<String> value(String name, Map<String, String> own) {
    if (own.containsKey(name)) {
      return Optional.of(own.get(name));
    }
    for (Yaml file : files) {
      Yaml value = file.find(name).or(file.find("storage", name));
      if (value.isText() && value.text().length() < 4096) {
        return Optional.of(value.text());
      }
    }
    return LAYERS.stream().filter(layer -> name.equals(layer + "_layer")).findFirst();
  }

  /** The layer that a name stands for, where the domain has renamed its layers. */
  String layer(String name) {
    return LAYERS.stream()
        .filter(layer -> fill("{" + layer + "_layer}", Map.of()).equalsIgnoreCase(name))
        .findFirst()
        .orElse(name.toLowerCase(Locale.ROOT));
  }

  /** The contract's entry in a list of contracts, or an absent value. */
  Yaml listing(Path contract) {
    for (Yaml file : files) {
      Yaml list = file.find("contracts");
      for (Yaml entry : list.isList() ? list.items() : List.<Yaml>of()) {
        Yaml path = entry.find("path");
        String relative = path.isText() ? fill(path.text(), Map.of()).replace("\0", "") : "";
        if (file.location().file().resolveSibling(relative).normalize().equals(contract)) {
          return entry;
        }
      }
    }
    return Yaml.empty(contract);
  }

  /** A table's or a domain's name, filled in and fit to be one folder's name. */
  String name(String text, Map<String, String> own, Location at) {
    String name = fill(text, own).strip();
    String quoted = "'" + name + "'";
    if (name.contains("{")) {
      throw at.mistake(
          quoted
              + " has a placeholder with no value. Define it in _domain.yaml or _system.yaml, or"
              + " write the name out.");
    }
    if (!name.matches("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N} _.&'+-]{0,199}")) {
      throw at.mistake(
          quoted
              + " cannot name a folder. Start with a letter or a digit, and use no slash or other"
              + " special character.");
    }
    return name;
  }

  /** The domain that a contract gives, or else the strongest default. */
  String domain(Yaml given, Map<String, String> own) {
    Yaml domain = find(given, "domain");
    return name(domain.textOr("default"), own, domain.location());
  }
}
