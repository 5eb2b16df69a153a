package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.Run;
import dev.lethe.digest.Hmac;
import dev.lethe.fixture.Setups;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Clear values that look like masked ones are masked, and masked ones never again. */
class RemaskLookAlikesIT extends Reaching {
  private static final String OLD = "0a".repeat(32);
  private static final String WAITING = "1b".repeat(32);
  private static final String NEW = "2c".repeat(32);
  private static final String HASHED = Setups.contract("riders", ID, NAME + ", masking: hash");

  private Run remask(String flags) {
    return lake.lethe(("table remask riders --case M --confirm REMASK --json" + flags).split(" "));
  }

  private int masked(String flags) {
    return remask(flags).exits(0).json().get("rows_masked").asInt();
  }

  private static String row(String id, String name) {
    return "{'rider_id':'" + id + "','name':'" + name + "'}";
  }

  @Test
  void digestsThatTheStreamLandedInClearAreHashedOnce() {
    lake.configure(STREAMED, RIDERS).stream();
    lake.land("riders", row("A", OLD));
    lake.stopApps();
    // This record reaches the masked topic in clear, and the table only after the restart.
    AtomicBoolean stalled = new AtomicBoolean();
    lake.stream(
        () -> {
          stalled.set(true);
          throw new IllegalStateException("a crash before the commit");
        },
        () -> {});
    lake.send("riders", row("B", WAITING));
    TestDeployment.eventually(stalled::get, () -> "the sink has no batch");
    lake.stopApps();
    assertThat(riders()).hasSize(1);
    lake.configure(STREAMED, HASHED).stream();
    lake.land("riders", row("C", NEW));
    Hmac token = lake.deployment().keys().token();
    assertThat(riders())
        .containsExactlyInAnyOrder("A " + OLD, "B " + WAITING, "C " + token.hex(NEW));
    assertThat(lake.lethe("check").out()).contains("[unmasked-rows]");

    String hold = hold("--subject rider --id A");
    assertThat(remask("").exits(2).out()).contains("legal hold");
    release(hold);
    assertThat(masked("")).isEqualTo(2);
    assertThat(masked(" --clear-digests name")).isZero();

    assertThat(riders())
        .containsExactlyInAnyOrder(
            "A " + token.hex(OLD), "B " + token.hex(WAITING), "C " + token.hex(NEW));
    assertThat(lake.lethe("check").out()).doesNotContain("[unmasked-rows]");
  }

  @Test
  void anotherProgramsDigestsWaitForTheWordOfWhoeverKnows() {
    lake.configure(RIDER, HASHED);
    write("riders", row("A", OLD) + "~" + row("B", "Bob"));
    assertThat(remask("").exits(2).out()).contains("--clear-digests name", "--masked-digests name");
    assertThat(remask(" --clear-digests nmae").exits(2).out()).contains("[name]");
    assertThat(lake.lethe("table", "remask", "riders", "--masked-digests", "name").exits(0).out())
        .contains("in 1 row");

    assertThat(masked(" --clear-digests name")).isEqualTo(2);
    assertThat(masked(" --clear-digests name")).isZero();

    Hmac token = lake.deployment().keys().token();
    assertThat(riders()).containsExactlyInAnyOrder("A " + token.hex(OLD), "B " + token.hex("Bob"));
  }

  @Test
  void aStarOrACiphertextsMarkDoesNotMakeAValueMasked() {
    lake.configure(
        RIDER,
        Setups.contract(
            "riders",
            ID,
            NAME + ", masking: encrypt",
            "name: note, type: string, masking: partial"));
    write(
        "riders",
        "{'rider_id':'A','name':'enc:1:Ann','note':'5* guest"
            + " Ann'}~{'rider_id':'B','note':'b***@example.com'}");
    assertThat(lake.lethe("check").out())
        .contains("name is masked by encrypt", "note is masked by partial");

    assertThat(masked("")).isEqualTo(1);
    assertThat(masked("")).isZero();

    assertThat(lake.rows("riders", "note")).containsExactlyInAnyOrder("5***n", "b***@example.com");
    List<String> names = lake.rows("riders", "name");
    assertThat(
            names.stream()
                .flatMap(name -> lake.deployment().keys().encryption().decrypt(name).stream()))
        .containsExactly("enc:1:Ann");
    write("riders", row("C", "enc:1:" + NEW));
    assertThat(remask("").exits(2).out()).contains("name has values", "do not open");
  }
}
