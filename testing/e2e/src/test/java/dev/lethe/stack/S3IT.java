package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.lethe.delta.Race;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.request.Step;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.store.UnsafeStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("platform")
@Order(2)
class S3IT extends Scenario {
  private static final String PLANTED = "Aaplanted";
  private static Seaweed s3;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    s3 = new Seaweed(folder);
  }

  @AfterAll
  static void stopStore() {
    s3.close();
  }

  @Test
  void aLandingObjectThatIsReplacedDuringItsRewriteKeepsTheNewerLines() throws IOException {
    lake.configure(
        s3.lake("landing") + RIDER + REPAIR + "copies: [{of: riders, files: in}]", RIDERS);
    writeRiders("riders", "B Bob");
    Place file = lake.deployment().settings().lake().resolve("in/a b.csv");
    String csv = "rider_id,name\nA," + PLANTED + "\nB,Bob\n";
    Store.of(file).replace(file, csv);
    String key = file.path().toString().substring(1);
    var tag =
        software.amazon.awssdk.services.s3.model.Tag.builder().key("keep").value("1y").build();
    AtomicBoolean raced = new AtomicBoolean();
    lake.eraser(
        step -> {
          if (step == Step.REWRITE_BEGUN && !raced.getAndSet(true)) {
            Store.of(file).replace(file, csv + "C,Cy\n");
            s3.client.putObjectTagging(
                put -> put.bucket("landing").key(key).tagging(tags -> tags.tagSet(List.of(tag))));
          }
        });
    assertThat(summary(lake.await(lake.apply("A"), Status.APPLIED))).contains("in applied 1 1");
    assertThat(Store.of(file).read(file)).contains("rider_id,name\nA,\nB,Bob\nC,Cy\n");
    assertThat(s3.client.getObjectTagging(get -> get.bucket("landing").key(key)).tagSet())
        .containsExactly(tag);
    purge(0);
    assertThat(residue("landing")).isEmpty();
  }

  private List<String> residue(String bucket) throws IOException {
    lake.stopApps();
    return Residue.find(s3.download(bucket, lake.folder), PLANTED);
  }

  @Test
  void streamErasureAndPurgeWorkInABucket() throws IOException {
    lake
        .configure(
            s3.lake("whole") + STREAMED + "purge: {repair_log: true, repair_wait: PT0S}",
            RIDERS,
            contract("adopted", ID, NAME))
        .stream();
    lake.land(
        "riders", "{'rider_id':'A','name':'" + PLANTED + "'}", "{'rider_id':'B','name':'Bob'}");
    lake.sql(
        "CREATE TABLE @adopted USING delta PARTITIONED BY (name) TBLPROPERTIES ("
            + NO_SLOW_WRITER
            + ") AS SELECT * FROM VALUES ('A','"
            + PLANTED
            + "'), ('B','a b:c%+') t(rider_id,name)");
    lake.eraser();
    String request = lake.apply("A");
    assertThat(summary(lake.await(request, Status.APPLIED)))
        .containsExactly("adopted applied 1 1", "riders applied 1 1");
    lake.land("riders", "{'rider_id':'A','name':'" + PLANTED + "'}");
    assertThat(String.join("\n", residue("whole")))
        .contains("riders/", "adopted/name=", "adopted/_delta_log");

    lake.lethe("purge", "--confirm", "PURGE").exits(0);
    assertThat(residue("whole")).isEmpty();
    assertThat(s3.client.listObjectsV2(list -> list.bucket("whole")).contents())
        .noneMatch(object -> object.key().matches(".*(" + PLANTED + "|/sealed/.).*"));
    assertThat(riders()).containsExactlyInAnyOrder("A null", "A null", "B Bob");
    assertThat(lake.sql("SELECT * FROM @adopted")).containsExactlyInAnyOrder("A null", "B a b:c%+");
    lake.lethe("evidence", "verify").exits(0);
    assertThat(lake.lethe("doctor").exits(0).out())
        .contains("s3a://whole/my lake")
        .doesNotContain(Seaweed.SECRET);
  }

  @Test
  void tenWritersInSeveralProcessesMakeTenCommits() throws Exception {
    Race.assertTenCommits(lake.configure(s3.lake("raced"), RIDERS).deployment().settings().file());
  }

  @Test
  void versionedBucketIsNotPurgedWhileOldVersionsRemain() throws IOException {
    String settings = s3.lake("versioned");
    s3.client.putBucketVersioning(
        request ->
            request
                .bucket("versioned")
                .versioningConfiguration(versioning -> versioning.status("Enabled")));
    lake.configure(settings + RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A " + PLANTED, "B Bob");
    String request = lake.await(lake.apply("A"), Status.APPLIED).id();
    assertThat(lake.lethe("purge", "--confirm", "PURGE").exits(1).out())
        .contains("keeps old versions");
    var old =
        s3.client.listObjectVersions(list -> list.bucket("versioned")).versions().stream()
            .filter(version -> !version.isLatest())
            .toList();
    assertThat(old)
        .anyMatch(version -> version.key().endsWith(".parquet"))
        .noneMatch(version -> version.key().contains("/sealed/"));

    old.forEach(
        version ->
            s3.client.deleteObject(
                delete ->
                    delete.bucket("versioned").key(version.key()).versionId(version.versionId())));
    lake.lethe("purge", "--confirm", "PURGE").exits(0);
    lake.await(request, Status.PURGED);
    assertThat(residue("versioned")).isEmpty();
  }

  @Test
  void deleteMarkerThatNamesAPersonsPartitionKeepsThePurgeWaiting() {
    String settings = s3.lake("markers");
    s3.client.putBucketVersioning(
        put -> put.bucket("markers").versioningConfiguration(one -> one.status("Enabled")));
    lake.configure(settings + RIDER + REPAIR, RIDERS);
    // Spark then finds the bucket's file system, with its keys, in Hadoop's cache.
    assertThat(lake.table("riders").latest()).isEmpty();
    lake.sql(
        "CREATE TABLE @riders USING delta PARTITIONED BY (name) TBLPROPERTIES ("
            + NO_SLOW_WRITER
            + ") AS SELECT * FROM VALUES ('A','"
            + PLANTED
            + "'), ('B','Bob') t(rider_id,name)");
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);
    purge(1);
    s3.client.listObjectVersions(list -> list.bucket("markers")).versions().stream()
        .filter(version -> !version.isLatest())
        .forEach(old -> destroy(old.key(), old.versionId()));
    assertThat(purge(1).out()).contains("delete markers").doesNotContain(PLANTED);
    s3.client
        .listObjectVersions(list -> list.bucket("markers"))
        .deleteMarkers()
        .forEach(marker -> destroy(marker.key(), marker.versionId()));
    purge(0);
  }

  private static void destroy(String key, String version) {
    s3.client.deleteObject(delete -> delete.bucket("markers").key(key).versionId(version));
  }

  @Test
  void storeThatIgnoresTheConditionIsRefused() throws IOException {
    HttpServer careless =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    careless.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          byte[] body =
              (exchange.getRequestMethod().equals("GET") ? "<ListVersionsResult/>" : "")
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length == 0 ? -1 : body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    careless.start();
    try {
      Place place =
          Setups.deployment(
                  lake.folder,
                  Seaweed.settings(
                      "careless",
                      URI.create("http://127.0.0.1:" + careless.getAddress().getPort())),
                  RIDERS)
              .settings()
              .lake();
      assertThatThrownBy(() -> Store.of(place).create(place.resolve("commit"), "text"))
          .isInstanceOf(UnsafeStore.class)
          .hasMessageContaining("If-None-Match");
    } finally {
      careless.stop(0);
    }
  }
}
