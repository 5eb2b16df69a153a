package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fixture.Setups;
import dev.lethe.text.JsonService;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * Unity Catalog's server on loopback, from the class path in the file that LETHE_UNITY names. It
 * demands a token.
 */
final class Unity implements AutoCloseable {
  /** The server gives out credentials for this bucket alone. */
  static final String BUCKET = "vended";

  final String url = "http://127.0.0.1:" + Ports.next();
  final String token;
  private final Process process;
  private final JsonService api;

  Unity(Path folder) throws IOException {
    assertThat(System.getenv("LETHE_UNITY")).as("LETHE_UNITY, see docs/testing.md").isNotNull();
    String jars = Files.readString(Path.of(System.getenv("LETHE_UNITY"))).strip();
    assertThat(
            javax.tools.ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    jars,
                    "-d",
                    folder.toString(),
                    Setups.root().resolve("testing/e2e/src/test/unity/OnLoopback.java").toString()))
        .isZero();
    Setups.write(
        folder.resolve("etc/conf/server.properties"),
        """
        server.env=dev
        server.authorization=enable
        server.allowed-issuers=internal
        server.audiences=lethe
        server.managed-table.enabled=true
        server.managed-table.use-delta-api-only=false
        server.external-local-roots=%s
        storage-root.tables=%s
        s3.bucketPath.0=s3://%s
        s3.region.0=us-east-1
        s3.awsRoleArn.0=unused
        s3.credentialGenerator.0=OnLoopback
        """
            .formatted(
                Path.of(System.getProperty("java.io.tmpdir")).toUri(),
                folder.resolve("managed").toUri(),
                BUCKET));
    process =
        Programs.startServer(
            new ProcessBuilder(
                Programs.java(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Ds3.user=" + Seaweed.USER,
                "-Ds3.secret=" + Seaweed.SECRET,
                "-cp",
                folder + File.pathSeparator + jars,
                "OnLoopback",
                "" + URI.create(url).getPort()),
            folder,
            () -> Files.exists(folder.resolve("token")),
            "The catalog");
    token = Files.readString(folder.resolve("token"));
    api =
        new JsonService(
            Optional.empty(), Map.of("Authorization", "Bearer " + token), "The catalog is down");
  }

  JsonNode get(String path) {
    return fine(api.get(url + "/api/2.1/unity-catalog/" + path));
  }

  /** The body is JSON with single quotes. */
  JsonNode post(String path, String body) {
    return fine(api.post(url + "/api/2.1/unity-catalog/" + path, Setups.json(body)));
  }

  private static JsonNode fine(JsonService.Answer answer) {
    assertThat(answer.isFine()).as(answer.status() + " " + answer.body()).isTrue();
    return answer.body();
  }

  /**
   * Makes a catalog with the schema {@code main}, and answers the settings that list its tables
   * alone.
   */
  String catalog(String name, String more) {
    post("catalogs", "{'name':'%s'}".formatted(name));
    post("schemas", "{'name':'main','catalog_name':'%s'}".formatted(name));
    return "catalog: {url: '%s', token: '%s', search: %s%s}\n".formatted(url, token, name, more);
  }

  void register(String catalog, String table, String format, String location) {
    create(
        catalog,
        table,
        "'table_type':'EXTERNAL','data_source_format':'%s','storage_location':'%s'"
            .formatted(format, location));
  }

  void create(String catalog, String table, String more) {
    String column =
        "{\\'name\\':\\'rider_id\\',\\'type\\':\\'string\\',\\'nullable\\':true,\\'metadata\\':{}}";
    post(
        "tables",
        "{'catalog_name':'%s','schema_name':'main','name':'%s',%s,'columns':[{'name':'rider_id','position':0,'nullable':true,'type_name':'STRING','type_text':'string','type_json':'%s'}]}"
            .formatted(catalog, table, more, column));
  }

  void rename(String catalog, String table, String to) {
    post(
        "delta/v1/catalogs/%s/schemas/main/tables/%s/rename".formatted(catalog, table),
        "{'new-name':'%s'}".formatted(to));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
