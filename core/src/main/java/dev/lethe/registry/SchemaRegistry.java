package dev.lethe.registry;

import dev.lethe.fault.Refusal;
import java.util.Optional;
import org.apache.avro.Schema;

/** The two things that Lethe asks of a schema registry. Both throw {@link Unavailable}. */
public interface SchemaRegistry {
  /** The Avro schema with this id; empty only if the registry itself says that it has none. */
  Optional<Schema> schema(int id);

  /** Registers the schema of a topic's values, and answers its id. */
  int register(String topic, Schema schema);

  /** The registry gave no answer about the schema. It says nothing of the record: wait. */
  final class Unavailable extends Refusal {
    public Unavailable(String message) {
      super(message);
    }
  }
}
