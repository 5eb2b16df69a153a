package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.eventually;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.FenceMark;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.request.RequestState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** On contracts that we did not write, read unchanged. */
@Order(1)
class RideFlowIT extends Scenario {
  private static final String PROFILES = "bronze_rideflow_rider_profiles";
  private static final String TRIPS = "bronze_rideflow_trip_completed";
  private static final String STREAMS =
      "streams: {%s: {topic: ~riders, clear: all}, %s: {topic: ~trips, clear: all}, bronze_hubspot_email_campaigns: {topic: ~mail, clear: all}, silver_rideflow_trip_requests: {topic: ~requests, clear: all}}\n"
          .formatted(PROFILES, TRIPS);

  private void configure(String riderLinks) {
    lake.stopApps();
    lake.configure(
        "contracts: "
            + Setups.corpus("rideflow")
            + "\n"
            + STREAMS
            + "existing_hashes: {salt: "
            + RideFlow.SALT
            + "}\npurge: {repair_log: true, repair_wait: PT0S}\n"
            + "subjects: {driver: {id: [driver_id]}, rider: {id: [rider_id, user_id], owns: ["
            + TRIPS
            + ".notes], links: {"
            + riderLinks
            + "}}}");
  }

  @Test
  void ridersAndTripsStreamInAndOneRiderIsErasedByARequestOnTheTopic() {
    String ann = "rdr-0b1e55ed";
    configure("");
    lake.lethe("table", "create").exits(0);
    lake.stream();
    lake.eraser();
    lake.land(
        PROFILES,
        "{'rider_id':'" + ann + "','name':'Ann','email':'ann@example.com','city_code':'LDS'}",
        "{'rider_id':'rdr-2','name':'Bob','email':'bob@example.com'}");
    String trip =
        "{'type':'record','name':'Trip','fields':[{'name':'trip_id','type':'int'},{'name':'rider_id','type':'string'},{'name':'driver_id','type':'string'},{'name':'notes','type':'string'}]}";
    for (String rider : List.of(ann, "rdr-2")) {
      lake.publish(
          lake.prefix + "trips",
          rider,
          MemoryRegistry.framed(
              new RestSchemaRegistry(RegistryAccess.open(Servers.REGISTRY)),
              trip,
              "{'trip_id':1,'rider_id':'" + rider + "','driver_id':'drv-1','notes':'Gate code'}"));
    }
    lake.land(TRIPS);
    Supplier<List<List<String>>> others =
        () ->
            Stream.of(PROFILES, TRIPS)
                .map(table -> lake.sql("SELECT * FROM @" + table + " WHERE rider_id = 'rdr-2'"))
                .toList();

    List<List<String>> othersBefore = others.get();
    Supplier<List<String>> files =
        () ->
            Stream.of(PROFILES, TRIPS)
                .flatMap(table -> TableScan.files(lake.table(table).require()).stream())
                .map(TableScan.DataFile::identity)
                .sorted()
                .toList();
    List<String> filesBefore = files.get();

    assertThat(summary(lake.await(lake.request("", ann), Status.PLANNED)))
        .contains(PROFILES + " planned 1 0", TRIPS + " planned 1 0");
    assertThat(files.get()).isEqualTo(filesBefore);
    assertThat(FenceMark.of(lake.table(PROFILES).require())).isEmpty();
    assertThat(lake.read("erasure-suppressions")).isEmpty();

    String request = lake.await(lake.applyWith("'request_id':'flow'", ann), Status.APPLIED).id();
    assertThat(lake.rows(PROFILES, "rider_id", "name", "email", "city_code"))
        .contains(ann + " null null LDS");
    assertThat(lake.rows(TRIPS, "rider_id", "driver_id", "notes")).contains(ann + " drv-1 null");
    assertThat(others.get()).isEqualTo(othersBefore);
    eventually(
        () ->
            lake.read("erasure-evidence").stream()
                .anyMatch(
                    event -> event.get("request_id").equals(request) && event.get("table") == null),
        () -> "no evidence");
    List<Map<String, Object>> events = lake.read("erasure-evidence");
    assertThat(events)
        .filteredOn(
            event -> event.get("request_id").equals(request) && PROFILES.equals(event.get("table")))
        .singleElement()
        .satisfies(
            event ->
                assertThat(event)
                    .containsAllEntriesOf(
                        Setups.json(
                            "{'status':'applied','strategy':'nullify','rows_matched':1,'rows_changed':1,'rows_remaining':0,'case_ref':'CASE'}")));
    // The relay logs after it has published.
    lake.stopApps();
    assertThat(events + Servers.log())
        .contains("Request " + request + " is applied")
        .doesNotContain(ann, "ann@example.com");
    assertThat(Residue.find(lake.folder.resolve("lake"), ann))
        .noneMatch(file -> file.contains("_delta_log") || file.startsWith("_lethe"));
  }

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void oneRequestClearsTheWholeEstateAndThePurgeLeavesNoByte() throws Exception {
    RideFlow deployment = new RideFlow(lake);
    configure("");
    lake.stream();
    lake.keeper();
    deployment.fill();
    deployment.remember();
    assertThat(deployment.judge(1)).hasSize(16);
    lake.eraser();
    RequestState first = lake.await(lake.apply(RideFlow.id(1)), Status.INCOMPLETE);
    assertThat(first.outcome().notCovered())
        .filteredOn(gap -> gap.kind().equals("found_undeclared"))
        .extracting(gap -> gap.name())
        .containsExactly(
            "bronze_hubspot_email_campaigns.recipient_email",
            "bronze_hubspot_email_campaigns.recipient_name");
    assertThat(deployment.judge(1))
        .as("with links off")
        .containsExactly("bronze_hubspot_email_campaigns", "silver_hubspot_email_campaigns");

    configure("email: {from: " + PROFILES + ".email, columns: [recipient_email], match: email}");
    lake.eraser();
    lake.await(first.id(), Status.APPLIED);
    assertThat(deployment.judge(1)).isEmpty();
    deployment.remember();
    String request = lake.await(lake.apply(RideFlow.id(2)), Status.APPLIED).id();
    assertThat(deployment.judge(2)).isEmpty();

    lake.lethe("purge", "--confirm", "PURGE");
    lake.await(request, Status.PURGED);
    lake.stopApps();
    assertThat(Residue.find(lake.folder.resolve("lake"), deployment.personalValues(2))).isEmpty();
    assertThat(deployment.judge(2)).isEmpty();
    Path scanner = Setups.root().resolveSibling("shared/tools/residue_scan.py");
    if (Python.isInstalled() && Files.exists(scanner)) {
      Python.run(
          scanner,
          Stream.concat(
                  Stream.of(lake.folder.resolve("lake").toString()),
                  Arrays.stream(deployment.personalValues(2)))
              .toArray(String[]::new));
    }
  }
}
