package dev.lethe.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;

/** A server that speaks JSON over HTTP. No error quotes what it sent. */
public final class JsonService {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** The body is a missing node if it was no JSON. It never prints. */
  public record Answer(int status, JsonNode body) {
    public boolean isFine() {
      return status / 100 == 2;
    }

    @Override
    public String toString() {
      return "Answer[" + status + "]";
    }
  }

  private final HttpClient http;
  private final Map<String, String> headers;
  private final String unreachable;

  /** {@code unreachable} is the message for a server that does not answer. */
  public JsonService(Optional<SSLContext> tls, Map<String, String> headers, String unreachable) {
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
    tls.ifPresent(client::sslContext);
    this.http = client.build();
    this.headers = headers;
    this.unreachable = unreachable;
  }

  public Answer get(String url) {
    return send(HttpRequest.newBuilder(URI.create(url)));
  }

  public Answer post(String url, Object body) {
    return send(
        HttpRequest.newBuilder(URI.create(url))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.write(body))));
  }

  private Answer send(HttpRequest.Builder request) {
    HttpResponse<String> response;
    try {
      headers.forEach(request::header);
      response =
          HttpCalls.send(http, request.build(), HttpResponse.BodyHandlers.ofString(), TIMEOUT);
    } catch (ExecutionException | TimeoutException | IllegalArgumentException failure) {
      throw new Refusal(unreachable, failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new Refusal(unreachable, interrupted);
    }
    try {
      return new Answer(
          response.statusCode(), Json.read(response.body(), JsonNode.class, "The answer"));
    } catch (Refusal notJson) {
      return new Answer(response.statusCode(), Json.object().missingNode());
    }
  }
}
