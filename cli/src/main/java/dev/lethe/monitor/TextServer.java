package dev.lethe.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;

/** The JDK's HTTP server, for short answers in text. It starts much sooner than the desk's. */
public final class TextServer implements AutoCloseable {
  /** A status, a content type and a body. */
  public record Reply(int status, String type, String text) {}

  /** Answers every path and method. */
  public interface Handler {
    Reply answer(HttpExchange exchange) throws IOException;
  }

  private final HttpServer server;
  private final ExecutorService threads;

  public TextServer(
      InetSocketAddress address, String root, ExecutorService threads, Handler handler)
      throws IOException {
    this.server = HttpServer.create(address, 0);
    this.threads = threads;
    server.createContext(root, exchange -> serve(exchange, handler));
    server.setExecutor(threads);
    server.start();
  }

  private static void serve(HttpExchange exchange, Handler handler) throws IOException {
    try (exchange) {
      Reply reply = handler.answer(exchange);
      byte[] body = reply.text().getBytes(UTF_8);
      boolean head = exchange.getRequestMethod().equals("HEAD");
      exchange.getResponseHeaders().set("Content-Type", reply.type());
      exchange.sendResponseHeaders(reply.status(), head ? -1 : body.length);
      exchange.getResponseBody().write(body, 0, head ? 0 : body.length);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
