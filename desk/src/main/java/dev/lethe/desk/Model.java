package dev.lethe.desk;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Named values for a template. Unlike {@code Map.of}, it takes null, which hides a section. */
final class Model {
  private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

  Model with(String name, @Nullable Object value) {
    values.put(name, value instanceof Model inner ? inner.values : value);
    return this;
  }

  /** A list, and under {@code any_NAME} whether it has anything. */
  Model each(String name, Collection<?> items) {
    return with(name, items).with("any_" + name, !items.isEmpty());
  }

  <T> Model each(String name, Collection<T> items, Function<T, Model> item) {
    return each(name, items.stream().map(item).map(Model::values).toList());
  }

  Map<String, @Nullable Object> values() {
    return values;
  }
}
