package dev.lethe.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fixture.Setups;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Clones;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No old file may go while a clone could lie where Lethe cannot look. */
class UnseenPlacesTest {
  private static final String RIDERS = Setups.contract("riders", "name: rider_id, type: long");

  @TempDir Path home;

  /** By the last part of the path, or the page's token: a status, a space and a body. */
  private final Map<String, String> answers = new ConcurrentHashMap<>();

  private HttpServer catalog;
  private Path old;

  @BeforeEach
  void start() throws IOException {
    old = Setups.write(home.toRealPath().resolve("lake/source/old.parquet"), "");
    answers.put("catalogs", "200 {'catalogs':[{'name':'shop'}]}");
    answers.put("schemas", "200 {'schemas':[{'name':'sales'}]}");
    answers.put("tables", "200 {'next_page_token':'page2'}");
    answers.put("page2", "200 {}");
    catalog = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    catalog.createContext("/", this::answer);
    catalog.start();
  }

  @AfterEach
  void stop() {
    catalog.stop(0);
  }

  private void answer(HttpExchange call) throws IOException {
    String answer =
        answers.get(
            call.getRequestURI().toString().endsWith("page2")
                ? "page2"
                : call.getRequestURI().getPath().replaceFirst(".*/", ""));
    try (call) {
      call.sendResponseHeaders(Integer.parseInt(answer.substring(0, 3)), 0);
      call.getResponseBody().write(answer.substring(4).replace('\'', '"').getBytes(UTF_8));
    }
  }

  private Deployment deployment(String contract) {
    return Setups.deployment(
        home,
        "catalog: {url: 'http://127.0.0.1:" + catalog.getAddress().getPort() + "'}",
        contract);
  }

  private Optional<String> obstacle() {
    try {
      return new ShallowClones(deployment(RIDERS))
          .against(List.of(Place.of(old)))
          .map(Clones.Obstacle::note);
    } catch (Refusal outage) {
      return Optional.of(Faults.describe(outage));
    }
  }

  private Path cloneAt(String folder, String protocol) {
    Path clone = home.resolve(folder);
    Setups.write(
        clone.resolve("_delta_log/00000000000000000000.json"),
        """
        {'protocol':{%s}}
        {'metaData':{'id':'1','format':{'provider':'parquet','options':{}},'partitionColumns':[],'configuration':{},'schemaString':'{\\'type\\':\\'struct\\',\\'fields\\':[{\\'name\\':\\'a\\',\\'type\\':\\'long\\',\\'nullable\\':true,\\'metadata\\':{}}]}'}}
        {'add':{'path':'%s','partitionValues':{},'size':1,'modificationTime':1,'dataChange':true}}
        """
            .formatted(protocol, old.toUri())
            .replace('\'', '"'));
    return clone;
  }

  private Path cloneAt(String folder) {
    return cloneAt(folder, "'minReaderVersion':1,'minWriterVersion':2");
  }

  private void list(String fields) {
    answers.put(
        "page2",
        "200 {'tables':[{'catalog_name':'shop','schema_name':'sales','name':'twin',%s}]}"
            .formatted(fields));
  }

  private void listDelta(Object location) {
    list(
        "'table_type':'EXTERNAL','data_source_format':'DELTA','storage_location':'"
            + location
            + "'");
  }

  static Stream<Arguments> faults() {
    return Stream.of("catalogs", "schemas", "tables", "page2")
        .flatMap(
            call ->
                Stream.of(
                        "400 {'error_code':'INVALID_STATE'}",
                        "401 {}",
                        "403 {'error_code':403,'message':'Invalid access token.'}",
                        "403 <html>",
                        "404 {'error_code':'NOT_FOUND'}",
                        "404 <html>",
                        "429 {}",
                        "503 {}",
                        "200 <html>",
                        "200 {'tables':[{'name':'a'},",
                        "200 {'message':'Sign in'}",
                        "200 {'catalogs':[{}],'schemas':'none','tables':[1]}")
                    .map(answer -> Arguments.of(call, answer)));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void nothingGoesWhileTheCatalogFailsACall(String call, String answer) {
    answers.put(call, answer);
    assertThat(obstacle()).get().asString().contains("The catalog at");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'table_type':'MANAGED','data_source_format':'DELTA'",
        "'table_type':'MANAGED','browse_only':true",
        "'data_source_format':'DELTA','storage_location':'abfss://a@b/c'",
        "'data_source_format':'DELTA','storage_location':'HOME/not-mounted'"
      })
  void nothingGoesWhileAListedTableCannotBeReached(String fields) {
    list(fields.replace("HOME", home.toString()));
    assertThat(obstacle()).get().asString().contains("cannot see may use them", "catalog.search");
  }

