package dev.lethe.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.text.Json;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** Speaks the REST API of Confluent's Schema Registry, and remembers the schemas it has read. */
public final class RestSchemaRegistry implements SchemaRegistry {
  private static final Duration TIMEOUT = Duration.ofSeconds(8);
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int SCHEMA_NOT_FOUND = 40403;

  private record Answer(int status, JsonNode body) {}

  private final URI url;
  private final Optional<String> authorization;
  private final HttpClient http;
  private final Map<Integer, Schema> schemas = new ConcurrentHashMap<>();

  public RestSchemaRegistry(RegistryAccess access) {
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
    access.tls().ifPresent(client::sslContext);
    this.url = access.url();
    this.authorization = access.authorization();
    this.http = client.build();
  }

  @Override
  public Optional<Schema> schema(int id) {
    Schema known = schemas.get(id);
    if (known != null) {
      return Optional.of(known);
    }
    Answer answer = send(request("/schemas/ids/" + id));
    // A bare 404 may come from a proxy or a wrong URL, and must not cost a record.
    if (answer.body().path("error_code").asInt() == SCHEMA_NOT_FOUND) {
      return Optional.empty();
    }
    JsonNode found = bodyWith(answer, "schema");
    if (!found.path("schemaType").asText("AVRO").equals("AVRO")) {
      return Optional.empty();
    }
    try {
      Schema.Parser parser =
          new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
      Schema schema = parse(found, parser, new HashSet<>());
      schemas.put(id, schema);
      return Optional.of(schema);
    } catch (AvroRuntimeException notAvro) {
      return Optional.empty();
    }
  }

  private Schema parse(JsonNode found, Schema.Parser parser, Set<String> seen) {
    for (JsonNode reference : found.path("references")) {
      String path =
          versions(reference.path("subject").asText()) + "/" + reference.path("version").asInt();
      if (seen.add(path)) {
        parse(bodyWith(send(request(path + "?deleted=true")), "schema"), parser, seen);
      }
    }
    return parser.parse(found.path("schema").asText());
  }

  @Override
  public int register(String topic, Schema schema) {
    String subject = topic + "-value";
    String body = Json.write(Map.of("schema", schema.toString()));
    Answer answer =
        send(
            request(versions(subject))
                .header("Content-Type", MEDIA_TYPE)
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    if (answer.status() == 409 || answer.status() == 422) {
      throw new Refusal(
          "The registry refuses the schema for "
              + subject
              + " (HTTP "
              + answer.status()
              + "). Undo the change, or relax that subject's compatibility level.");
    }
    return bodyWith(answer, "id").path("id").asInt();
  }

  private static String versions(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20") + "/versions";
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url + path))
        .timeout(TIMEOUT)
        .header("Accept", MEDIA_TYPE);
  }

  private Answer send(HttpRequest.Builder request) {
    authorization.ifPresent(value -> request.header("Authorization", value));
    CompletableFuture<HttpResponse<String>> call =
        http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    try {
      // The request's own time-out ends with the headers; a body can stall too.
      HttpResponse<String> response = call.get(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      return new Answer(response.statusCode(), parseBody(response.body()));
    } catch (ExecutionException | TimeoutException failure) {
      throw Faults.find(failure, SSLException.class).isPresent()
          ? unavailable(
              "has no certificate that is trusted",
              "Check schema_registry.ca and schema_registry.url.")
          : unavailable("does not answer");
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw unavailable("was not waited for");
    } finally {
      call.cancel(true);
    }
  }

  private static JsonNode parseBody(String body) {
    try {
      return Json.read(body, JsonNode.class, "The answer");
    } catch (Refusal notJson) {
      return Json.object();
    }
  }

  private JsonNode bodyWith(Answer answer, String field) {
    if (answer.status() == 401 || answer.status() == 403) {
      throw unavailable(
          "refuses access (HTTP " + answer.status() + ")",
          "Check schema_registry.user and schema_registry.password.");
    }
    if (answer.status() != 200 || !answer.body().hasNonNull(field)) {
      throw unavailable("gave an unusable answer (HTTP " + answer.status() + ")");
    }
    return answer.body();
  }

  private Unavailable unavailable(String what) {
    return unavailable(what, "Start it, or check schema_registry.url.");
  }

  private Unavailable unavailable(String what, String wayOut) {
    String address = url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
    return new Unavailable("The schema registry at " + address + " " + what + ". " + wayOut);
  }
}
