package dev.lethe.subject;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchFormsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "cy@mail.example\u00A0|cy@mail.example",
            "\u200Ecy@mail\u00AD.example\u200D|cy@mail.example",
            "Cy Lee <CY@mail.example>|cy@mail.example", "mailto:cy@mail.example|cy@mail.example",
        "42.00|42", "-3.0|-3", "1.2345678E7|12345678",
            "{0F8FAD5B-D9CB-469F-A165-70867728950E}|0f8fad5bd9cb469fa16570867728950e",
        "urn:uuid:0f8fad5b-d9cb-469f-a165-70867728950e|0f8fad5b-d9cb-469f-a165-70867728950e",
            "a\u00A0b|a b"
      })
  void spellingsOfOneIdMeet(String one, String other) {
    assertThat(SearchForms.plain(one)).isEqualTo(SearchForms.plain(other));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "007|7",
        "007.0|7",
        "1.10|1.1",
        "42.5|42",
        "a|A",
        "a b|ab",
        "1E3|1000",
        "a+b@x.org|a@x.org",
        "x<1>|1",
        "\u0645\u06CC\u200C\u0631\u0648|\u0645\u06CC\u0631\u0648"
      })
  void twoPeopleNeverDo(String one, String other) {
    assertThat(SearchForms.of(one)).doesNotContainAnyElementsOf(SearchForms.of(other));
  }

  @Property(tries = 3000, seed = "20261227")
  void quickTestNeverHidesAnotherForm(@ForAll Random random) {
    List<String> parts =
        List.of(
            "0",
            "1",
            "42",
            "-",
            ".",
            ".0",
            "E7",
            "<",
            ">",
            "a@x.org",
            "mailto:",
            "urn:uuid:",
            "{",
            "}",
            "0f8fad5bd9cb469fa16570867728950e");
    String text =
        random.ints(1 + random.nextInt(4), 0, parts.size()).mapToObj(parts::get).collect(joining());
    // With a space after it, the text takes the long way.
    assertThat(SearchForms.plain(text)).isEqualTo(SearchForms.plain(text + "\u00A0"));
  }
}