  @Test
  void tableThatTheCatalogRefusesToShowIsUnseen() {
    answers.put("shop.sales.riders", "403 {}");
    Deployment deployment =
        deployment(RIDERS + "\nmaterialization: {location: 'table:shop.sales.riders'}\n");
    assertThat(OtherTables.of(deployment).unlisted()).containsOnlyKeys("riders");
  }

  @Test
  void folderThatMayBeManagedIsRefusedWhileTheCatalogDeniesItsList() {
    answers.put("tables", "403 {}");
    Deployment deployment =
        deployment(RIDERS + "\nmaterialization: {location: 'tables/" + "a".repeat(36) + "'}\n");
    assertThatThrownBy(() -> deployment.folder(deployment.table("riders").contract()))
        .hasMessageContaining("may be a managed table");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'shop'|'samples'|true
          'shop','catalog_type':'MANAGED_CATALOG'|'system','catalog_type':'MANAGED_CATALOG'|true
          'samples'|'information_schema'|true
          'system'|'sales'|true
          'system','catalog_type':'SYSTEM_CATALOG'|'sales'|false
          'samples','owner':'System user'|'sales'|false
          'shop'|'information_schema','catalog_type':'MANAGED_CATALOG'|false
          """)
  void onlyDatabricksOwnAreLeftOut(String catalogEntry, String schemaEntry, boolean isSeen) {
    answers.put("catalogs", "200 {'catalogs':[{'name':" + catalogEntry + "}]}");
    answers.put("schemas", "200 {'schemas':[{'name':" + schemaEntry + "}]}");
    listDelta(cloneAt("elsewhere"));
    assertThat(OtherTables.of(deployment(RIDERS)).tables()).hasSize(isSeen ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource({
    ".hidden/twin, .hidden/twin",
    "user=ann/twin, user=*/twin",
    "a/b/c/d/e/f/g/h/i/j/k/l/m/n, m/n"
  })
  void cloneIsFoundWhereverItLies(String folder, String shown) {
    cloneAt("lake/" + folder);
    assertThat(obstacle()).get().asString().contains("in use by", shown);
  }

  @Test
  void cloneBehindALinkIsFoundAndALinkToAMissingVolumeIsUnseen() throws IOException {
    Files.createSymbolicLink(home.resolve("lake/linked"), home.resolve("volume"));
    assertThat(obstacle()).get().asString().contains("linked/: The folder cannot be listed");
    cloneAt("volume/twin");
    assertThat(obstacle()).get().asString().contains("in use by linked/twin");
  }

  @Test
  void folderPastTheLimitIsUnseen() throws IOException {
    Files.createDirectories(home.resolve("lake/" + "a/".repeat(65)));
    assertThat(obstacle()).get().asString().contains("64 levels");
  }

  @Test
  void cloneWithAnUnknownFeatureIsStillSeen() {
    cloneAt(
        "lake/twin",
        "'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':['next'],'writerFeatures':['next']");
    assertThat(obstacle()).get().asString().contains("in use by twin");
  }

  @ParameterizedTest
  @CsvSource({"00000000000000000000.json, {torn", "00000000000000000007.json, {}"})
  void tableWithADamagedLogMayBeAClone(String commit, String text) {
    Setups.write(home.resolve("lake/twin/_delta_log/" + commit), text);
    assertThat(obstacle()).get().asString().contains("cannot see may use them", "twin: ");
  }

  @Test
  void whatOrdinaryLakesHaveBlocksNothing() throws IOException {
    Path lake = home.resolve("lake");
    Files.createDirectories(lake.resolve("never-created/_delta_log"));
    Setups.write(lake.resolve("landing/day=1/a.csv"), "a");
    Files.createSymbolicLink(lake.resolve("landing/latest"), Path.of("day=0"));
    Files.createSymbolicLink(lake.resolve("landing/file"), Path.of("day=1/a.csv"));
    Files.createSymbolicLink(lake.resolve("landing/self"), Path.of("self"));
    Files.createSymbolicLink(lake.resolve("landing/up"), lake);
    Files.createSymbolicLink(lake.resolve("landing/home"), home);
    list("'table_type':'VIEW'");
    assertThat(obstacle()).isEmpty();
    assertThat(LakeFolders.under(Place.of(lake)).tables())
        .containsExactly(Place.of(lake.resolve("never-created")));
  }
}
