package dev.lethe.registry;

import dev.lethe.fault.Limits;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/**
 * A schema as the registry holds it. That of a Protobuf file is its descriptor in base64.
 *
 * @param name what the schema that refers to it calls it
 */
public record SchemaText(String name, String text) {
  public static final String AVRO = "AVRO";
  public static final String PROTOBUF = "PROTOBUF";
  public static final String JSON = "JSON";
  public static final int MOST_REFERENCES = 1000;

  /**
   * Puts a schema together. It comes last, and each of the others comes after what it refers to.
   * Throws {@link IllegalArgumentException}, with a reason that can be shown, if it cannot be used.
   */
  public static WriterSchema parse(String type, List<SchemaText> all) {
    if (all.size() > MOST_REFERENCES + 1
        || all.stream().mapToLong(one -> one.text.length()).sum() > Limits.CONTRACT_BYTES) {
      throw new IllegalArgumentException(
          "it has over 1,000 references, or is over 8 MiB with them. Register a smaller one");
    }
    return switch (type) {
      case AVRO -> new WriterSchema.Avro(avro(all));
      case PROTOBUF -> new WriterSchema.Protobuf(ProtoFiles.link(all));
      case JSON -> new WriterSchema.JsonSchema(JsonSchemas.link(all));
      default ->
          throw new IllegalArgumentException(
              "it is not Avro, Protobuf or JSON Schema. Use one of those");
    };
  }

  private static Schema avro(List<SchemaText> all) {
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    try {
      return all.stream().map(one -> parser.parse(one.text)).toList().get(all.size() - 1);
    } catch (AvroRuntimeException invalid) {
      // Confluent's own clients disagree on which of two definitions counts, so neither is guessed.
      throw new IllegalArgumentException(
          "it is not valid Avro, or defines one type in two ways among its references. Register it"
              + " with one definition of each type");
    }
  }
}
