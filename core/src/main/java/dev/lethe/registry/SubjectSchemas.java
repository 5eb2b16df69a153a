package dev.lethe.registry;

import dev.lethe.fault.Backoff;
import dev.lethe.fault.Retry;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.slf4j.LoggerFactory;

/** One subject's schemas. It remembers them, and waits a while for a registry that lags. */
final class SubjectSchemas implements SchemaRegistry {
  /** Under a stream's transaction timeout, since the wait holds its transaction open. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Garbage names another id in every record, and must not cost that wait each time. */
  private static final Duration WAITING_PER_MINUTE = Duration.ofSeconds(15);

  private static final Duration MISS_LIFE = Duration.ofSeconds(5);
  private static final int MOST_MISSES = 10_000;

  private final RestSchemaRegistry registry;
  private final String subject;
  private final Map<SchemaId, Lookup> settled = new ConcurrentHashMap<>();
  private final Map<SchemaId, Long> missedAt = new HashMap<>();
  private long minuteBegan = System.nanoTime();
  private long waited;

  SubjectSchemas(RestSchemaRegistry registry, String subject) {
    this.registry = registry;
    this.subject = subject;
  }

  @Override
  public Optional<WriterSchema> writerSchema(SchemaId id) {
    Lookup known = settled.get(id);
    Lookup answer = known != null ? known : ask(id);
    if (answer instanceof Lookup.Broken broken) {
      throw new Unusable(broken.why());
    }
    return answer instanceof Lookup.Found found ? Optional.of(found.schema()) : Optional.empty();
  }

  @Override
  public Set<String> encryptedFields(SchemaId id) {
    return settled.get(id) instanceof Lookup.Found found ? found.encryptedFields() : Set.of();
  }

  private synchronized Lookup ask(SchemaId id) {
    Long missed = missedAt.get(id);
    if (missed == null) {
      askPatiently(id);
    } else if (System.nanoTime() - missed < MISS_LIFE.toNanos()) {
      return Lookup.Absent.NOT_YET;
    } else {
      settle(id);
    }
    if (!settled.containsKey(id)) {
      if (missedAt.size() == MOST_MISSES) {
        missedAt.clear();
      }
      missedAt.put(id, System.nanoTime());
    }
    return settled.getOrDefault(id, Lookup.Absent.NOT_YET);
  }

  private void askPatiently(SchemaId id) {
    long began = System.nanoTime();
    if (began - minuteBegan > Duration.ofMinutes(1).toNanos()) {
      minuteBegan = began;
      waited = 0;
    }
    long allowed = Math.min(PATIENCE.toNanos(), WAITING_PER_MINUTE.toNanos() - waited);
    Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(1));
    if (!Retry.until(Duration.ofNanos(allowed), backoff, () -> settle(id))) {
      waited += System.nanoTime() - began;
    }
  }

  /** False if the registry lacks the schema. */
  private boolean settle(SchemaId id) {
    Lookup answer = registry.lookUp(id, subject);
    if (answer == Lookup.Absent.NOT_YET) {
      return false;
    }
    if (settled.put(id, answer) == null && answer instanceof Lookup.Broken broken) {
      LoggerFactory.getLogger(SubjectSchemas.class).warn("{}", broken.why());
    }
    return true;
  }

  @Override
  public int register(String topic, Schema schema) {
    return registry.register(topic, schema);
  }
}
