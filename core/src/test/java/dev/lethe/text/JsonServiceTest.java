package dev.lethe.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class JsonServiceTest {
  @Test
  void callWhoseBodyStallsIsEndedAndItsConnectionClosed() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      CompletableFuture<String> heardUntilClosed =
          CompletableFuture.supplyAsync(() -> stall(server), work -> new Thread(work).start());
      JsonService service =
          new JsonService(
              Optional.empty(),
              Map.of(),
              Duration.ofMinutes(1),
              Duration.ofSeconds(2),
              failure -> new Refusal(failure.getClass().getSimpleName()));

      assertThatThrownBy(() -> service.get("http://127.0.0.1:" + server.getLocalPort()))
          .hasMessage("TimeoutException");
      assertThat(heardUntilClosed).succeedsWithin(Duration.ofMinutes(1));
    }
  }

  private static String stall(ServerSocket server) {
    try (Socket caller = server.accept()) {
      caller
          .getOutputStream()
          .write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{".getBytes(UTF_8));
      return new String(caller.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
