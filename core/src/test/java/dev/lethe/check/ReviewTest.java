package dev.lethe.check;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static dev.lethe.fixture.Setups.write;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.contract.ContractFolder;
import dev.lethe.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReviewTest {
  @TempDir Path folder;

  private Review review(String settings, String... contracts) {
    for (int i = 0; i < contracts.length; i++) {
      write(folder.resolve("contracts/c" + i + ".yaml"), contracts[i]);
    }
    return Review.of(
        ContractFolder.read(folder.resolve("contracts")),
        Settings.readForReview(write(folder.resolve("lethe.yaml"), settings), name -> null),
        tables -> List.of());
  }

  @Test
  void eachRuleFindsItsCase() {
    Review review =
        review(
            "subjects: {rider: {id: [rider_id, ridr]}, driver: {id: [driver_id]}}",
            contract(
                    "a",
                    "name: rider_id, type: string, masking: hash",
                    "name: driver_id, type: string, masking: redact",
                    "name: note, type: string, pii: true")
                + strategy("not_applicable")
                + "primary_key: [driver_id]\n"
                + "materialization: {strategy: merge, partition_by: [note]}",
            contract(
                "b",
                "name: rider_id, type: string",
                "name: note, type: string",
                "name: homeAddress, type: string",
                "name: has_email, type: boolean",
                "name: z, type: strng"),
            contract("c", "name: x, type: string, pii: true, masking: hush")
                + "compliance: {retention: P1D}",
            contract("d", "name: y, type: string"),
            contract("d", "name: y, type: string"),
            "other: file");
    assertThat(review.findings())
        .extracting(finding -> finding.rule().id() + " " + finding.table() + " " + finding.field())
        .containsExactlyInAnyOrder(
            "erasure-off a null",
            "personal-partition a note",
            "masked-primary-key a driver_id",
            "personal-unmasked a note",
            "no-retention a null",
            "unsearchable-key a driver_id",
            "unowned-column a note",
            "hash-inconsistent b rider_id",
            "personal-inconsistent b note",
            "looks-personal b homeAddress",
            "unknown-strategy c x",
            "unknown-type b z",
            "no-subject-column c null",
            "duplicate-table d null",
            "unused-subject-column null ridr",
            "not-a-contract null null");
  }

  @Test
  void reachAndSuggestionsNeedNoSecret() {
    Review review =
        review(
            "existing_hashes: {salt: '${SALT}'}\nsubjects: {rider: {id: [rider_id]}}",
            contract(
                "riders",
                "name: rider_id, type: string, masking: hash",
                "name: email, type: string, pii: true"),
            contract("mail", "name: to_email, type: string, pii: true"));
    assertThat(review.subjects().get("rider"))
        .containsExactly(new Review.Reached("riders", List.of("rider_id (hashed id)")));
    assertThat(review.suggestions())
        .containsExactly(
            new Review.Suggestion(
                "mail",
                List.of(
                    "rider: {links: {email: {from: riders.email, columns: [to_email], match:"
                        + " email}}}")));
  }

  @Test
  void sarifPointsAtTheLine() {
    JsonNode result =
        review("", contract("t", "name: a, type: string", "name: b, type: string, masking: nope"))
            .sarif()
            .at("/runs/0/results/0");
    assertThat(result.get("ruleId").asText()).isEqualTo("unknown-strategy");
    assertThat(result.get("level").asText()).isEqualTo("error");
    assertThat(result.at("/locations/0/physicalLocation/region/startLine").asInt()).isEqualTo(6);
  }
}
