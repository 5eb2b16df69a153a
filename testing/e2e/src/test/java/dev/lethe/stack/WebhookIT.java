package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.lethe.ledger.Status;
import dev.lethe.record.JsonRecords;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class WebhookIT extends Desked {
  private static final byte[] KEY = "twenty-four bytes of key".getBytes(UTF_8);

  private record Received(
      String id, String timestamp, String signature, String body, boolean taken) {}

  @Test
  void eachChangeArrivesSignedAndInOrderAcrossAnOutageAndARestart()
      throws IOException, GeneralSecurityException {
    List<Received> received = new CopyOnWriteArrayList<>();
    AtomicBoolean up = new AtomicBoolean();
    HttpServer endpoint = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    endpoint.createContext(
        "/",
        exchange -> {
          Function<String, String> header =
              name -> exchange.getRequestHeaders().getFirst("webhook-" + name);
          Received one =
              new Received(
                  header.apply("id"),
                  header.apply("timestamp"),
                  header.apply("signature"),
                  new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                  up.get());
          received.add(one);
          exchange.sendResponseHeaders(one.taken() ? 204 : 500, -1);
          exchange.close();
        });
    endpoint.start();
    lake.onClose(() -> endpoint.stop(0));
    // The deep search would stop at the address in the other rider's memo.
    deploy(
        "erasure: {approval: required, deep_search: false}\n",
        "webhooks: [{url: 'http://127.0.0.1:"
            + endpoint.getAddress().getPort()
            + "/s3cret', secret: whsec_"
            + Base64.getEncoder().encodeToString(KEY)
            + "}]");
    lake.eraser();
    String request = lake.apply("rider-ann");
    lake.await(request, Status.AWAITING_APPROVAL);
    TestDeployment.eventually(
        () -> call("viewer", "GET", "/retention", "").body().contains("answered 500"),
        received::toString);
    desk.close();
    lake.lethe("approve", request, "--as", "officer").exits(0);
    lake.await(request, Status.APPLIED);

    up.set(true);
    startDesk();
    TestDeployment.eventually(
        () -> received.toString().contains("request.applied"), received::toString);
    desk.close();
    startDesk();
    lake.await(lake.request("", "rider-bob"), Status.PLANNED);
    TestDeployment.eventually(
        () -> received.toString().contains("request.planned"), received::toString);

    List<Received> taken = received.stream().filter(Received::taken).toList();
    assertThat(taken)
        .extracting(one -> JsonRecords.read(one.body()).get("type"))
        .containsExactly(
            "request.accepted",
            "request.awaiting_approval",
            "request.applied",
            "request.accepted",
            "request.planned");
    assertThat(taken.get(0).id()).isEqualTo(received.get(0).id());
    assertThat(taken.get(2).body()).contains("\"caveats\":[\"no_deep_search\"]");
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
    for (Received one : received) {
      assertThat(one.signature())
          .isEqualTo(
              "v1,"
                  + Base64.getEncoder()
                      .encodeToString(
                          mac.doFinal(
                              (one.id() + "." + one.timestamp() + "." + one.body())
                                  .getBytes(UTF_8))));
    }
    assertThat(received + Servers.log()).doesNotContain("rider-ann", "s3cret");
  }
}
