package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.monitor.TextServer;
import dev.lethe.monitor.TextServer.Reply;
import dev.lethe.registry.SchemaText;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * As much of Confluent's Schema Registry API as its clients need to write and read records. It
 * checks no compatibility between versions, and says so under {@code /config}.
 */
public final class EmbeddedRegistry implements AutoCloseable {
  private static final String TYPE = "application/vnd.schemaregistry.v1+json";

  private final SchemaStore store;
  private final TextServer server;
  private final String basePath;

  public EmbeddedRegistry(URI url, Path file) {
    InetSocketAddress address =
        Loopback.require(
            url.getScheme().equals("http") ? url.getHost() : null,
            url.getPort(),
            "schema_registry.url");
    this.basePath = url.getRawPath() + "/";
    try {
      this.store = new SchemaStore(file);
      this.server =
          new TextServer(address, basePath, Executors.newFixedThreadPool(4), this::answer);
    } catch (IOException failure) {
      throw new Refusal("The embedded registry cannot start", failure);
    }
  }

  private Reply answer(HttpExchange exchange) throws IOException {
    try {
      return route(exchange);
    } catch (Refusal | IllegalArgumentException invalid) {
      return error(42201, "Invalid request or schema: " + invalid.getMessage());
    }
  }

  private static Reply fine(Object body) {
    return new Reply(200, TYPE, Json.write(body));
  }

  private static Reply error(int code, String message) {
    String body = Json.write(Map.of("error_code", code, "message", message));
    return new Reply(code > 999 ? code / 100 : code, TYPE, body);
  }

  private Reply route(HttpExchange exchange) throws IOException {
    List<String> path =
        Pattern.compile("/")
            .splitAsStream(exchange.getRequestURI().getRawPath().substring(basePath.length()))
            .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
            .toList();
    String shape =
        IntStream.range(0, path.size())
            .mapToObj(i -> isName(path, i) ? "*" : path.get(i))
            .collect(joining("/"));
    boolean serialized =
        String.valueOf(exchange.getRequestURI().getQuery()).contains("format=serialized");
    return switch (exchange.getRequestMethod() + " " + shape) {
      case "GET " -> fine(Map.of());
      case "GET config", "GET config/*" -> fine(Map.of("compatibilityLevel", "NONE"));
      case "GET schemas/types" ->
          fine(List.of(SchemaText.AVRO, SchemaText.JSON, SchemaText.PROTOBUF));
      case "GET schemas/ids/*" -> found(store.byId(Integer.parseInt(path.get(2))), serialized);
      case "GET schemas/guids/*" -> found(store.byGuid(UUID.fromString(path.get(2))), serialized);
      case "GET subjects" -> fine(store.subjects());
      case "GET subjects/*/versions" ->
          known(path.get(1), ids -> fine(IntStream.rangeClosed(1, ids.size()).toArray()));
      case "GET subjects/*/versions/*" ->
          known(path.get(1), ids -> version(path.get(1), number(path.get(3), ids), serialized));
      case "POST subjects/*" -> lookUp(path.get(1), posted(exchange));
      case "POST subjects/*/versions" -> register(path.get(1), posted(exchange));
      default -> error(404, "The embedded registry has no such resource");
    };
  }

  private Reply found(Optional<SchemaStore.Stored> schema, boolean serialized) {
    return schema
        .map(one -> fine(describe(one, serialized)))
        .orElseGet(() -> error(40403, "Schema not found"));
  }

  private ObjectNode describe(SchemaStore.Stored schema, boolean serialized) {
    ObjectNode described =
        Json.tree(schema).retain("schema", "references").put("guid", schema.guid().toString());
    if (schema.rules() != null) {
      described.setAll(schema.rules());
    }
    if (serialized) {
      described.put("schema", schema.serialized());
    }
    return schema.type() == null ? described : described.put("schemaType", schema.type());
  }

  private static int number(String version, List<Integer> ids) {
    return version.matches("latest|-1") ? ids.size() : Integer.parseInt(version);
  }

  private static boolean isName(List<String> path, int index) {
    return path.get(0).equals("schemas") ? index == 2 : index % 2 == 1;
  }

  private Reply known(String subject, Function<List<Integer>, Reply> answer) {
    List<Integer> ids = store.versions(subject);
    return ids.isEmpty() ? error(40401, "Subject not found") : answer.apply(ids);
  }

  private Reply register(String subject, SchemaStore.Stored schema) throws IOException {
    store.validate(schema);
    store.register(subject, schema);
    return lookUp(subject, schema);
  }

  private Reply lookUp(String subject, SchemaStore.Stored schema) {
    return known(
        subject,
        ids ->
            ids.contains(store.idOf(schema))
                ? version(subject, ids.indexOf(store.idOf(schema)) + 1, false)
                : error(40403, "Schema not found"));
  }

  private Reply version(String subject, int version, boolean serialized) {
    List<Integer> ids = store.versions(subject);
    if (version < 1 || version > ids.size()) {
      return error(40402, "Version not found");
    }
    int id = ids.get(version - 1);
    return fine(
        describe(store.byId(id).orElseThrow(), serialized)
            .put("subject", subject)
            .put("version", version)
            .put("id", id));
  }

  private static SchemaStore.Stored posted(HttpExchange exchange) throws IOException {
    JsonNode body =
        Json.read(
            new String(exchange.getRequestBody().readNBytes(Limits.CONTRACT_BYTES), UTF_8),
            JsonNode.class,
            "The request");
    String type = body.path("schemaType").asText(SchemaText.AVRO);
    String text = body.path("schema").asText();
    List<SchemaStore.Reference> references = new ArrayList<>();
    for (JsonNode found : body.path("references")) {
      references.add(
          new SchemaStore.Reference(
              found.path("name").asText(),
              found.path("subject").asText(),
              found.path("version").asInt()));
    }
    // Written again, so that spacing does not make a new schema.
    return new SchemaStore.Stored(
        type.equals(SchemaText.PROTOBUF)
            ? text
            : Json.write(Json.read(text, JsonNode.class, "The schema")),
        references,
        type.equals(SchemaText.AVRO) ? null : type,
        body.path("ruleSet").isEmpty() ? null : Json.tree(body).retain("ruleSet", "metadata"));
  }

  @Override
  public void close() {
    server.close();
  }
}
