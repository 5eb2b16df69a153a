package dev.lethe.yaml;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import dev.lethe.json.Json;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A YAML value and its line. A key that is absent reads as an empty value at its parent's line. */
public final class Yaml {
  private static final Set<String> YES = Set.of("true", "yes", "on");
  private static final Set<String> NO = Set.of("false", "no", "off");

  private final String name;
  private final Location location;
  private final @Nullable String text;
  private final @Nullable List<Yaml> items;
  private final @Nullable Map<String, Yaml> entries;

  Yaml(
      String name,
      Location location,
      @Nullable String text,
      @Nullable List<Yaml> items,
      @Nullable Map<String, Yaml> entries) {
    this.name = name;
    this.location = location;
    this.text = text;
    this.items = items;
    this.entries = entries;
  }

  public static Yaml read(Path file) {
    return YamlParser.read(file);
  }

  public static Yaml empty(Path file) {
    return new Yaml("the file", new Location(file, 1), null, null, null);
  }

  /** Spells a text so that YAML reads it as that text, also inside [] and {}. */
  public static String quote(String text) {
    return text.matches("(?!(?i:null|true|false)$)[A-Za-z_/][\\w./-]*") ? text : Json.write(text);
  }

  Yaml under(String key, Location at) {
    return new Yaml("'" + key + "'", at, text, items, entries);
  }

  public Location location() {
    return location;
  }

  public boolean isPresent() {
    return isText() || isList() || isMap();
  }

  public boolean isText() {
    return text != null;
  }

  public boolean isList() {
    return items != null;
  }

  public boolean isMap() {
    return entries != null;
  }

  public Yaml get(String key) {
    Yaml value = entries().get(key);
    return value != null ? value : new Yaml("'" + key + "'", location, null, null, null);
  }

  /** Like {@link #get} along a path, for free-form parts: another shape reads as absent. */
  public Yaml find(String... path) {
    Yaml value = this;
    for (String key : path) {
      value = (value.isMap() ? value : new Yaml(name, value.location, null, null, null)).get(key);
    }
    return value;
  }

  public Yaml or(Yaml fallback) {
    return isPresent() ? this : fallback;
  }

  public Yaml required() {
    if (!isPresent()) {
      throw mistake(name + " is missing. Add it.");
    }
    return this;
  }

  public Map<String, Yaml> entries() {
    if (isPresent() && entries == null) {
      throw mistake(name + " must be a mapping. Write 'key: value' lines under it.");
    }
    return entries == null ? Map.of() : entries;
  }

  public List<Yaml> items() {
    if (isPresent() && items == null) {
      throw mistake(name + " must be a list. Write '- item' lines under it, or [a, b].");
    }
    return items == null ? List.of() : items;
  }

  /** A list, where one bare value may stand for a list of one. */
  public List<Yaml> oneOrMore() {
    return isText() ? List.of(this) : items();
  }

  public List<String> texts() {
    return oneOrMore().stream().map(Yaml::text).toList();
  }

  public String text() {
    if (required().text == null) {
      throw mistake(name + " must be a single value, not a list or a mapping.");
    }
    return requireNonNull(text);
  }

  public Optional<String> optionalText() {
    return optional(Yaml::text);
  }

  public String textOr(String absent) {
    return isPresent() ? text() : absent;
  }

  /** What a reader makes of this value, unless it is absent. */
  public <T> Optional<T> optional(Function<Yaml, T> reader) {
    return isPresent() ? Optional.of(reader.apply(this)) : Optional.empty();
  }

  public boolean flag(boolean absent) {
    if (!isPresent()) {
      return absent;
    }
    String word = text().strip().toLowerCase(Locale.ROOT);
    if (!YES.contains(word) && !NO.contains(word)) {
      throw mistake(name + " must be true or false.");
    }
    return YES.contains(word);
  }

  /** Refuses every other key, since a misspelt one would be ignored in silence. */
  public Yaml allowOnly(Collection<String> keys) {
    for (String key : entries().keySet()) {
      if (!keys.contains(key)) {
        throw get(key).mistake("unknown key '" + key + "'. " + Words.suggest(key, keys));
      }
    }
    return this;
  }

  /** A copy in which each single value has been rewritten. */
  public Yaml mapText(Function<Yaml, @Nullable String> rewrite) {
    Map<String, Yaml> newEntries = new LinkedHashMap<>();
    if (entries != null) {
      entries.forEach((key, value) -> newEntries.put(key, value.mapText(rewrite)));
    }
    return new Yaml(
        name,
        location,
        text == null ? null : rewrite.apply(this),
        items == null ? null : items.stream().map(item -> item.mapText(rewrite)).toList(),
        entries == null ? null : newEntries);
  }

  public Mistake mistake(String problem) {
    return location.mistake(problem);
  }
}
