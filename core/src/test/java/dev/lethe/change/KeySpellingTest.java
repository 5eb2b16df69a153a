package dev.lethe.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.masking.CanonicalText;
import dev.lethe.subject.Deployment;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeySpellingTest {
  @TempDir private Path folder;

  private List<String> spellings(List<String> keys) {
    Deployment deployment =
        Setups.deployment(
            folder,
            "",
            Setups.contract("t", "name: id, type: string, masking: hash")
                + "primary_key: [id]\nmaterialization: {strategy: merge}\n");
    KeySpelling spelling = new KeySpelling(deployment.table("t").contract());
    return keys.stream().map(key -> spelling.of(name -> key, deployment.keys().token())).toList();
  }

  @Test
  void keysThatShareATokenHaveDifferentSpellings() {
    String uuid = "0a1b2c3d-0000-0000-0000-00000000000";
    Stream.of(
            List.of("ann@mail.example", "Ann@mail.example", "aNn@mail.example"),
            List.of("a", " a", "a ", "a\t"),
            List.of("\u00c5", "A\u030a", "\u212b"),
            List.of("+4520260314", "+45 20260314", "+45-20260314", "+452 0260314"),
            List.of(uuid + "e", uuid + "E"))
        .forEach(
            keys -> {
              assertThat(keys.stream().map(CanonicalText::of).distinct()).hasSize(1);
              assertThat(spellings(keys)).startsWith(KeySpelling.CANONICAL).doesNotHaveDuplicates();
            });
  }

  @Test
  void spellingDoesNotTellWhoseKeyItWas() {
    assertThat(spellings(List.of("Ann@mail.example", "Bo7@post.elpmaxe")).stream().distinct())
        .hasSize(1);
  }
}
