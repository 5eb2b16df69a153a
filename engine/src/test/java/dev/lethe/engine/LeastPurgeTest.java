package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Interrupted;
import dev.lethe.ledger.Status;
import dev.lethe.purge.PurgePreview;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a purge takes from old files and logs, and what it leaves. */
class LeastPurgeTest extends MemoryDeployment {
  private static final String LONG_ADDRESS = "annabel.lee.of.the.kingdom.by.the.sea@example.com";

  @BeforeEach
  void writeTwoTables() {
    configure(RIDER, contract("riders", ID, NAME, EMAIL), contract("guests", ID, NAME, EMAIL));
    write("riders", "{'rider_id':'A','name':'Ann Lee','email':'" + LONG_ADDRESS + "'}");
    writeRiders("guests", "G Gil");
  }

  private void replaceGuests(String id, String name) {
    table("guests").overwrite(List.of(Map.of("rider_id", id, "name", name)));
  }

  private String erased() {
    String id = apply("A");
    reach(id, Status.APPLIED);
    return id;
  }

  private boolean isPurged(String id) {
    purge();
    return Lifecycle.Work.PURGE.owedIn(ledger.book()).stream()
        .noneMatch(one -> one.id().equals(id));
  }

  private PurgePreview.Table preview(String table) {
    return PurgePreview.of(deployment, ledger.book(), clock.instant()).tables().stream()
        .filter(one -> one.table().equals(table))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void tableThatNeverHadThePersonLosesNothingAndGetsNoCommit() {
    replaceGuests("H", "Hal");
    table("guests").log().holdBound("name", "Gil Fox").putInBucket();
    table("riders").log().holdValues();
    long version = table("guests").require().version();
    String id = erased();
    assertThat(preview("guests").isLeftAlone()).isTrue();
    assertThat(preview("riders").files()).isEqualTo(1);
    assertThat(preview("riders").log()).isEqualTo(PurgePreview.Log.CLEANED);

    assertThat(isPurged(id)).isTrue();

    assertThat(table("guests").stored()).contains("Gil", "Hal");
    assertThat(table("guests").require().version()).isEqualTo(version);
    assertThat(table("guests").log().holdsValues()).isTrue();
    assertThat(table("riders").stored()).doesNotContain("Ann");
    assertThat(table("riders").log().holdsValues()).isFalse();
  }

  @Test
  void oldFileGoesIfItHoldsThePersonThoughNoCurrentRowDoes() {
    replaceGuests("A", "Annie");
    replaceGuests("H", "Hal");
    replaceGuests("I", "Ida");
    table("guests").log().holdValues();
    String id = erased();
    PurgePreview.Table foretold = preview("guests");

    assertThat(isPurged(id)).isTrue();

    assertThat(table("guests").stored()).contains("Gil", "Hal", "Ida").doesNotContain("Annie");
    assertThat(table("guests").log().holdsValues()).isFalse();
    assertThat(foretold.files()).isEqualTo(1);
    assertThat(foretold.keepsFromVersion())
        .isEqualTo(request(id).table("guests").orElseThrow().versionAfter());
  }

  @Test
  void crashAfterTheLastFileHasGoneDoesNotHideThatTheTableHadThePerson() {
    replaceGuests("A", "Annie");
    replaceGuests("H", "Hal");
    table("guests").log().holdValues();
    String id = erased();
    start(
        step -> {
          if (step == Step.FILE_REMOVED && !table("guests").stored().contains("Annie")) {
            throw new Interrupted("crash");
          }
        });
    assertThatThrownBy(this::purge).isInstanceOf(Interrupted.class);
    start(step -> {});

    assertThat(isPurged(id)).isTrue();

    assertThat(table("guests").log().holdsValues()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "rider_id, A, true",
    "name, A, false",
    "name, Ann Lee, true",
    "email, annabel.lee.of.the.kingdom.by.th, true",
    "email, annabel.lee.of.the.kingdom.by.ti, true",
    "email, annabel.lee.of.the.mountains.and, false"
  })
  void logOfAFileThatIsLongGoneIsCleanedIfABoundIsThePersons(
      String column, String bound, boolean isTheirs) {
    table("guests").log().holdBound(column, bound);

    assertThat(isPurged(erased())).isTrue();

    assertThat(table("guests").log().holdsValues()).isEqualTo(!isTheirs);
  }

  @Test
  void oldFilesOfARequestThatIsNotDueStay() {
    String first = erased();
    pass(Duration.ofDays(3));
    reach(apply("G"), Status.APPLIED);

    pass(Duration.ofDays(4));

    reach(first, Status.COMPLETE);
    assertThat(table("guests").stored()).contains("Gil");
  }

  @Test
  void holdsKeepALogAndAHeldPersonsPredicate() {
    table("riders").log().holdPredicate("rider_id = 'H'");
    writeRiders("riders", "B Bob");
    table("riders").log().holdValues().holdPredicate("rider_id = 'B'");
    String id = erased();
    hold("rider", "H");
    String onTable = holdTable("riders");
    assertThat(isPurged(id)).isFalse();
    assertThat(table("riders").log().holdsValues()).isTrue();
    release(onTable);

    assertThat(isPurged(id)).isTrue();

    assertThat(table("riders").log().predicatesUpTo(99)).containsExactly("rider_id = 'H'");
  }

  @Test
  void logIsNotCutWhileAPredicateNamesSomeoneHeld() {
    table("riders").log().holdValues().holdPredicate("rider_id = 'H'");
    table("riders").log().putInBucket();
    String id = erased();
    String hold = hold("rider", "H");
    assertThat(isPurged(id)).isFalse();
    assertThat(explanation(request(id))).contains("delta.deletedFileRetentionDuration");
    pass(WEEK);
    assertThat(isPurged(id)).isFalse();
    assertThat(explanation(request(id))).contains("legal hold");
    assertThat(table("riders").log().lowestVersion()).isZero();
    release(hold);

    assertThat(isPurged(id)).isTrue();
  }

  @Test
  void laterErasuresDoNotPutOffTheCutThatARequestWaitsFor() {
    table("riders").log().holdPredicate("name = 'Cy'");
    table("riders").log().putInBucket();
    String first = erased();
    assertThat(isPurged(first)).isFalse();
    pass(Duration.ofDays(4));
    writeRiders("riders", "B Bob");
    table("riders").log().holdPredicate("name = 'Di'");
    String second = reach(apply("B"), Status.APPLIED).id();
    assertThat(isPurged(second)).isFalse();

    pass(Duration.ofDays(4));

    assertThat(isPurged(first)).isTrue();
    assertThat(isPurged(second)).isFalse();
  }
}
