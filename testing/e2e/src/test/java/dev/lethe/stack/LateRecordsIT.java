package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.eraser.EraserApp;
import dev.lethe.ledger.Status;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Records of an erased person that come in another form, or much later. */
class LateRecordsIT extends Reaching {
  @Test
  void anIdThatWasOnlyATokenIsSuppressedFoundAndHeldInClear() {
    lake
        .configure(
            "streams: {riders: {topic: ~raw, clear: all}, orders: {topic: ~orders, clear: all}}\n"
                + rider(BY_EMAIL, ""),
            contract("riders", ID + ", masking: hash", EMAIL),
            contract("orders", ID, NAME))
        .stream();
    lake.land("riders", ANN_AND_BOB.split("~"));
    lake.land("orders", "{'rider_id':'C','name':'Cy'}");
    lake.eraser();
    hold("--subject rider --by email --id bob@example.com");
    erase("--by email --id ann@example.com").exits(0);

    lake.land("orders", "{'rider_id':'A','name':'Ann'}", "{'rider_id':'B','name':'Bob'}");
    assertThat(lake.rows("orders", "name")).containsExactlyInAnyOrder("Cy", "null", "Bob");
    write("orders", "{'rider_id':'A','name':'Backfilled'}");
    lake.lethe("recheck");
    lake.await(lake.apply("B"), Status.HELD);
    assertThat(lake.rows("orders", "name")).containsExactlyInAnyOrder("Cy", "null", "Bob", "null");
  }

  @Test
  void aRecheckFindsOldRowsByALinkThatHasExpiredAndSparesNewOnes() {
    lake.configure(
            rider(BY_EMAIL, ""),
            WITH_EMAIL,
            contract("mails", EMAIL, NAME, "name: at, type: timestamp")
                + "extensions: {dev.lethe: {age_column: at}}\n")
        .eraser();
    write("riders", ANN_AND_BOB);
    lake.sql(
        "CREATE TABLE @mails USING delta AS SELECT 'ann@example.com' email, 'Ann' name, now() at");
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.stopApps();
    Duration later = Duration.ofDays(400);
    lake.sql(
        "RESTORE @mails VERSION AS OF 0",
        "INSERT INTO @mails VALUES ('ann@example.com', 'Heir', timestamp'"
            + Instant.now().plus(later)
            + "')");

    EraserApp eraser =
        new EraserApp(lake.deployment(), Clock.offset(Clock.systemUTC(), later), Servers.SPARK)
            .start();
    lake.onClose(eraser::close);

    TestDeployment.eventually(() -> !lake.rows("mails", "name").contains("Ann"), () -> "Ann stays");
    assertThat(lake.rows("mails", "name")).containsExactlyInAnyOrder("null", "Heir");
  }
}
