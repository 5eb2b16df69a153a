package dev.lethe.registry;

import com.google.protobuf.Descriptors.FileDescriptor;
import java.util.Optional;
import org.apache.avro.Schema;

/** A schema from the registry, together with all that it refers to. */
public sealed interface WriterSchema {
  default Optional<Schema> avro() {
    return this instanceof Avro avro ? Optional.of(avro.schema()) : Optional.empty();
  }

  record Avro(Schema schema) implements WriterSchema {}

  record Protobuf(FileDescriptor file) implements WriterSchema {}

  record JsonSchema(com.networknt.schema.Schema validator) implements WriterSchema {}
}
