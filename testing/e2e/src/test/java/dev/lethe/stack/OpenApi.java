package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.lethe.desk.Desk;
import dev.lethe.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.util.Locale;

/** Holds the desk's answers to its OpenAPI document. */
final class OpenApi {
  static final JsonNode DOCUMENT = read();

  private OpenApi() {}

  // Users are told to expect new fields. Here, one that the document lacks is a fault.
  private static JsonNode read() {
    try (InputStream in = Desk.class.getResourceAsStream("/dev/lethe/desk/openapi.json")) {
      JsonNode document =
          Json.read(new String(in.readAllBytes(), UTF_8), JsonNode.class, "The document");
      close(document);
      return document;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static void close(JsonNode node) {
    node.forEach(OpenApi::close);
    if (node.has("properties")) {
      ((ObjectNode) node).put("additionalProperties", false);
    }
  }

  static void check(HttpResponse<String> answer) {
    JsonNode described =
        answer.statusCode() >= 400
            ? DOCUMENT.at("/components/responses/Problem")
            : DOCUMENT
                .get("paths")
                .propertyStream()
                .filter(
                    path ->
                        answer.uri().getRawPath().matches(path.getKey().replace("{id}", "[^/]+")))
                .findFirst()
                .orElseThrow()
                .getValue()
                .at(
                    "/"
                        + answer.request().method().toLowerCase(Locale.ROOT)
                        + "/responses/"
                        + answer.statusCode());
    JsonNode content =
        described
            .path("content")
            .get(answer.headers().firstValue("Content-Type").orElseThrow().replaceFirst(";.*", ""));
    assertThat(content).as("%s with %s", answer, answer.headers()).isNotNull();
    if (content.has("schema")) {
      JsonNode schema =
          content
              .get("schema")
              .<ObjectNode>deepCopy()
              .set("components", DOCUMENT.get("components"));
      assertThat(
              SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                  .getSchema(schema.toString(), InputFormat.JSON)
                  .validate(answer.body(), InputFormat.JSON))
          .as(answer.body())
          .isEmpty();
    }
  }
}
