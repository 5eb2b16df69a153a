package dev.lethe.registry;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.resource.SchemaLoader;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Makes validators. A {@code $ref} leads to the schema's references in the registry, and nowhere
 * else.
 */
final class JsonSchemas {
  private static final SchemaLocation BASE = SchemaLocation.of("https://registry.invalid/schema");

  private JsonSchemas() {}

  static Schema link(List<SchemaText> all) {
    // Draft 7 is what Confluent assumes. Its clients disagree on formats, so the contract judges
    // those.
    SchemaRegistryConfig config =
        SchemaRegistryConfig.builder()
            .formatAssertionsEnabled(false)
            .regularExpressionFactory(BoundedValidation::pattern)
            .build();
    Consumer<SchemaLoader.Builder> references =
        loader ->
            loader
                .allow(address -> referred(all, address.toString()).isPresent())
                .resourceLoaders(
                    from -> from.resources(address -> referred(all, address).orElse(null)));
    SchemaRegistry schemas =
        SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_7,
            builder -> builder.schemaRegistryConfig(config).schemaLoader(references));
    try {
      Schema schema = schemas.getSchema(BASE, all.get(all.size() - 1).text(), InputFormat.JSON);
      schema.initializeValidators();
      return schema;
    } catch (RuntimeException | StackOverflowError invalid) {
      throw new IllegalArgumentException(
          "it is not valid JSON Schema, or has a $ref that is not among its references. Register it"
              + " with them all");
    }
  }

  /** A relative name is found whatever the {@code $id} that it was resolved against. */
  private static Optional<String> referred(List<SchemaText> all, String address) {
    return all.subList(0, all.size() - 1).stream()
        .filter(one -> ("/" + address).endsWith("/" + one.name().replaceFirst("^(\\.{0,2}/)+", "")))
        .max(Comparator.comparingInt(one -> one.name().length()))
        .map(SchemaText::text);
  }
}
