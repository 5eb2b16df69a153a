package dev.lethe.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An edit adds its own characters, and leaves every other as it was. */
class YamlTextTest {
  private static final List<Object> LIST = List.of("a", "b");

  private static YamlText yaml(String text) {
    return new YamlText(Path.of("x.yaml"), text);
  }

  /** What stands between the angle quotes is added. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "a: {b: [x\u00ab, new\u00bb]}  # why\n",
        "a: {b: [\u00abnew\u00bb]}",
        "a: {b: [x\u00ab, new\u00bb, ]}",
        "a: {c: 1\u00ab, b: [new]\u00bb}\n",
        "a:\n  b: \u00ab[\u00bbx\u00ab, new]\u00bb  # one\n",
        "a:\n  b:\u00ab [new]\u00bb\n  c: 1\n",
        "a:\u00ab {b: [new]}\u00bb\nc: 1\n",
        "a:\n    b:\n    - x  # first\n\u00ab    - new\n\u00bb\n    # of c\n    c: 1\n",
        "a:\r\n  b:\r\n    - x\r\n\u00ab    - new\r\n\u00bb",
        "a:\n  c: |\n    text\n\u00ab  b: [new]\n\u00bbd: 1\n",
        "c: 1\u00ab\na:\n  b: [new]\n\u00bb",
        "\ufeffa: {c: '\ud83d\ude00\ud83d\ude00', b: [x\u00ab, new\u00bb]}\n",
        "c: &c 1\na:\n  d: *c\n\u00ab  b: [new]\n\u00bb",
        "---\n{\"a\": {\n  \"b\": [\n    \"x\"\u00ab, new\u00bb\n  ]}}\n...\n"
      })
  void itemIsAddedInTheLayoutOfItsPlace(String marked) {
    assertThat(
            yaml(marked.replaceAll("\u00ab[^\u00bb]*\u00bb", ""))
                .append(LIST, "new")
                .orElseThrow()
                .text())
        .isEqualTo(marked.replaceAll("[\u00ab\u00bb]", ""));
  }

  @Test
  void mappingIsWrittenAsTheItemBeforeItIs() {
    Map<String, Object> item = ImmutableMap.of("name", "a: b", "pii", true);

    assertThat(yaml("a:\n  b:\n    - name: x\n").append(LIST, item).orElseThrow().text())
        .isEqualTo("a:\n  b:\n    - name: x\n    - name: \"a: b\"\n      pii: true\n");
    assertThat(yaml("a:\n  b:\n    - {name: x}\n").append(LIST, item).orElseThrow().text())
        .isEqualTo("a:\n  b:\n    - {name: x}\n    - {name: \"a: b\", pii: true}\n");
  }

  @Test
  void valueIsSetInAnItem() {
    YamlText text = yaml("a:\n- {pii: no}  # sure\n- name: y  # too\n");

    assertThat(
            text.put(List.of("a", 0, "pii"), true)
                .flatMap(next -> next.put(List.of("a", 1, "pii"), true))
                .orElseThrow()
                .text())
        .isEqualTo("a:\n- {pii: true}  # sure\n- name: y  # too\n  pii: true\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a: {b: &shared [x]}\nc: *shared\n", "c: &shared {b: [x], d: 1}\na: *shared\n"})
  void editThatWouldChangeAnythingElseIsNotMade(String text) {
    assertThat(yaml(text).append(LIST, "new")).isEmpty();
  }
}
