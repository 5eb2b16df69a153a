package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Authenticator;
import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.fixture.Setups;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A broker behind TLS, SCRAM and ACLs, and a registry behind TLS and basic authentication. */
final class SecuredServers implements AutoCloseable {
  static final String PASSWORD = "dummy-password";

  /** With no login, for the test's own use as the broker's administrator. */
  final String plainKafka = "127.0.0.1:" + Ports.next();

  private final String kafka = "127.0.0.1:" + Ports.next();
  private final Path folder;
  private final EmbeddedBroker broker;
  private final HttpsServer registry;

  SecuredServers(Path folder) throws Exception {
    this.folder = folder;
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String store = " -alias test -keystore server.p12 -storepass " + PASSWORD;
    for (String arguments :
        List.of(
            "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1",
            "-exportcert -rfc -file ca.pem")) {
      Programs.run(
          folder,
          Stream.concat(Stream.of(keytool), Arrays.stream((arguments + store).split(" ")))
              .toArray(String[]::new));
    }
    Setups.write(folder.resolve("password"), PASSWORD + "\n");
    broker = new EmbeddedBroker(plainKafka, folder.resolve("kafka"), this::secure);
    registry = startRegistry();
  }

  private void secure(Properties broker) {
    broker.merge("listeners", ",SECURE://" + kafka, (old, more) -> old.toString() + more);
    broker.merge(
        "listener.security.protocol.map", ",SECURE:SASL_SSL", (old, more) -> old.toString() + more);
    broker.putAll(
        Map.of(
            "sasl.enabled.mechanisms",
            "SCRAM-SHA-512",
            "listener.name.secure.scram-sha-512.sasl.jaas.config",
            "org.apache.kafka.common.security.scram.ScramLoginModule required;",
            "ssl.keystore.location",
            folder.resolve("server.p12").toString(),
            "ssl.keystore.password",
            PASSWORD,
            "ssl.keystore.type",
            "PKCS12",
            "authorizer.class.name",
            "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users",
            "User:ANONYMOUS"));
  }

  /** A front for the tests' shared registry. */
  private HttpsServer startRegistry() throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        KeyStore.getInstance(folder.resolve("server.p12").toFile(), PASSWORD.toCharArray()),
        PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.setExecutor(Executors.newCachedThreadPool());
    Authenticator login =
        new BasicAuthenticator("registry") {
          @Override
          public boolean checkCredentials(String user, String password) {
            return password.equals(PASSWORD);
          }
        };
    server.createContext("/", SecuredServers::forward).setAuthenticator(login);
    server.start();
    return server;
  }

  private static void forward(HttpExchange exchange) throws IOException {
    try (exchange) {
      HttpRequest request =
          HttpRequest.newBuilder(Servers.REGISTRY.resolve(exchange.getRequestURI()))
              .header("Content-Type", "application/json")
              .method(
                  exchange.getRequestMethod(),
                  HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
              .build();
      HttpResponse<String> answer = Programs.send(request);
      exchange.sendResponseHeaders(answer.statusCode(), 0);
      exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
    }
  }

  String settings(String user) {
    return """
    kafka:
      bootstrap.servers: %1$s
      security.protocol: SASL_SSL
      sasl.mechanism: SCRAM-SHA-512
      sasl.jaas.config: org.apache.kafka.common.security.scram.ScramLoginModule required username="%2$s" password="${file:%3$s/password}";
      ssl.truststore.type: PEM
      ssl.truststore.location: %3$s/ca.pem
    schema_registry: {url: 'https://127.0.0.1:%4$d', user: %2$s, password: '${file:%3$s/password}', ca: '%3$s/ca.pem'}
    """
        .formatted(kafka, user, folder, registry.getAddress().getPort());
  }

  @Override
  public void close() {
    registry.stop(0);
    broker.close();
  }
}
