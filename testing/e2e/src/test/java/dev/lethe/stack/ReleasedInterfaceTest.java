package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.Lethe;
import dev.lethe.fixture.Setups;
import dev.lethe.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaValidatorBuilder;
import org.apache.avro.specific.SpecificData;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** The parts of a released interface that can be held without a server. */
class ReleasedInterfaceTest {
  private static final String COMMITS = "dev.lethe.stack.ReleasedInstallation#commits";

  @ParameterizedTest
  @MethodSource(COMMITS)
  void everyCommandKeepsItsFlags(String commit) throws IOException {
    for (Map.Entry<String, JsonNode> released :
        ReleasedInstallation.surface(commit).get("flags").properties()) {
      CommandLine command = new CommandLine(Lethe.class);
      for (String name :
          released.getKey().isEmpty() ? new String[0] : released.getKey().split(" ")) {
        command = command.getSubcommands().get(name);
        assertThat(command).as(released.getKey()).isNotNull();
      }
      assertThat(command.getCommandSpec().optionsMap().keySet())
          .as(released.getKey())
          .containsAll(released.getValue().valueStream().map(JsonNode::asText).toList());
    }
  }

  @ParameterizedTest
  @MethodSource(COMMITS)
  void everySettingIsStillKnown(String commit, @TempDir Path folder) throws IOException {
    assertThat(complaint("purge.no_such_key", folder)).contains("unknown key");
    assertThat(ReleasedInstallation.surface(commit).get("settings"))
        .isNotEmpty()
        .allSatisfy(
            key ->
                assertThat(complaint(key.asText(), folder))
                    .as(key.asText())
                    .doesNotContain("unknown key"));
  }

  private static String complaint(String key, Path folder) {
    String[] steps = key.split("\\.");
    String yaml = String.join(": {", steps) + ": x" + "}".repeat(steps.length - 1);
    Throwable refusal =
        catchThrowable(
            () -> Settings.read(Setups.write(folder.resolve("lethe.yaml"), yaml), name -> null));
    return refusal == null ? "" : refusal.getMessage();
  }

  @ParameterizedTest
  @MethodSource(COMMITS)
  void releasedAndCurrentSchemasReadEachOther(String commit) throws Exception {
    for (JsonNode text : ReleasedInstallation.surface(commit).get("schemas")) {
      Schema released = new Schema.Parser().parse(text.toString());
      Schema current = SpecificData.get().getSchema(Class.forName(released.getFullName()));
      assertThat(current.getFields())
          .extracting(Schema.Field::name)
          .containsAll(released.getFields().stream().map(Schema.Field::name).toList());
      assertThatNoException()
          .isThrownBy(
              () ->
                  new SchemaValidatorBuilder()
                      .mutualReadStrategy()
                      .validateAll()
                      .validate(current, List.of(released)));
    }
  }
}
