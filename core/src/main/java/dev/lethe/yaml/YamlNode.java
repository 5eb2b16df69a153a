package dev.lethe.yaml;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;

/**
 * Where a value stands in a YAML text, in code points. The library's own nodes will not do, since
 * an alias has the place of its anchor there.
 *
 * @param end of its last value, where it is a block, so that the comments below are no part of it
 * @param children a mapping's keys and values in turn, or a list's items
 */
record YamlNode(Event event, int end, List<YamlNode> children) {
  static YamlNode of(String text) {
    Iterator<Event> events = YamlParser.events(text);
    Event first = events.next();
    while (!(first instanceof NodeEvent)) {
      first = events.next();
    }
    return of(first, events);
  }

  private static YamlNode of(Event event, Iterator<Event> events) {
    List<YamlNode> children = new ArrayList<>();
    Event last = event;
    if (event instanceof CollectionStartEvent collection) {
      for (last = events.next(); last instanceof NodeEvent; last = events.next()) {
        children.add(of(last, events));
      }
      if (!collection.isFlow()) {
        return new YamlNode(event, children.get(children.size() - 1).end, children);
      }
    }
    return new YamlNode(event, last.getEndMark().orElseThrow().getIndex(), children);
  }

  Mark start() {
    return event.getStartMark().orElseThrow();
  }

  YamlNode last() {
    return children.get(children.size() - 1);
  }

  boolean isBlock() {
    return event instanceof CollectionStartEvent collection && !collection.isFlow();
  }

  boolean isList() {
    return event.getEventId() == Event.ID.SequenceStart;
  }

  boolean isMap() {
    return event.getEventId() == Event.ID.MappingStart;
  }

  /** By a key, or by an item's number. */
  Optional<YamlNode> child(Object step) {
    if (step instanceof Integer item) {
      return isList() ? Optional.of(children.get(item)) : Optional.empty();
    }
    for (int key = 0; isMap() && key < children.size(); key += 2) {
      if (children.get(key).event instanceof ScalarEvent name && name.getValue().equals(step)) {
        return Optional.of(children.get(key + 1));
      }
    }
    return Optional.empty();
  }
}
