package dev.lethe.registry;

import static dev.lethe.text.JsonService.encoded;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.text.JsonService;
import dev.lethe.text.JsonService.Answer;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.avro.Schema;

/** Speaks the REST API of Confluent's Schema Registry, and remembers the schemas it has read. */
public final class RestSchemaRegistry implements SchemaRegistry {
  private static final Duration TIMEOUT = Duration.ofSeconds(8);
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

  private static final Pattern CONTEXT = Pattern.compile(":\\.[^:]*:");

  private final URI url;
  private final JsonService service;
  private final Map<SchemaId, WriterSchema> schemas = new ConcurrentHashMap<>();
  private final Map<String, SchemaRegistry> subjects = new ConcurrentHashMap<>();

  public RestSchemaRegistry(RegistryAccess access) {
    Map<String, String> headers = new HashMap<>(Map.of("Accept", MEDIA_TYPE));
    access.authorization().ifPresent(value -> headers.put("Authorization", value));
    this.url = access.url();
    this.service =
        new JsonService(access.tls(), headers, TIMEOUT, TIMEOUT.multipliedBy(2), this::unanswered);
  }

  @Override
  public Optional<WriterSchema> writerSchema(SchemaId id) {
    WriterSchema known = schemas.get(id);
    if (known != null) {
      return Optional.of(known);
    }
    if (lookUp(id, "") instanceof Lookup.Found found) {
      schemas.put(id, found.schema());
      return Optional.of(found.schema());
    }
    return Optional.empty();
  }

  @Override
  public SchemaRegistry forSubject(String subject) {
    return subjects.computeIfAbsent(subject, name -> new SubjectSchemas(this, name));
  }

  Lookup lookUp(SchemaId id, String subject) {
    String path = id.path() + (subject.isEmpty() ? "" : "?subject=" + encoded(subject));
    Optional<JsonNode> found = fetch(path);
    String type = found.map(schema -> schema.path("schemaType").asText(SchemaText.AVRO)).orElse("");
    String format = type.equals(SchemaText.PROTOBUF) ? "format=serialized" : "";
    if (!format.isEmpty()) {
      found = fetch(path + (subject.isEmpty() ? "?" : "&") + format);
    }
    References references = new References(format.isEmpty() ? "" : "&" + format);
    if (found.isEmpty() || !references.collect("", found.get(), "")) {
      return Lookup.Absent.NOT_YET;
    }
    try {
      WriterSchema schema = SchemaText.parse(type, references.texts);
      return new Lookup.Found(
          schema, new EncryptionRules(found.get()).encryptedFields(schema, references.texts));
    } catch (IllegalArgumentException unusable) {
      String schema = "The schema " + id + " of " + subject;
      return new Lookup.Broken(
          schema + " cannot be used, and its records are rejected: " + unusable.getMessage() + ".");
    }
  }

  private Optional<JsonNode> fetch(String path) {
    Answer answer = service.get(url + path);
    // A bare 404 may come from a proxy or a wrong URL, and must not cost a record.
    return NOT_FOUND.contains(answer.body().path("error_code").asInt())
        ? Optional.empty()
        : Optional.of(bodyWith(answer, "schema"));
  }

  /** Fetches what a schema refers to, and stops once that is over the limit. */
  private final class References {
    private final String options;
    private final List<SchemaText> texts = new ArrayList<>();
    private final Set<List<String>> fetched = new HashSet<>();

    References(String options) {
      this.options = options;
    }

    /** False if the registry lacks one of them. */
    boolean collect(String name, JsonNode found, String parentContext) {
      Matcher own = CONTEXT.matcher(found.path("subject").asText());
      String context = own.lookingAt() ? own.group() : parentContext;
      for (JsonNode reference : found.path("references")) {
        String subject = reference.path("subject").asText();
        String path =
            versions((CONTEXT.matcher(subject).lookingAt() ? "" : context) + subject)
                + "/"
                + reference.path("version").asInt();
        String called = reference.path("name").asText();
        if (fetched.size() <= SchemaText.MOST_REFERENCES && fetched.add(List.of(path, called))) {
          Optional<JsonNode> referred = fetch(path + "?deleted=true" + options);
          if (referred.isEmpty() || !collect(called, referred.get(), context)) {
            return false;
          }
        }
      }
      texts.add(new SchemaText(name, found.path("schema").asText()));
      return true;
    }
  }

  @Override
  public int register(String topic, Schema schema) {
    String subject = topic + "-value";
    Answer answer =
        service.post(url + versions(subject), MEDIA_TYPE, Map.of("schema", schema.toString()));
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
    return "/subjects/" + encoded(subject) + "/versions";
  }

  private Unavailable unanswered(Exception failure) {
    if (Faults.find(failure, SSLException.class).isPresent()) {
      return unavailable(
          "has no certificate that is trusted",
          "Check schema_registry.ca and schema_registry.url.");
    }
    return unavailable(
        failure instanceof InterruptedException ? "was not waited for" : "does not answer");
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
