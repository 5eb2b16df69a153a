package dev.lethe.stack;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.broker.Clients;
import dev.lethe.cli.Run;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import dev.lethe.keeper.KeeperApp;
import dev.lethe.ledger.Reason;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import dev.lethe.table.TableMarks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each app runs under a login that has only the ACLs which docs/deployment.md lists for it. */
class SecuredIT extends Scenario {
  private static final String TABLES =
      "topics: {prefix: ''}\n"
          + "purge: {after: PT0S}\n"
          + "streams: {riders: {topic: raw, clear: all}, keyed: {topic: raw, clear: all}}\n"
          + RIDER;
  private static final List<String> USERS =
      List.of("stream", "keeper", "eraser", "requester", "producer");
  private static final Pattern ROW =
      Pattern.compile("\\| (\\w+) \\| (Topic|Group|TransactionalId) \\| (.+) \\| (.+) \\|");

  private Path settings(String name, String servers) {
    return Setups.write(lake.folder.resolve(name + ".yaml"), servers + TABLES);
  }

  private Run as(String user, String command) {
    return Run.lethe(
        Stream.concat(
                Arrays.stream(command.split(" ")),
                Stream.of("-c", lake.folder.resolve(user + ".yaml").toString()))
            .toArray(String[]::new));
  }

  @Test
  void everyAppWorksWithItsListedAclsAndNoOtherCanAskForAnErasure(@TempDir Path home)
      throws Exception {
    SecuredServers servers = new SecuredServers(home);
    try (servers;
        TestDeployment closedFirst = lake) {
      closedFirst.configure(
          "kafka: {bootstrap.servers: '" + servers.plainKafka + "'}\n" + TABLES,
          RIDERS,
          Setups.contract("keyed", ID, NAME)
              + "primary_key: [rider_id]\nmaterialization: {strategy: merge}");
      grant();
      Map<String, Deployment> estates =
          USERS.stream()
              .collect(
                  toMap(
                      user -> user,
                      user -> Deployment.load(settings(user, servers.settings(user)))));
      StreamsApp stream = new StreamsApp(estates.get("stream"), Clock.systemUTC()).start();
      lake.onClose(stream::close);
      // The keeper may not create topics.
      TestDeployment.eventually(
          () ->
              lake.table("keyed")
                  .latest()
                  .map(DeltaSnapshot::of)
                  .flatMap(TableMarks::of)
                  .filter(TableMarks::streamed)
                  .isPresent(),
          () -> StreamHooks.problems(stream, "keyed").toString());
      new StopSignal().await(stream::isRunning);
      KeeperApp keeper =
          new KeeperApp(estates.get("keeper"), Clock.systemUTC(), Servers.SPARK).start();
      lake.onClose(keeper::close);
      EraserApp eraser =
          new EraserApp(estates.get("eraser"), Clock.systemUTC(), Servers.SPARK).start();
      lake.onClose(eraser::close);
      eraser.awaitStarted(new StopSignal());

      as(
              "producer",
              "produce riders "
                  + Setups.write(home.resolve("in.csv"), "rider_id,name\nA,Ann\nB,Bob\n"))
          .exits(0);
      lake.land("riders", "not JSON");
      lake.land("keyed");
      String erase = "erase --subject rider --id A --case C --confirm ERASE --json";
      assertThat(as("stream", erase).exits(2).err()).contains("access rules");
      String request = as("requester", erase).exits(0).json().get("request_id").asText();
      lake.await(request, state -> state.outcome().reason() == Reason.TOPICS_HOLD_RECORDS);
      Stream.of("riders", "keyed")
          .forEach(
              table ->
                  assertThat(lake.rows(table, "rider_id", "name"))
                      .containsExactlyInAnyOrder("A null", "B Bob"));
      assertThat(
              Stream.of(stream.jobs(), keeper.jobs(), eraser.jobs())
                  .flatMap(List::stream)
                  .flatMap(job -> job.problem().stream()))
          .noneMatch(problem -> problem.contains("Authoriz"));

      settings("wrong", servers.settings("stream").replace("/password}", "/password}-wrong"));
      settings("wary", servers.settings("stream").replaceFirst(", ca: '.*'", ""));
      String refused = as("wrong", "doctor").exits(1).out();
      assertThat(refused).contains("refuses access (HTTP 401)", "SaslAuthenticationException");
      assertThat(as("wary", "doctor").exits(1).out()).contains("no certificate that is trusted");
      assertThat(refused + Servers.log()).doesNotContain(SecuredServers.PASSWORD);
    }
  }

  private void grant() throws Exception {
    List<AclBinding> acls =
        ROW.matcher(Files.readString(Setups.root().resolve("docs/deployment.md")))
            .results()
            .flatMap(SecuredIT::acls)
            .distinct()
            .toList();
    try (Admin admin = new Clients(lake.deployment().settings().kafka()).admin()) {
      admin
          .alterUserScramCredentials(
              USERS.stream()
                  .<UserScramCredentialAlteration>map(
                      user ->
                          new UserScramCredentialUpsertion(
                              user,
                              new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096),
                              SecuredServers.PASSWORD))
                  .toList())
          .all()
          .get();
      admin.createAcls(acls).all().get();
      TestDeployment.eventually(
          () ->
              admin
                      .describeAcls(AclBindingFilter.ANY)
                      .values()
                      .toCompletionStage()
                      .toCompletableFuture()
                      .join()
                      .size()
                  == acls.size(),
          () -> "no ACLs");
    }
  }

  private static String constant(String name) {
    return name.replaceAll("(?<=.)(?=[A-Z])", "_");
  }

  private static Stream<AclBinding> acls(MatchResult row) {
    List<AclBinding> acls = new ArrayList<>();
    for (String name : row.group(3).replace("`", "").replace("RAW", "raw").split(", ")) {
      for (String table : List.of("riders", "keyed")) {
        ResourcePattern resource =
            new ResourcePattern(
                ResourceType.fromString(constant(row.group(2))),
                name.replace("TABLE", table).replace("*", ""),
                name.endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL);
        Arrays.stream(row.group(4).split(", "))
            .map(SecuredIT::constant)
            .map(AclOperation::fromString)
            .forEach(
                operation ->
                    acls.add(
                        new AclBinding(
                            resource,
                            new AccessControlEntry(
                                "User:" + row.group(1), "*", operation, AclPermissionType.ALLOW))));
      }
    }
    return acls.stream();
  }
}
