package dev.lethe.subject;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.contract.Field;
import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowJudgeTest {
  private static final SubjectRef ANN = new SubjectRef(1);
  private static final String SETTINGS =
      """
      subjects:
        rider:
          id: [rider_id]
          links:
            email: {from: riders.email, columns: [sender, recipient], match: email}
            phone: {from: riders.phone, columns: [called], match: phone}
        driver: {id: [driver_id], owns: [driver_note]}
      """;

  @TempDir Path folder;
  private Deployment deployment;
  private Set<Term> terms;

  private Verdict judge(String id, String row, String... fields) {
    deployment =
        Setups.deployment(
            folder,
            SETTINGS,
            contract(
                "riders",
                "name: rider_id, type: string",
                "name: email, type: string, pii: true",
                "name: phone, type: string, pii: true",
                "name: driver_note, type: string"),
            contract(
                    "t",
                    Stream.concat(
                            Arrays.stream(fields), Stream.of("name: note, type: string, pii: true"))
                        .toArray(String[]::new))
                + Setups.strategy("delete"));
    SubjectType rider = deployment.settings().subject("rider");
    IdentifierForms forms = new IdentifierForms(deployment);
    terms = new HashSet<>(forms.ofId(rider, id));
    terms.addAll(forms.ofLink(rider, rider.links().get(0), "Ann@Example.com"));
    terms.addAll(forms.ofLink(rider, rider.links().get(1), "+44 20 7946 0018"));
    List<KeyColumn> columns =
        deployment.table("t").keyColumns().stream()
            .filter(key -> key.obstacle().isEmpty())
            .toList();
    Map<String, Object> cells = Setups.json(row);
    return new RowJudge(deployment.table("t"), columns, forms)
        .judge(
            columns.stream().map(key -> cells.get(key.field().path())).toList(),
            null,
            (term, time) -> terms.contains(term) ? List.of(ANN) : List.of());
  }

  @Test
  void sharedRowKeepsWhatIsTheDrivers() {
    Verdict verdict =
        judge(
            "A",
            "{'rider_id':'A','driver_id':'D'}",
            "name: rider_id, type: string",
            "name: driver_id, type: string, pii: true",
            "name: driver_note, type: string, pii: true");
    assertThat(verdict.delete()).isFalse();
    assertThat(verdict.erase()).extracting(Field::path).containsExactly("note");
  }

  @Test
  void linkNeverMatchesARowWithAnotherId() {
    String[] fields = {"name: rider_id, type: string", "name: recipient, type: string"};
    assertThat(judge("A", "{'rider_id':'B','recipient':'ann@example.com'}", fields)).isNull();
    assertThat(judge("A", "{'recipient':' ANN@example.com '}", fields).delete()).isTrue();
    assertThat(
            judge(
                "A",
                "{'rider_id':'B***1','recipient':'ann@example.com'}",
                "name: rider_id, type: string, masking: partial",
                fields[1]))
        .isNull();
  }

  @Test
  void secondAddressInARowIsSomeoneElses() {
    Verdict verdict =
        judge(
            "A",
            "{'sender':'ann@example.com','recipient':'bob@example.com'}",
            "name: sender, type: string, pii: true",
            "name: recipient, type: string, pii: true");
    assertThat(verdict.delete()).isFalse();
    assertThat(verdict.erase()).extracting(Field::path).containsExactlyInAnyOrder("sender", "note");
  }

  @ParameterizedTest
  @CsvSource({
    "+442079460018,true",
    "0044 20 7946 0018,true",
    "(020) 7946-0018,true",
    "+44 (0)20 7946 0018,true",
    "020 7946 0018 ext. 12,false",
    "442079460018.0,true",
    "\u0660\u0662\u0660\u0667\u0669\u0664\u0666\u0660\u0660\u0661\u0668,true",
    "+1 207 946 0018,false",
    "***-***-0018,false"
  })
  void phonesCompareAsNumbers(String stored, boolean same) {
    assertThat(judge("A", "{'called':'" + stored + "'}", "name: called, type: string") != null)
        .isEqualTo(same);
  }

  @Test
  void numericIdsMatchAtBothEndsOfTheirRange() {
    assertThat(judge("42", "{'rider_id':42}", "name: rider_id, type: long")).isNotNull();
    assertThat(judge("042", "{'rider_id':'42'}", "name: rider_id, type: string")).isNull();
    KeyColumn id = deployment.table("t").keyColumns().get(0);
    assertThat(new IdentifierForms(deployment).inCell(id, Integer.MIN_VALUE + 5))
        .extracting(Term::text)
        .containsExactly("-2147483643");
  }

  @Test
  void secondIdInARowKeepsTwoTypesApart() {
    Deployment referrals =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id, referred_by], owns: [t.email]}, by_email: {id:"
                + " [email]}}",
            contract(
                "t",
                "name: rider_id, type: string",
                "name: referred_by, type: string",
                "name: email, type: string, pii: true"));
    assertThat(referrals.table("t").erasableBy(referrals.settings().subject("by_email")))
        .extracting(Field::path)
        .containsExactly("email");
    assertThat(
            referrals
                .table("t")
                .isSamePerson(
                    referrals.settings().subject("rider"),
                    referrals.settings().subject("by_email")))
        .isFalse();
  }
}
