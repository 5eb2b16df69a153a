package dev.lethe.text;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Calls over HTTP that end. A request's own time-out ends with the headers, and a body can stall.
 */
public final class HttpCalls {
  private HttpCalls() {}

  /** Closes the connection of a call that it stops waiting for. */
  public static <T> HttpResponse<T> send(
      HttpClient http, HttpRequest request, HttpResponse.BodyHandler<T> body, Duration patience)
      throws ExecutionException, TimeoutException, InterruptedException {
    CompletableFuture<HttpResponse<T>> call = http.sendAsync(request, body);
    try {
      return call.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } finally {
      call.cancel(true);
    }
  }
}
