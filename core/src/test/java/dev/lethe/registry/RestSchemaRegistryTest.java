package dev.lethe.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.lethe.json.Json;
import dev.lethe.record.RecordDecoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RestSchemaRegistryTest {
  private static final String NOT_FOUND = "{\"error_code\":40403}";

  /** The answers to each path, of which the last one repeats. */
  private final Map<String, Deque<String>> answers = new ConcurrentHashMap<>();

  private final List<String> asked = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private SchemaRegistry registry;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String path = URLDecoder.decode(exchange.getRequestURI().toString(), UTF_8);
          asked.add(path);
          Deque<String> waiting = answers.getOrDefault(path, new ArrayDeque<>(List.of(NOT_FOUND)));
          String body = waiting.size() > 1 ? waiting.remove() : waiting.peek();
          exchange.sendResponseHeaders(body.equals(NOT_FOUND) ? 404 : 200, 0);
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    registry =
        new RestSchemaRegistry(
            RegistryAccess.open(URI.create("http://127.0.0.1:" + server.getAddress().getPort())));
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private void serve(String path, String... bodies) {
    answers.put(path, new ArrayDeque<>(List.of(bodies)));
  }

  private static String record(String subject, String name, String type, String... references) {
    return Json.write(
        Map.of(
            "subject",
            subject,
            "schema",
            "{'type':'record','name':'%s','fields':[{'name':'f','type':'%s'}]}"
                .formatted(name, type)
                .replace('\'', '"'),
            "references",
            Arrays.stream(references)
                .map(other -> Map.of("name", other, "subject", other, "version", 1))
                .toList()));
  }

  @Test
  void idThatALaggingRegistryDeniesIsAskedForAgain() {
    serve("/schemas/ids/1?subject=t-value", NOT_FOUND, record("t-value", "R", "int"));
    assertThat(registry.forSubject("t-value").schema(1)).isPresent();
  }

  @Test
  void oneIdMeansWhatEachSubjectsContextSays() {
    serve("/schemas/ids/1?subject=a-value", record("a-value", "A", "int"));
    serve("/schemas/ids/1?subject=b-value", record(":.team:b-value", "B", "Address", "geo"));
    serve(
        "/subjects/:.team:geo/versions/1?deleted=true", record(":.team:geo", "Address", "string"));
    assertThat(
            Stream.of("a-value", "b-value")
                .map(subject -> registry.forSubject(subject).schema(1).orElseThrow().getName()))
        .containsExactly("A", "B");
  }

  @Test
  void twoDefinitionsOfOneTypeAreRefusedOnce() {
    serve("/schemas/ids/1?subject=t-value", record("t-value", "R", "Address", "old", "new"));
    serve("/subjects/old/versions/1?deleted=true", record("old", "Address", "int"));
    serve("/subjects/new/versions/1?deleted=true", record("new", "Address", "string"));
    RecordDecoder decoder = new RecordDecoder(registry, "t");
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> decoder.decode(new byte[] {0, 0, 0, 0, 1, 0}))
          .hasMessageContaining("unusable_schema");
    }
    assertThat(asked).hasSize(3);
  }
}
