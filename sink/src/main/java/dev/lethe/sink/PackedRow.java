package dev.lethe.sink;

import dev.lethe.table.Schema;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A row that decodes a value only when it is asked for. As maps, a backlog's rows took five times
 * the room, and the collector a third of the time. Only the time of ingestion can be set. It never
 * prints.
 */
final class PackedRow extends AbstractMap<String, @Nullable Object> {
  /** Decodes one field of a record. */
  interface Fields {
    @Nullable Object value(Packed record, int place);
  }

  private final Packed record;
  private final Map<String, Integer> places;
  private final Fields fields;
  private @Nullable Object ingestedAt;

  /** The key is asked for first, and then again and again. */
  private int firstPlace = -1;

  private @Nullable Object firstValue;

  PackedRow(Packed record, Map<String, Integer> places, Fields fields) {
    this.record = record;
    this.places = places;
    this.fields = fields;
  }

  @Override
  public @Nullable Object get(Object name) {
    Integer place = places.get(name);
    if (place != null && firstPlace < 0) {
      firstPlace = place;
      firstValue = fields.value(record, place);
    }
    if (place != null) {
      return place == firstPlace ? firstValue : fields.value(record, place);
    }
    return switch (name.toString()) {
      case Schema.PARTITION -> Integer.valueOf(record.partition());
      case Schema.OFFSET -> Long.valueOf(record.offset());
      case Schema.INGESTED_AT -> ingestedAt;
      default -> null;
    };
  }

  @Override
  public @Nullable Object put(String name, @Nullable Object value) {
    if (!name.equals(Schema.INGESTED_AT)) {
      throw new UnsupportedOperationException();
    }
    Object before = ingestedAt;
    ingestedAt = value;
    return before;
  }

  @Override
  public Set<Map.Entry<String, @Nullable Object>> entrySet() {
    Map<String, @Nullable Object> all = new LinkedHashMap<>();
    Stream.concat(
            places.keySet().stream(),
            Stream.of(Schema.PARTITION, Schema.OFFSET, Schema.INGESTED_AT))
        .forEach(name -> all.put(name, get(name)));
    return Collections.unmodifiableMap(all).entrySet();
  }

  @Override
  public String toString() {
    return "PackedRow[hidden]";
  }
}
