package dev.lethe.yaml;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.lethe.fault.Mistake;
import dev.lethe.text.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The text of a YAML file, to be edited without losing its comments or its layout. A path has keys,
 * and the numbers of items. A value is a text, a boolean, or a list or a map of values.
 *
 * <p>An edit is read back, and comes to nothing unless the file then says what was meant and is
 * otherwise the same. So it does nothing under an anchor that is used elsewhere.
 */
public record YamlText(Path file, String text) {
  public static YamlText read(Path file) {
    try {
      return new YamlText(file, Files.readString(file));
    } catch (IOException failure) {
      throw TextFiles.unreadable(file, failure);
    }
  }

  public Yaml parse() {
    return YamlParser.parse(text, file);
  }

  /** Sets a value, with any keys that are missing above it. */
  public Optional<YamlText> put(List<Object> path, Object value) {
    return verified(path, value, () -> set(path, value));
  }

  /** Adds to a list, which may be missing, or be written as its one value. */
  public Optional<YamlText> append(List<Object> path, Object item) {
    Yaml old = parse();
    Optional<YamlNode> list = Optional.of(YamlNode.of(text));
    for (Object step : path) {
      old = step instanceof Integer number ? old.items().get(number) : old.get((String) step);
      list = list.flatMap(parent -> parent.child(step));
    }
    List<Object> longer = new ArrayList<>(Lists.transform(old.oneOrMore(), YamlText::plain));
    longer.add(item);
    YamlNode node = list.filter(YamlNode::isList).orElse(null);
    return verified(path, longer, () -> node == null ? set(path, longer) : withItem(node, item));
  }

  private String set(List<Object> path, Object value) {
    YamlNode node = YamlNode.of(text);
    int found = 0;
    for (; found < path.size() && node.child(path.get(found)).isPresent(); found++) {
      node = node.child(path.get(found)).orElseThrow();
    }
    Object nested = value;
    for (Object key : Lists.reverse(path.subList(found, path.size()))) {
      nested = Map.of(key, nested);
    }
    if (found < path.size() && node.isMap()) {
      String line = flow(nested);
      return node.isBlock()
          ? withLines(node, block((Map<?, ?>) nested))
          : withLast(node, line.substring(1, line.length() - 1));
    }
    int start = node.start().getIndex();
    return replace(at(start), at(node.end()), (start == node.end() ? " " : "") + flow(nested));
  }

  private String withItem(YamlNode list, Object item) {
    if (!list.isBlock()) {
      return withLast(list, flow(item));
    }
    return item instanceof Map<?, ?> map && list.last().isBlock()
        ? withLines(list, "- " + block(map).indent(2).strip())
        : withLines(list, "- " + flow(item));
  }

  private String withLast(YamlNode flow, String more) {
    boolean isEmpty = flow.children().isEmpty();
    int place = at(isEmpty ? flow.end() - 1 : flow.last().end());
    return replace(place, place, (isEmpty ? "" : ", ") + more);
  }

  private String withLines(YamlNode block, String lines) {
    // A literal text ends after its line break, and any other value before it.
    int lineBreak = text.indexOf('\n', at(block.end()) - 1);
    int place = lineBreak < 0 ? text.length() : lineBreak + 1;
    String more = (lineBreak < 0 ? "\n" : "") + lines.indent(block.start().getColumn());
    return replace(place, place, text.contains("\r\n") ? more.replace("\n", "\r\n") : more);
  }

  private int at(int codePoints) {
    return text.offsetByCodePoints(0, codePoints);
  }

  private String replace(int from, int to, String with) {
    return text.substring(0, from) + with + text.substring(to);
  }

  private Optional<YamlText> verified(List<Object> path, Object value, Supplier<String> edit) {
    try {
      YamlText edited = new YamlText(file, edit.get());
      Object meant = with(plain(parse()), path, plain(YamlParser.parse(flow(value), file)));
      return Optional.of(edited).filter(any -> plain(edited.parse()).equals(meant));
    } catch (Mistake broken) {
      return Optional.empty();
    }
  }

  private static Object with(@Nullable Object tree, List<Object> path, Object value) {
    if (path.isEmpty()) {
      return value;
    }
    List<Object> rest = path.subList(1, path.size());
    if (tree instanceof List<?> list && path.get(0) instanceof Integer item) {
      List<Object> copy = new ArrayList<>(list);
      copy.set(item, with(copy.get(item), rest, value));
      return copy;
    }
    Map<Object, Object> copy = new HashMap<>(tree instanceof Map<?, ?> map ? map : Map.of());
    copy.put(path.get(0), with(copy.get(path.get(0)), rest, value));
    return copy;
  }

  private static Object plain(Yaml value) {
    if (value.isList()) {
      return Lists.transform(value.items(), YamlText::plain);
    }
    return value.isText() ? value.text() : Maps.transformValues(value.entries(), YamlText::plain);
  }

  /** A value on one line. */
  public static String flow(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> flow(entry.getKey()) + ": " + flow(entry.getValue()))
          .collect(joining(", ", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(YamlText::flow).collect(joining(", ", "[", "]"));
    }
    boolean isVersion = value.toString().matches("\\d+\\.\\d+\\.\\d+");
    return value instanceof String text && !isVersion ? Yaml.quote(text) : value.toString();
  }

  /** A line for each key, and for each mapping that is listed or nested under one. */
  public static String block(Map<?, ?> map) {
    StringBuilder lines = new StringBuilder();
    map.forEach(
        (key, value) -> {
          lines.append(flow(key)).append(':');
          if (value instanceof List<?> list && list.stream().anyMatch(Map.class::isInstance)) {
            lines.append('\n');
            list.forEach(item -> lines.append("  - ").append(flow(item)).append('\n'));
          } else if (value instanceof Map<?, ?> inner && inner.size() == 1) {
            lines.append('\n').append(block(inner).indent(2));
          } else {
            lines.append(' ').append(flow(value)).append('\n');
          }
        });
    return lines.toString();
  }

  @Override
  public String toString() {
    return "YamlText[" + file + "]";
  }
}
