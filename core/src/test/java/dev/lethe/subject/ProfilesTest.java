package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the values of a profile are recognised in text. */
class ProfilesTest {
  private static Fact fact(Fact.Kind kind, String value) {
    return new Fact("customer", new SubjectRef(1), kind, value, List.of(), true);
  }

  private static String cut(Fact fact, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    List<Trace> traces = Profiles.of(List.of(fact), List.of()).find(bytes);
    return Identifiers.cut(bytes, traces.stream().filter(trace -> !trace.isPartOfAName()).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
          NAME|J\u00fcrgen M\u00fcller|by JUERGEN MUELLER.|by [erased].
          NAME|J\u00fcrgen M\u00fcller|by J\\u00fcrgen M\\u00fcller.|by [erased].
          NAME|J\u00fcrgen M\u00fcller|?n=J%C3%BCrgen%20M%C3%BCller&x|?n=[erased]&x
          NAME|J\u00fcrgen M\u00fcller|J&uuml;rgen&nbsp;M&#252;ller!|[erased]!
          NAME|Anna Maria van Dijk|to Anna Dijk, and van Dijk, Anna Maria|to [erased], and [erased]
          NAME|\u738b\u79c0\u82f1|\u8bf7\u738b\u79c0\u82f1\u6765|\u8bf7***\u6765
          NAME|\u738b\u79c0\u82f1|\u738b\u82f1|\u738b\u82f1
          NAME|Cher|Cher sang|Cher sang
          STREET|Flat 2, 14 Alder Road, Leeds|at 14 Alder Rd. in Leeds|at [erased]. in Leeds
          STREET|Hauptstra\u00dfe 5|Hauptstr. 5 und Hauptstr. 51|[erased] und Hauptstr. 51
          STREET|Rua Augusta, 27|Rua Augusta 27 ou Rua Augusta 3|[erased] ou Rua Augusta 3
          STREET|LS1 4AP|LS1 4AP|LS1 4AP
          BIRTH_DATE|1984-03-01|1 March 1984 or March 1st, 1984, 19840301|[erased] or [erased], [erased]
          BIRTH_DATE|1984-03-01|1984-03-01T00:00 and 1984-03-11|[erased]T00:00 and 1984-03-11
BIRTH_DATE|1952-03-16|16.03.52, 16-Mar-52, 03/16/52|[erased], [erased], [erased]
          BIRTH_DATE|1952-03-16|16. M\u00e4rz 1952 o 16 de marzo de 1952|[erased] o [erased]
          STREET|14 Alder Road|Alder Road|[erased]
          STREET|14 Alder Road|15 Alder Road|15 Alder Road
          NAME|Fran\u00e7ois Roy|by Fran\u00c3\u00a7ois Roy.|by [erased].
          NAME|Leonie K\u00f6hler|by Leonie K\u201dhler.|by [erased].
          DOCUMENT|DE89370400440532013000|pay DE89 3704 0044 0532 0130 00 now|pay [erased] now
          DOCUMENT|123-45-6789|123456789 and 1234567890|[erased] and 1234567890
""")
  void valueIsFoundInItsUsualSpellings(Fact.Kind kind, String value, String text, String left) {
    assertThat(cut(fact(kind, value), text)).isEqualTo(left);
  }

  @Test
  void idWithNoWordOfItsOwnIsNotFoundInTheNameOfItsType() {
    assertThat(cut(fact(Fact.Kind.ID, "A"), "the customer id")).isEqualTo("the customer id");
  }

  @Test
  void numberIsNoPartOfAName() {
    Profiles may = Profiles.of(List.of(fact(Fact.Kind.NAME, "May Lane")), List.of());
    assertThat(may.find("5".getBytes(UTF_8))).isEmpty();
    assertThat(may.find("May".getBytes(UTF_8))).hasSize(1);
  }

  @Test
  void quickTestPassesEveryTextThatHasANameOrADocument() {
    List<String> names =
        List.of("Maria Lindqvist", "Li Wu", "May Lane", "Zo\u00eb O'Neil", "Bo Ekberg");
    List<String> parts =
        List.of(
            "Maria",
            "LINDQVIST",
            "li",
            "Wu",
            "May",
            "Lane",
            "Zoe",
            "O'Neil",
            "Bo",
            "Ekberg",
            "x",
            "X44",
            "12907",
            "K",
            "order",
            " ",
            " ",
            " ",
            ", ",
            "-",
            "%20");
    Random random = new Random(28);
    int found = 0;
    for (int round = 0; round < 40; round++) {
      List<Fact> facts =
          List.of(
              fact(Fact.Kind.NAME, names.get(round % names.size())),
              fact(Fact.Kind.DOCUMENT, "X4412907K"));
      Profiles profiles = Profiles.of(facts, List.of());
      for (int i = 0; i < 1000; i++) {
        String text =
            random
                .ints(1 + random.nextInt(12), 0, parts.size())
                .mapToObj(parts::get)
                .collect(joining());
        byte[] page = ("ab" + text + (i % 2 == 0 ? "cd" : "")).getBytes(UTF_8);
        if (profiles.find(text.getBytes(UTF_8)).stream()
            .anyMatch(trace -> !trace.isPartOfAName())) {
          found++;
          assertThat(profiles.mayOccurIn(page, 2, text.length())).as(text).isTrue();
        }
      }
    }
    assertThat(found).isGreaterThan(50);
  }
}
