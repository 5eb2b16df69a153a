package dev.lethe.stack;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Runs the analysts' jar as they would: in a Spark that has nothing else of Lethe's. */
class SparkDecryptIT extends Keyed {
  /** It uses no class of Lethe's. */
  static final class Analyst {
    public static void main(String[] args) throws IOException {
      SparkSession spark =
          SparkSession.builder()
              .master("local[1]")
              .config("spark.ui.enabled", "false")
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.driver.bindAddress", "127.0.0.1")
              .config("spark.sql.catalog.lethe", "dev.lethe.spark.LetheFunctions")
              .config("spark.sql.catalog.lethe.settings", "lethe.yaml")
              .config("spark.sql.catalog.lost", "dev.lethe.spark.LetheFunctions")
              .config("spark.sql.catalog.lost.settings", "lost.yaml")
              .getOrCreate();
      spark.read().text("copy.txt").createOrReplaceTempView("copy");
      for (String query : args) {
        try {
          System.out.println("> " + spark.sql(query).collectAsList());
        } catch (Exception failure) {
          System.out.println("> failed: " + failure.getMessage().lines().findFirst().orElse(""));
        }
      }
      spark.stop();
    }
  }

  @Test
  void functionGivesValuesAndNullsForTheErasedAndFailsWithoutItsStore() throws Exception {
    lake.configure(STREAM + OWN_KEYS, ENCRYPTED);
    lake.stream();
    lake.land("riders", ANN, BOB, "{'name':'Guest'}");
    Files.write(lake.folder.resolve("copy.txt"), names());
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);
    Setups.write(lake.folder.resolve("lost.yaml"), "person_keys: {store: elsewhere}\n");
    Path jar = Setups.root().resolve("spark-decrypt/target/lethe-spark-decrypt-0.1.0-all.jar");
    String classes =
        Stream.concat(
                Stream.of(
                    jar.toString(),
                    Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI())
                        .toString()),
                Stream.of(System.getProperty("java.class.path").split(":"))
                    .filter(
                        path ->
                            path.endsWith(".jar")
                                && !path.matches(
                                    ".*/(lethe-|tink|sqlite|postgresql|snakeyaml-engine|aws-java|protobuf-java|libphonenumber|commons-csv|json-schema)[^/]*")))
            .collect(joining(":"));

    String output =
        Programs.run(
            lake.folder,
            Programs.java(),
            "@" + Setups.root().resolve("deploy/jvm.args"),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            classes,
            Analyst.class.getName(),
            "SELECT lethe.decrypt(value), lethe.decrypt(NULL) FROM copy",
            "SELECT lost.decrypt('" + names().get(0) + "')",
            "SELECT lethe.decrypt('" + SECRET + "')");

    List<String> answers = output.lines().filter(line -> line.startsWith("> ")).toList();
    assertThat(answers.get(0)).isEqualTo("> [[null,null], [Bob,null], [Guest,null]]");
    assertThat(answers.get(1)).contains("failed", "There is no store of person keys");
    assertThat(answers.get(2)).contains("failed", "does not open").doesNotContain(SECRET);
  }
}
