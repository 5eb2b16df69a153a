package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.registry.SchemaText;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * As much of Confluent's Schema Registry API as its clients need to write and read records. It
 * checks no compatibility between versions, and says so under {@code /config}.
 */
public final class EmbeddedRegistry implements AutoCloseable {
  private record Reply(int status, Object body) {
    static Reply error(int code, String message) {
      return new Reply(
          code > 999 ? code / 100 : code, Map.of("error_code", code, "message", message));
    }
  }

  private final SchemaStore store;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(4);
  private final String basePath;

  public EmbeddedRegistry(URI url, Path file) {
    InetSocketAddress address =
        Loopback.require(
            url.getScheme().equals("http") ? url.getHost() : null,
            url.getPort(),
            "schema_registry.url");
    this.basePath = url.getRawPath();
    try {
      this.store = new SchemaStore(file);
      this.server = HttpServer.create(address, 0);
    } catch (IOException failure) {
      throw new Refusal("The embedded registry cannot start", failure);
    }
    server.createContext(basePath + "/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply;
      try {
        reply = route(exchange);
      } catch (Refusal | IllegalArgumentException invalid) {
        reply = Reply.error(42201, "Invalid request or schema: " + invalid.getMessage());
      }
      byte[] body = Json.write(reply.body()).getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Reply route(HttpExchange exchange) throws IOException {
    List<String> path =
        Pattern.compile("/")
            .splitAsStream(exchange.getRequestURI().getRawPath().substring(basePath.length() + 1))
            .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
            .toList();
    String shape =
        IntStream.range(0, path.size())
            .mapToObj(i -> isName(path, i) ? "*" : path.get(i))
            .collect(joining("/"));
    boolean serialized =
        String.valueOf(exchange.getRequestURI().getQuery()).contains("format=serialized");
    return switch (exchange.getRequestMethod() + " " + shape) {
      case "GET " -> new Reply(200, Map.of());
      case "GET config", "GET config/*" -> new Reply(200, Map.of("compatibilityLevel", "NONE"));
      case "GET schemas/types" ->
          new Reply(200, List.of(SchemaText.AVRO, SchemaText.JSON, SchemaText.PROTOBUF));
      case "GET schemas/ids/*" -> found(store.byId(Integer.parseInt(path.get(2))), serialized);
      case "GET schemas/guids/*" -> found(store.byGuid(UUID.fromString(path.get(2))), serialized);
      case "GET subjects" -> new Reply(200, store.subjects());
      case "GET subjects/*/versions" ->
          known(path.get(1), ids -> new Reply(200, IntStream.rangeClosed(1, ids.size()).toArray()));
      case "GET subjects/*/versions/*" ->
          known(
              path.get(1),
              ids ->
                  version(
                      path.get(1),
                      path.get(3).matches("latest|-1") ? ids.size() : Integer.parseInt(path.get(3)),
                      serialized));
      case "POST subjects/*" -> lookUp(path.get(1), posted(exchange));
      case "POST subjects/*/versions" -> register(path.get(1), posted(exchange));
      default -> Reply.error(404, "The embedded registry has no such resource");
    };
  }

  private Reply found(Optional<SchemaStore.Stored> schema, boolean serialized) {
    return schema
        .map(one -> new Reply(200, describe(one, serialized)))
        .orElseGet(() -> Reply.error(40403, "Schema not found"));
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

  private static boolean isName(List<String> path, int index) {
    return path.get(0).equals("schemas") ? index == 2 : index % 2 == 1;
  }

  private Reply known(String subject, Function<List<Integer>, Reply> answer) {
    List<Integer> ids = store.versions(subject);
    return ids.isEmpty() ? Reply.error(40401, "Subject not found") : answer.apply(ids);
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
                : Reply.error(40403, "Schema not found"));
  }

  private Reply version(String subject, int version, boolean serialized) {
    List<Integer> ids = store.versions(subject);
    if (version < 1 || version > ids.size()) {
      return Reply.error(40402, "Version not found");
    }
    int id = ids.get(version - 1);
    return new Reply(
        200,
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
    List<SchemaStore.Reference> references =
        body.path("references")
            .valueStream()
            .map(
                found ->
                    new SchemaStore.Reference(
                        found.path("name").asText(),
                        found.path("subject").asText(),
                        found.path("version").asInt()))
            .toList();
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
    server.stop(0);
    threads.shutdown();
  }
}
