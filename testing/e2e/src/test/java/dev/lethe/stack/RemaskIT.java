package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.digest.Hmac;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.util.List;
import org.junit.jupiter.api.Test;

class RemaskIT extends Reaching {
  private static final String CLEAR =
      Setups.contract(
          "riders",
          ID,
          NAME,
          "name: card, type: string",
          "name: 'mails[]', type: string",
          "name: age, type: long");
  private static final String MASKED =
      Setups.contract(
          "riders",
          ID + ", masking: hash",
          NAME + ", masking: encrypt",
          "name: card, type: string, masking: partial",
          "name: 'mails[]', type: string, masking: hash",
          "name: age, type: long, masking: nullify");

  private JsonNode remask(int status) {
    return lake.lethe("table", "remask", "riders", "--case", "M", "--confirm", "REMASK", "--json")
        .exits(status)
        .json();
  }

  private void fill() {
    lake.configure(RIDER + REPAIR, CLEAR);
    write(
        "riders",
        "{'rider_id':'A','name':'"
            + SECRET
            + "','card':'4111111111111111','mails':['"
            + SECRET
            + "@example.com'],'age':30}");
    write("riders", "{'rider_id':'B','name':'Bob'}");
    lake.configure(RIDER + REPAIR, MASKED);
  }

  @Test
  void oldRowsGetTheStreamsMaskingOnceAndTheirFilesArePurged() {
    fill();
    assertThat(lake.lethe("table", "remask", "riders").exits(0).out())
        .contains("Would mask age, card, mails[], name, rider_id in 2 rows");
    assertThat(remask(0).get("rows_masked").asInt()).isEqualTo(2);
    Hmac token = lake.deployment().keys().token();
    List<String> rows = lake.rows("riders", "rider_id", "mails", "age");
    assertThat(rows)
        .containsExactlyInAnyOrder(
            token.hex("A") + " [\"" + token.hex("aaplanted@example.com") + "\"] null",
            token.hex("B") + " null null");
    assertThat(
            lake.rows("riders", "name").stream()
                .map(name -> lake.deployment().keys().encryption().decrypt(name).orElseThrow()))
        .containsExactlyInAnyOrder(SECRET, "Bob");
    long version = lake.version("riders");
    assertThat(remask(0).get("rows_masked").asInt()).isZero();
    assertThat(lake.version("riders")).isEqualTo(version);

    write("riders", "{'rider_id':'" + token.hex("C") + "','name':'Cy'}");
    assertThat(purge(1).out()).contains("unmasked rows again");
    assertThat(remask(0).get("rows_masked").asInt()).isEqualTo(1);
    assertThat(lake.rows("riders", "rider_id")).contains(token.hex("C"), token.hex("A"));
    assertThat(residue()).isNotEmpty();
    purge(0);
    assertThat(Residue.find(lake.folder.resolve("lake"), SECRET, "4111111111111111")).isEmpty();
    lake.eraser();
    assertThat(summary(lake.await(lake.apply("A"), state -> state.status() != Status.ACCEPTED)))
        .containsExactly("riders applied 1 1");
  }

  @Test
  void holdsKeepTheirRowsAndTheRunResumesAfterThem() {
    fill();
    String table = hold("--table riders");
    assertThat(remask(2).toString()).contains("legal hold");
    release(table);
    String bob = hold("--subject rider --id B");
    assertThat(remask(1).get("rows_held").asInt()).isEqualTo(1);
    assertThat(riders()).contains("B Bob");
    assertThat(purge(1).out()).contains("legal hold");
    release(bob);
    assertThat(remask(0).get("rows_masked").asInt()).isEqualTo(1);
  }

  @Test
  void aColumnThatCannotHoldItsMaskedFormIsRefused() {
    fill();
    lake.configure(RIDER, MASKED.replace("nullify", "hash"));
    assertThat(remask(2).toString()).contains("age cannot be masked in place");
    assertThat(riders()).contains("B Bob");
  }
}
