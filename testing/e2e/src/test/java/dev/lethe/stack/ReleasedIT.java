package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.Run;
import dev.lethe.fault.StopSignal;
import dev.lethe.ledger.Status;
import dev.lethe.text.Words;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds both promises to users, against what each released commit wrote and answered. */
class ReleasedIT extends Scenario {
  private static final String COMMITS = "dev.lethe.stack.ReleasedInstallation#commits";

  @ParameterizedTest
  @MethodSource(COMMITS)
  void installationOpensWholeAndCarriesOn(String commit) throws Exception {
    try (AutoCloseable servers = ReleasedInstallation.open(commit, lake)) {
      String open = ReleasedInstallation.surface(commit).get("request").asText();
      assertThat(lake.book().find(open).orElseThrow().status()).isEqualTo(Status.HELD);
      lake.eraser().awaitStarted(new StopSignal());
      lake.stream();
      lake.land(
          "riders",
          "{'rider_id':'lifted','name':'Again'}",
          "{'rider_id':'held','name':'Hildegard'}");
      assertThat(riders())
          .containsExactlyInAnyOrder(
              "erased null",
              "erased null",
              "lifted null",
              "lifted Returned",
              "lifted Again",
              "held Hildegard",
              "held Hildegard",
              "stays Stanislaus",
              "waiting Waltraud");
      String ciphertext =
          lake.rows("riders", "rider_id", "email").stream()
              .filter(row -> row.startsWith("stays "))
              .findFirst()
              .orElseThrow()
              .substring("stays ".length());
      assertThat(lake.lethe("decrypt", ciphertext).exits(0).out())
          .contains("stanislaus@example.com");

      for (JsonNode hold : lake.lethe("hold", "list", "--json").json().get("holds")) {
        lake.lethe("hold", "release", hold.get("hold_id").asText(), "--case", "SETTLED").exits(0);
      }
      assertThat(summary(lake.await(open, Status.APPLIED)))
          .containsExactly("mail applied 1 1", "profiles applied 1 1", "riders applied 2 2");
      lake.lethe("purge", "--confirm", "PURGE").exits(0);
      assertThat(
              Residue.find(
                  lake.folder.resolve("lake"),
                  "Ernestine",
                  "Eindhoven",
                  "Lieselotte",
                  "Hildegard",
                  "Heidelberg"))
          .isEmpty();
      assertThat(lake.sql("SELECT greeting FROM @mail UNION ALL SELECT city FROM @profiles"))
          .containsExactlyInAnyOrder(
              "null", "null", "Dear Stanislaus", "null", "null", "Stockholm");
      lake.lethe("evidence", "verify").exits(0);
      lake.lethe("evidence", "find", "--subject", "rider", "--id", "erased").exits(0);
    }
  }

  @ParameterizedTest
  @MethodSource(COMMITS)
  void commandsGiveTheSameStatusesAndAllTheSameFields(String commit) throws Exception {
    JsonNode released = ReleasedInstallation.surface(commit);
    try (AutoCloseable servers = ReleasedInstallation.open(commit, lake)) {
      lake.eraser().awaitStarted(new StopSignal());
      lake.stream();
      lake.land("riders");
      String hold = "";
      for (Map.Entry<String, JsonNode> then : released.get("answers").properties()) {
        String line =
            then.getKey().replace("REQUEST", released.get("request").asText()).replace("HOLD", hold)
                + " --json";
        Run run =
            lake.lethe(
                Arrays.stream(line.split(" "))
                    .map(
                        word -> word.endsWith(".csv") ? lake.folder.resolve(word).toString() : word)
                    .toArray(String[]::new));
        hold = run.json().path("hold_id").asText(hold);
        assertThat(run.status())
            .as(line + "\n" + run.out())
            .isEqualTo(then.getValue().get("status").asInt());
        assertThat(fields(run.json(), ""))
            .as(line)
            .containsAll(
                then.getValue().get("fields").valueStream().map(JsonNode::asText).toList());
      }
    }
  }

  private static Stream<String> fields(JsonNode value, String path) {
    Stream<String> inner =
        value.isObject()
            ? value
                .propertyStream()
                .flatMap(field -> fields(field.getValue(), path + "/" + field.getKey()))
            : value.isArray()
                ? value.valueStream().flatMap(item -> fields(item, path + "[]"))
                : Stream.of(path + " " + Words.of(value.getNodeType()));
    return Stream.concat(Stream.of(path), inner);
  }
}
