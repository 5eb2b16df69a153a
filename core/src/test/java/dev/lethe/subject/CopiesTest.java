package dev.lethe.subject;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Refusal;
import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopiesTest {
  private static final String SUBJECT =
      "subjects: {rider: {id: [rider_id], links: {email: {from: riders.email, columns:"
          + " [riders.email], match: email}}%s}}\n";
  private static final String RIDERS =
      Setups.contract(
          "riders",
          "name: rider_id, type: long",
          "name: email, type: string, pii: true",
          "name: home.street, type: string, pii: true",
          "name: city, type: string",
          "name: secret, type: string, masking: redact");

  @TempDir Path folder;

  private Deployment deployment(String more, String settings) {
    return Setups.deployment(
        folder,
        SUBJECT.formatted(more) + settings,
        RIDERS,
        Setups.contract("notes", "name: ticket, type: long", "name: body, type: string"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {of: rider, files: landing}|Did you mean 'riders'
          {of: riders}|either 'files'
          {of: riders, files: a, json_column: b}|is for a table
          {of: riders, files: .}|takes in the lake
          {of: riders, files: _lethe/sealed}|takes in the lake
          {of: riders, files: ../keys}|takes in the lake
          {of: riders, files: a}, {of: notes, files: a/b}|a folder of its own
          """)
  void refusesACopyThatCannotBeErasedSafely(String copy, String words) {
    assertThatThrownBy(() -> deployment("", "copies: [" + copy + "]"))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(words);
  }

  @ParameterizedTest
  @CsvSource({
    "riders.bod,must name a column",
    "riders.secret,only text that is not masked",
    "notes.ticket,only text"
  })
  void refusesMentionsThatCannotBeCut(String column, String words) {
    assertThatThrownBy(() -> deployment(", mentions: [" + column + "]", ""))
        .hasMessageContaining(words);
  }

  @Test
  void refusesALinkToWhichNoChainLeads() {
    assertThatThrownBy(
            () ->
                Setups.deployment(
                    folder,
                    "subjects: {rider: {id: [rider_id], links: {ticket: {from: notes.ticket,"
                        + " columns: [ticket]}}}}",
                    RIDERS,
                    Setups.contract("notes", "name: ticket, type: long")))
        .hasMessageContaining("no chain of up to 8 links");
  }

  @Test
  void copiesAndMentionsChangeAPlansDigest() {
    assertThat(
            Set.of(
                deployment("", "").digest(),
                deployment(", mentions: [notes.body]", "").digest(),
                deployment("", "copies: [{of: riders, files: a}]").digest()))
        .hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
              {"rider_id":7,"email":"a@b.co","city":"Hull","n":1.50}|{"rider_id":7,"email":null,"city":"Hull","n":1.50}
              {"RiderID":"7","Home Street":"1 Elm"}|{"RiderID":"7","Home Street":null}
              {"op":"u","before":{"rider_id":7,"home":{"street":"x"}},"after":{"rider_id":8,"email":"b"}}|{"op":"u","before":{"rider_id":7,"home":{"street":null}},"after":{"rider_id":8,"email":"b"}}
              {"email":"ANN@example.com","city":"Hull"}|{"email":null,"city":"Hull"}
              { "rider_id": 8, "email": "ann@example.com" }|{ "rider_id": 8, "email": "ann@example.com" }
              {"rider_id":7,"email":"cut sho|***REDACTED***
              {"email":"b@c.de","rider_id":7|{"email":"b@c.de","rider_id":7
              not JSON, from ann@example.com|***REDACTED***
              not JSON, from 7|not JSON, from 7
          {"rider_id":7,"record":{"rider_id":7,"email":"x"}}|{"rider_id":7,"record":{"rider_id":7,"email":null}}
          {"value":"{\\"rider_id\\":7,\\"email\\":\\"x\\"}"}|{"value":"{\\"rider_id\\":7,\\"email\\":null}"}
          {"staff_id":7,"note":"rang ann@example.com"}|{"staff_id":7,"note":"rang [erased]"}
          [{"rider_id":8},{"rider_id":7,"email":"x|***REDACTED***
          {"_rider_id":7,"rider_id":8,"email":"x"}|{"_rider_id":7,"rider_id":8,"email":"x"}
          """)
  void erasesThePersonFromAPayload(String payload, String expected) {
    Deployment deployment =
        deployment("", "copies: [{of: riders, table: dead, json_column: payload}]");
    SubjectType type = deployment.settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(deployment);
    SubjectMatcher ann =
        SubjectMatcher.of(
            Stream.concat(
                    terms.ofId(type, "7").stream(),
                    terms.ofLink(type, type.links().get(0), "ann@example.com").stream())
                .collect(toMap(term -> term, term -> List.of(new SubjectRef(1)))));
    assertThat(
            new JsonPayloads(deployment.table("dead").payload().orElseThrow(), terms)
                .erase(payload, null, ann)
                .text())
        .isEqualTo(expected);
  }
}
