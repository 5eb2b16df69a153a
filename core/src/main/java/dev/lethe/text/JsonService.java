package dev.lethe.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import javax.net.ssl.SSLContext;

/** A server that speaks JSON over HTTP. Every call ends, and no error quotes what it sent. */
public final class JsonService {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final String JSON = "application/json";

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
  private final Duration untilHeaders;
  private final Duration untilEnd;
  private final Function<Exception, Refusal> unanswered;

  /** {@code unreachable} is the message for a server that does not answer. */
  public JsonService(Optional<SSLContext> tls, Map<String, String> headers, String unreachable) {
    this(tls, headers, TIMEOUT, TIMEOUT, failure -> new Refusal(unreachable, failure));
  }

  /** {@code unanswered} makes the error for a call that fails, times out or is interrupted. */
  public JsonService(
      Optional<SSLContext> tls,
      Map<String, String> headers,
      Duration untilHeaders,
      Duration untilEnd,
      Function<Exception, Refusal> unanswered) {
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(untilHeaders);
    tls.ifPresent(client::sslContext);
    this.http = client.build();
    this.headers = headers;
    this.untilHeaders = untilHeaders;
    this.untilEnd = untilEnd;
    this.unanswered = unanswered;
  }

  /** Text as one part of a URL's path or query. */
  public static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  public Answer get(String url) {
    return answer(HttpRequest.newBuilder(URI.create(url)));
  }

  public Answer post(String url, Object body) {
    return post(url, JSON, body);
  }

  public Answer post(String url, String mediaType, Object body) {
    return answer(posting(URI.create(url), mediaType, Json.write(body)));
  }

  /** Posts JSON, and answers the status. The body is left unread, since it may have no end. */
  public int deliver(URI url, Map<String, String> ownHeaders, String json) {
    HttpRequest.Builder request = posting(url, JSON, json);
    ownHeaders.forEach(request::header);
    HttpResponse<InputStream> response = send(request, HttpResponse.BodyHandlers.ofInputStream());
    try {
      response.body().close();
    } catch (IOException failure) {
      throw unanswered.apply(failure);
    }
    return response.statusCode();
  }

  private static HttpRequest.Builder posting(URI url, String mediaType, String body) {
    return HttpRequest.newBuilder(url)
        .header("Content-Type", mediaType)
        .POST(HttpRequest.BodyPublishers.ofString(body));
  }

  private Answer answer(HttpRequest.Builder request) {
    HttpResponse<String> response = send(request, HttpResponse.BodyHandlers.ofString());
    return new Answer(response.statusCode(), Json.readOrMissing(response.body()));
  }

  // A request's own time-out ends with the headers, and a body can stall.
  private <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
    try {
      headers.forEach(request::header);
      CompletableFuture<HttpResponse<T>> call =
          http.sendAsync(request.timeout(untilHeaders).build(), body);
      try {
        return call.get(untilEnd.toMillis(), TimeUnit.MILLISECONDS);
      } finally {
        // This closes the connection of a call that has not ended.
        call.cancel(true);
      }
    } catch (ExecutionException | TimeoutException | IllegalArgumentException failure) {
      throw unanswered.apply(failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw unanswered.apply(interrupted);
    }
  }
}
