package dev.lethe.yaml;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Location;
import dev.lethe.text.TextFiles;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Builds {@link Yaml} from parser events, so that limits hold before anything has expanded. */
final class YamlParser {
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  private static final LoadSettings SETTINGS =
      LoadSettings.builder()
          .setCodePointLimit(2 * Limits.CONTRACT_BYTES)
          // The scanner copies its window at each refill: a small one is quadratic in long lines.
          .setBufferSize(1 << 17)
          .build();

  private record Anchored(Yaml value, long size, int height) {}

  private final Path file;
  private final Iterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private long expandedSize;
  private int deepest;

  private YamlParser(Path file, String text) {
    this.file = file;
    this.events = events(text);
  }

  static Iterator<Event> events(String text) {
    return new Parse(SETTINGS).parseString(text).iterator();
  }

  static Yaml read(Path file) {
    if (file.toFile().length() > Limits.CONTRACT_BYTES) {
      throw new Location(file, 1).mistake("the file is over the limit of 8 MiB. Split it.");
    }
    try (Reader reader = TextFiles.open(file)) {
      StringWriter text = new StringWriter();
      reader.transferTo(text);
      return parse(text.toString(), file);
    } catch (IOException failure) {
      throw new Location(file, 1).mistake(Faults.describe(TextFiles.unreadable(file, failure)));
    }
  }

  static Yaml parse(String text, Path file) {
    try {
      return new YamlParser(file, text).document();
    } catch (MarkedYamlEngineException failure) {
      // The full message quotes the line, which may hold a secret.
      throw at(file, failure.getProblemMark())
          .mistake(
              "not valid YAML: "
                  + failure.getProblem()
                  + ". Check the indentation (spaces, not tabs) and the quotes.");
    } catch (YamlEngineException | IllegalArgumentException | IndexOutOfBoundsException failure) {
      throw new Location(file, 1)
          .mistake("not valid YAML. Remove control characters, and escapes of no character.");
    }
  }

  private Yaml document() {
    Yaml document = Yaml.empty(file);
    while (events.hasNext()) {
      Event event = events.next();
      if (event instanceof NodeEvent) {
        Yaml next = value(event, "the file", 0);
        if (document.isPresent() && next.isPresent()) {
          throw next.mistake("a second YAML document starts here. Give it a file of its own.");
        }
        document = document.or(next);
      }
    }
    return document;
  }

  private Yaml value(Event event, String name, int depth) {
    Location here = at(file, event.getStartMark());
    if (event instanceof AliasEvent alias) {
      Anchored target = anchors.get(alias.getAlias().getValue());
      if (target == null) {
        throw here.mistake("this alias has no finished anchor above it. Define the anchor first.");
      }
      grow(target.size(), depth + target.height(), here);
      return target.value();
    }
    long sizeBefore = expandedSize;
    int deepestOutside = deepest;
    deepest = depth;
    grow(1, depth, here);
    Yaml value;
    if (event instanceof ScalarEvent scalar) {
      grow(scalar.getValue().length(), depth, here);
      boolean isNull = scalar.isPlain() && NULLS.contains(scalar.getValue());
      value = new Yaml(name, here, isNull ? null : scalar.getValue(), null, null);
    } else if (event.getEventId() == Event.ID.SequenceStart) {
      value = new Yaml(name, here, null, items(depth + 1), null);
    } else {
      value = new Yaml(name, here, null, null, entries(depth + 1));
    }
    Anchored anchored = new Anchored(value, expandedSize - sizeBefore, deepest - depth);
    ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), anchored));
    deepest = Math.max(deepest, deepestOutside);
    return value;
  }

  private List<Yaml> items(int depth) {
    List<Yaml> items = new ArrayList<>();
    for (Event event = events.next(); event instanceof NodeEvent; event = events.next()) {
      items.add(value(event, "this item", depth));
    }
    return items;
  }

  private Map<String, Yaml> entries(int depth) {
    Map<String, Yaml> entries = new LinkedHashMap<>();
    List<Yaml> merged = new ArrayList<>();
    for (Event event = events.next(); event instanceof NodeEvent; event = events.next()) {
      Yaml keyValue = value(event, "a key", depth);
      String key = keyValue.textOr("null");
      Yaml value = value(events.next(), key, depth).under(key, keyValue.location());
      if (key.equals("<<")) {
        merged.addAll(value.isList() ? value.items() : List.of(value));
      } else if (entries.put(key, value) != null) {
        throw value.mistake("the key '" + key + "' is repeated. Keep one of them.");
      }
    }
    merged.forEach(defaults -> defaults.entries().forEach(entries::putIfAbsent));
    return entries;
  }

  private void grow(long size, int depth, Location here) {
    expandedSize += size;
    deepest = Math.max(deepest, depth);
    if (expandedSize > Limits.CONTRACT_BYTES) {
      throw here.mistake("aliases expand the file past the limit of 8 MiB. Use fewer of them.");
    }
    if (depth > Limits.DEPTH) {
      throw here.mistake("nesting is past the limit of 64 levels. Flatten it.");
    }
  }

  private static Location at(Path file, Optional<Mark> mark) {
    return new Location(file, mark.map(found -> found.getLine() + 1).orElse(1));
  }
}
