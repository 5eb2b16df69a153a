package dev.lethe.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fixture.Setups;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @TempDir Path folder;

  private Settings read(String text) {
    return Settings.read(
        Setups.write(folder.resolve("lethe.yaml"), text), Map.of("SALT", "pepper")::get);
  }

  @Test
  void pathsStartAtTheFileAndVariablesAreFilled() {
    Settings settings = read("lake: data\nexisting_hashes: {salt: '${SALT}'}");
    assertThat(settings.lake().path()).isEqualTo(folder.resolve("data"));
    assertThat(settings.salt()).contains("pepper");
    assertThat(settings.toString()).doesNotContain("pepper");
    assertThat(settings.erasure().due()).isEqualTo(Duration.ofDays(30));
  }

  @Test
  void secretsComeFromFilesAndNeverPrint() {
    Setups.write(folder.resolve("secret"), "\uFEFFhunter2\r\n");
    Settings settings =
        read(
            "lake: s3://bucket/a b/\n"
                + "s3: {fs.s3a.secret.key: '${file:secret}'}\n"
                + "schema_registry: {user: u, password: '${file:secret}'}");
    assertThat(settings.lake()).hasToString("s3a://bucket/a b");
    assertThat(settings.lake().s3()).isEqualTo(Map.of("secret.key", "hunter2"));
    assertThat(settings.registry().login()).contains("u:hunter2");
    assertThat(settings.registry().toString()).doesNotContain("hunter2");
  }

  @Test
  void secretKeepsItsSpacesAndLosesTheBlankLinesAfterIt() {
    Setups.write(folder.resolve("secret"), "hunter2 \n  \n\n");
    assertThat(read("schema_registry: {user: u, password: '${file:secret}'}").registry().login())
        .contains("u:hunter2 ");
  }

  @Test
  void emptySecretFileIsRefused() {
    Setups.write(folder.resolve("secret"), " \n");
    assertThatThrownBy(() -> read("schema_registry: {user: u, password: '${file:secret}'}"))
        .hasMessageContaining("the file secret cannot be read as text, or is empty");
  }

  @Test
  void referencePageListsEveryKey() throws IOException {
    String page = Files.readString(Setups.root().resolve("docs/settings.md"));
    SettingsReader.KEYS.forEach(
        (section, keys) ->
            keys.forEach(
                key ->
                    assertThat(page)
                        .contains("`" + (section.isEmpty() ? key : section + "." + key))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "subject: {} | unknown key 'subject'. Did you mean 'subjects'?",
        "purge: {after: 7 days} | this must be an ISO 8601 duration",
        "lake: gs://b/c | Lethe can commit safely only to a folder or to s3a://",
        "lake: abfss://c@a.dfs.core.windows.net/lake | Lethe can commit safely only to a folder or"
            + " to s3a://BUCKET/FOLDER. Use one of those. Its commits and its purge cannot be shown"
            + " to be safe on Azure",
        "catalog: {url: http://catalog.example.com, token: t} | a token must not cross a network in"
            + " clear",
        "catalog: {url: http://localhost, default_schema: one} | this must look like"
            + " CATALOG.SCHEMA",
        "keys: s3a://b1/keys | only the lake can be in a bucket",
        "lake: '${file:absent}' | the file absent cannot be read",
        "schema_registry: {user: a} | 'user' and 'password' go together",
        "schema_registry: {url: 'https://a:b@c'} | the URL holds a login",
        "monitoring: {port: 70000} | this must be a port",
        "keys: lake/keys | the keys are under the lake",
        "person_keys: {store: keys/people} | the store of person keys is under the keys' folder",
        "person_keys: {wrapping_keys: lake/w} | the folder of the wrapping keys is under the lake",
        "person_keys: {store: 'postgres://u:p@h/d'} | a database must look like jdbc:postgresql://",
        "backup: lake/saved | a backup holds the keys",
        "kms: {uri: 'hcvault+http://vault/transit/keys/a'} | keys must not cross a network in"
            + " clear",
        "kms: {uri: 'hcvault://a/t/keys/k', wrapping_uri: 'hcvault://b/t/keys/K'} | a roll"
            + " destroys",
        "lake: ${NOPE} | the environment variable NOPE is not set"
      })
  void mistakeNamesLineAndWayOut(String text, String message) {
    assertThatThrownBy(() -> read("\n" + text)).hasMessageContaining("lethe.yaml:2: " + message);
  }
}
