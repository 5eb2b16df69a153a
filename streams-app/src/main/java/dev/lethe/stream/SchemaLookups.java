package dev.lethe.stream;

import dev.lethe.registry.SchemaId;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.sink.StreamedTable;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Asks the registry about a table's new schema ids away from the masking threads, which a slow
 * answer would keep from every other table.
 */
final class SchemaLookups {
  private static final int MOST_IDS = 10_000;

  private record Id(SchemaId schema, boolean ofKey) {}

  private final StreamedTable table;
  private final SchemaRegistry registry;
  private final Set<Id> asked = ConcurrentHashMap.newKeySet();
  private final Set<Id> open = ConcurrentHashMap.newKeySet();

  SchemaLookups(StreamedTable table, SchemaRegistry registry) {
    this.table = table;
    this.registry = registry;
  }

  /** How many of these records can be masked now. The ids that the others need are noted. */
  int countReady(List<ConsumerRecord<byte[], byte[]>> records) {
    int ready = records.size();
    for (int i = 0; i < records.size(); i++) {
      ConsumerRecord<byte[], byte[]> record = records.get(i);
      RawRecord raw = RawRecord.of(record);
      boolean readsKey = table.isChangeData() || (raw.value() == null && table.isKeyed());
      if (isNew(raw.value(), raw.valueSchema(), false)
          || (readsKey && isNew(raw.key(), raw.keySchema(), true))) {
        ready = Math.min(ready, i);
      }
    }
    return ready;
  }

  private boolean isNew(byte @Nullable [] bytes, byte @Nullable [] header, boolean ofKey) {
    SchemaId schema = bytes == null ? null : SchemaId.of(bytes, header);
    if (schema == null || asked.contains(new Id(schema, ofKey))) {
      return false;
    }
    open.add(new Id(schema, ofKey));
    return true;
  }

  boolean areOpen() {
    return !open.isEmpty();
  }

  /** The registry's client remembers the answers. Throws if it gives none. */
  void ask() {
    if (areOpen() && asked.size() > MOST_IDS) {
      asked.clear();
    }
    for (Id id : List.copyOf(open)) {
      try {
        registry
            .forSubject(table.rawTopic() + (id.ofKey() ? "-key" : "-value"))
            .writerSchema(id.schema());
      } catch (SchemaRegistry.Unusable broken) {
        // Its records are rejected when they are masked.
      }
      asked.add(id);
      open.remove(id);
    }
  }
}
