package dev.lethe.registry;

import dev.lethe.fault.Refusal;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.Schema;

/** What Lethe asks of a schema registry. Each question can throw {@link Unavailable}. */
public interface SchemaRegistry {
  /** The schema with this id; empty only if the registry itself says that it has none. */
  Optional<WriterSchema> writerSchema(SchemaId id);

  /** The same for an Avro schema. */
  default Optional<Schema> schema(int id) {
    return writerSchema(SchemaId.of(id)).flatMap(WriterSchema::avro);
  }

  /**
   * The names of the fields that producers encrypt under a schema which {@link #writerSchema} has
   * given. Only the registry {@linkplain #forSubject for a subject} knows of any.
   */
  default Set<String> encryptedFields(SchemaId id) {
    return Set.of();
  }

  /** Registers the schema of a topic's values, and answers its id. */
  int register(String topic, Schema schema);

  /**
   * The registry as the readers of one subject must ask it: an id means something only in a
   * context, which the subject picks. Its {@link #schema} also throws {@link Unusable}.
   */
  default SchemaRegistry forSubject(String subject) {
    return this;
  }

  /** The registry has the schema, but it cannot be put together. Asking again will not help. */
  final class Unusable extends Refusal {
    public Unusable(String message) {
      super(message);
    }
  }

  /** The registry gave no answer about the schema. It says nothing of the record: wait. */
  final class Unavailable extends Refusal {
    public Unavailable(String message) {
      super(message);
    }
  }
}
