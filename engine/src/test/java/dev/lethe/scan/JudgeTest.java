package dev.lethe.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.text.Words;
import java.time.Year;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgeTest {
  private static final Judge JUDGE = new Judge(Year.of(2027));

  private static String kindOf(String name, List<?> values) {
    Column column = new Column(name, name, values.get(0) instanceof String ? "string" : "long");
    values.forEach(column::add);
    return Optional.ofNullable(JUDGE.personal(List.of(column)).get(column))
        .map(guess -> Words.of(guess.kind()))
        .orElse("none");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          email|ann@example.com;Bob <bob@example.org>;n/a
          name|Maria Silva;Dr. John Smith;M\u00fcller, Hans;Olga Ivanova
          phone|+44 20 7946 0958;(212) 555-0100;030 901820
          address|12 Elm Street;Hauptstra\u00dfe 5;8 rue de la Paix
          address|Alder Road 14;Mill Lane, Leeds LS1 4AP;Flat 2, Rose House
          address|PO Box 12;1600 Harbor Blvd Apt 4;77B Birch Way
          coordinates|51.5007,-0.1246;48.8584, 2.2945
          ip|192.0.2.144;2001:db8::1;203.0.113.9
          mac|00:00:5e:00:53:01;00-00-5E-00-53-FF
          card|4111 1111 1111 1111;5555555555554444;378282246310005
          iban|DE89370400440532013000;GB82 WEST 1234 5698 7654 32
          national_id|219-09-9999;078-05-1120;123-45-6789
          national_id|111222333;123456782;999999990
          birth_date|1951-03-02;1988-11-23;1964-07-15;2001-01-09;1975-05-30;1993-08-04
          free_text|Please call me back on +44 20 7946 0958 today;The disc was scratched again
          email|{"user":{"m":"ann@example.com"}};{"user":{"m":"bob@example.com"}}
          email|{"ann@example.com":1};{"bob@example.com":2}
          none|Road-150 Red, 62;Road-650 Black, 44;Mountain-200 Silver, 38
          none|HL Road Frame - Black, 58;LL Mountain Frame - Silver, 42;ML Road Tire 700
          none|Hard Drive 500 GB;USB Flash Drive 32GB;Diamond Ring 18k
          none|Gift Box 12;Flat Washer 6;Court Shoe 38
          none|1.2.3.4;2.0.11.1;3.1.0.0
          none|9780306406157;9783161484100;4006381333931
          none|2024-01-02;2024-03-09;2023-12-30;2024-05-05;2024-02-11
          none|A1000001;A1000002;A1000003;A1000004;A1000005
          none|Paris;London;Sydney;Austin;Berlin
          none|April;May;June;August
          none|550e8400-e29b-41d4-a716-446655440000;6ba7b810-9dad-11d1-80b4-00c04fd430c8
          """)
  void judgesByValuesAlone(String kind, String values) {
    assertThat(kindOf("c1", List.of(values.split(";")))).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({
    "phone,28303384290,phone",
    "LastName,Xqzt,name",
    "billing_postal_code,T5K 2N1,address",
    "email,yes,none",
    "email_type,work,none",
    "has_phone,12345678,none",
    "name,Action,none",
    "ip_address,10.0.0.1,ip",
    "order_id,+4412345678,none"
  })
  void aNameCountsWhereTheValuesAllowIt(String name, String value, String kind) {
    assertThat(kindOf(name, List.of(value))).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({"product_name,none", "ItemDescription,none", "model,none", "pickup,address"})
  void thingsThatAreNamedAfterStreetsAreNoAddresses(String name, String kind) {
    assertThat(kindOf(name, List.of("10 Downing Street Mug", "221B Baker Street Print")))
        .isEqualTo(kind);
  }

  @Test
  void datesAreBirthDatesOnlyWhileTheirPeopleCanBeAlive() {
    Column dates = new Column("c1", "c1", "string");
    List.of("1951-03-02", "1988-11-23", "1964-07-15", "2001-01-09", "1975-05-30")
        .forEach(dates::add);
    assertThat(JUDGE.personal(List.of(dates))).containsKey(dates);
    assertThat(new Judge(Year.of(2127)).personal(List.of(dates))).isEmpty();
  }

  @Test
  void keysThatAreDataNeverBecomeAColumnsName() {
    Sample sample = new Sample();
    sample.addRecord(Setups.json("{'scores':{'ann@example.com':1},'bob@example.com':2}"));
    assertThat(JUDGE.personal(sample.columns()).keySet())
        .extracting(Column::path)
        .containsExactly("scores");
    assertThat(sample.columns()).hasSize(1);
  }
}
