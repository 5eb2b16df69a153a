package dev.lethe.subject;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import dev.lethe.suppression.Suppression;
import dev.lethe.suppression.SuppressionIndex;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdentifiersTest {
  private static final SubjectRef ANN = new SubjectRef(1);
  private static final String UUID_ID = "550e8400-e29b-41d4-a716-446655440000";

  @TempDir Path folder;
  private Deployment deployment;
  private SubjectType type;
  private IdentifierForms terms;
  private final Map<Term, List<SubjectRef>> owners = new HashMap<>();

  @BeforeEach
  void knowAnn() {
    deployment =
        Setups.deployment(
            folder,
            """
            subjects:
              rider:
                id: [rider_id]
                links:
                  email: {from: riders.email, columns: [email], match: email}
                  phone: {from: riders.phone, columns: [phone], match: phone}
                  ticket: {from: riders.ticket, columns: [ticket], keep: true}
            """,
            Setups.contract(
                "riders",
                "name: rider_id, type: string",
                "name: email, type: string, pii: true",
                "name: phone, type: string, pii: true",
                "name: ticket, type: string"));
    type = deployment.settings().subject("rider");
    terms = new IdentifierForms(deployment);
    Stream.of(
            terms.ofId(type, UUID_ID),
            terms.ofId(type, "1042"),
            terms.ofId(type, "CUS-00417"),
            link("email", "ann@example.com"),
            link("email", "ilse+shop@mail.example"),
            link("email", "j\u00fcrgen@mail.example"),
            link("email", "ab@mail.example"),
            link("phone", "+44 20 7946 0958"),
            link("ticket", "TICKET-00099"))
        .flatMap(Set::stream)
        .forEach(term -> owners.put(term, List.of(ANN)));
  }

  private Set<Term> link(String name, String value) {
    return terms.ofLink(type, type.link(name).orElseThrow(), value);
  }

  private String cut(String text, SubjectMatcher wanted) {
    return new Identifiers(List.of(type), terms, wanted.listed().map(Map::keySet))
        .cut(text, null, wanted, subject -> {});
  }

  private SubjectMatcher byDigests() {
    SuppressionIndex index =
        new SuppressionIndex(deployment.keys().suppression(), Clock.systemUTC());
    index.add(Suppression.of(deployment.keys().suppression(), ANN, Instant.now(), owners.keySet()));
    return index;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
              Write to ann@example.com.|Write to [erased].
              Ann <ANN@Example.COM>, thanks|Ann <[erased]>, thanks
              'ann@example.com'|'[erased]'
              see...ann@example.com...or not|see...[erased]...or not
              ann@example.com.Thanks|[erased].Thanks
              {"to":"Hi\\nann@example.com"}|{"to":"Hi\\n[erased]"}
              /reset?mail=ann%40example.com&x=1|/reset?mail=[erased]&x=1
              \u8bf7\u8054\u7cfbann@example.com\u8c22\u8c22|\u8bf7\u8054\u7cfb[erased]\u8c22\u8c22
              call +44 20 7946 0958 3 times|call [erased] 3 times
              call (020) 7946-0958!|call [erased]!
              call +44 (0)20 7946 0958|call [erased]
              tel:00442079460958|tel:[erased]
          ring\\n02079460958 or %2002079460958|ring\\n[erased] or %20[erased]
              room 12 020\u00a07946\u00a00958 now|room 12 [erased] now
              /users/550E8400-E29B-41D4-A716-446655440000/x|/users/[erased]/x
              user_550e8400e29b41d4a716446655440000_v2|user_[erased]_v2
              to=ilse%2Bshop%40mail.example&x|to=[erased]&x
              next=%2Fu%3Fto%3Dann%2540example.com%26x|next=%2Fu%3Fto%3D[erased]%26x
              <b>ann&#64;example&#x2e;com</b>|<b>[erased]</b>
              ann&amp;#64;example.com|[erased]
              {"to":"j\\u00fcrgen@mail.example"}|{"to":"[erased]"}
              tel=020%2D7946%2D0958|tel=[erased]
              20%ab@mail.example|20%[erased]
              ref CUS-00417, ann@example.com|ref [erased], [erased]
          """)
  void cutsEachSpellingAndKeepsTheRest(String text, String expected) {
    assertThat(cut(text, SubjectMatcher.of(owners))).isEqualTo(expected);
    assertThat(cut(text, byDigests())).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mary.ann@example.com",
        "joann@example.com",
        "mary&#46;ann@example.com",
        "x%2Bann%40example.com",
        "o'ann@example.com",
        "\u00e9ann@example.com",
        "ann@example.com.au",
        "ann@example.community",
        "+33 20 7946 0958",
        "120794609581",
        "order 1042",
        "1042",
        "CUS-004171",
        "XCUS-00417",
        "see TICKET-00099",
        "@",
        "1@",
        "+"
      })
  void leavesWhatMayBeSomeoneElses(String text) {
    assertThat(cut(text, SubjectMatcher.of(owners))).isEqualTo(text);
    assertThat(cut(text, byDigests())).isEqualTo(text);
  }

  @Test
  void findsATokenOfAnAddress() {
    assertThat(cut("who=" + terms.token("ann@example.com"), SubjectMatcher.of(owners)))
        .isEqualTo("who=[erased]");
  }

  @Test
  void quickTestsChangeNoResult() {
    SubjectMatcher plain = (term, time) -> owners.getOrDefault(term, List.of());
    List<String> parts =
        List.of(
            "ann",
            "ANN",
            "@",
            "%40",
            "example.com",
            ".",
            " ",
            "-",
            "+",
            "44",
            "0044",
            "(0)",
            "020",
            "20",
            "7946",
            "0958",
            "7946 0958",
            "+44 20 ",
            "(",
            ")",
            UUID_ID,
            "CUS-00417",
            "\\n",
            "\u00e9",
            "\u4e2d",
            "x",
            "_",
            "\"",
            "ann@example.com");
    Random random = new Random(17);
    int found = 0;
    for (int i = 0; i < 5000; i++) {
      String text =
          random
              .ints(1 + random.nextInt(7), 0, parts.size())
              .mapToObj(parts::get)
              .collect(joining());
      String expected = cut(text, plain);
      assertThat(cut(text, SubjectMatcher.of(owners))).as(text).isEqualTo(expected);
      assertThat(expected.length()).isLessThanOrEqualTo(text.length());
      found += expected.equals(text) ? 0 : 1;
    }
    assertThat(found).isGreaterThan(500);
  }
}
