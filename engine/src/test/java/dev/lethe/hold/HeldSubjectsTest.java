package dev.lethe.hold;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.link.RiderTables.EMAIL;
import static dev.lethe.link.RiderTables.ID;
import static dev.lethe.link.RiderTables.NAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.link.RiderTables;
import dev.lethe.subject.Term;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeldSubjectsTest {
  @TempDir Path folder;

  private static HoldOnPeople newHold(RiderTables tables) {
    return new HoldOnPeople(tables.deployment(), tables.type());
  }

  private static HeldSubjects under(RiderTables tables, Event.HoldPlaced hold) {
    return new HeldSubjects(tables.deployment(), List.of(new Holds.Hold(hold, Instant.EPOCH)));
  }

  private static HeldSubjects holding(RiderTables tables, String id) {
    return under(tables, newHold(tables).byIds("h", "SUIT", List.of(id)));
  }

  private static boolean keeps(HeldSubjects held, String type, String link, String value) {
    return !held.people().owners(new Term(type, link, value), null).isEmpty();
  }

  private static Optional<String> blindSpot(HeldSubjects held, RiderTables tables, String table) {
    return held.unlearnt(tables.deployment().table(table));
  }

  @Test
  void holdReachesDownAChainThroughASharedValue() {
    RiderTables tables = RiderTables.chain(folder);
    HeldSubjects held = holding(tables, "C");
    assertThat(keeps(held, "rider", "meter", "30")).isTrue();
    assertThat(keeps(held, "rider", "meter", "20")).isFalse();
    assertThat(blindSpot(held, tables, "readings")).isEmpty();
    assertThat(under(tables, held.grown().get(0)).grown()).isEmpty();
  }

  @Test
  void holdByASharedValueIsOnEveryoneWhoHasIt() {
    RiderTables tables = RiderTables.chain(folder);
    Event.HoldPlaced hold =
        newHold(tables).byLink("h", "SUIT", tables.link("meter"), List.of("30"), any -> List.of());
    HeldSubjects held = under(tables, hold);
    assertThat(hold.subjects()).hasSize(2);
    assertThat(List.of("A", "B", "C", "D"))
        .filteredOn(id -> keeps(held, "rider", "", id))
        .containsExactly("C", "D");
  }

  @Test
  void holdGoesAsFarRoundACircleAsAnErasure() {
    RiderTables tables = RiderTables.circle(folder, 8);
    HeldSubjects held = holding(tables, "A");
    assertThat(keeps(held, "rider", "cart", "8")).isTrue();
    assertThat(blindSpot(held, tables, "visits")).isEmpty();
  }

  @Test
  void holdThatMeetsTheLimitOfStepsSaysSo() {
    RiderTables tables = RiderTables.circle(folder, 9);
    assertThat(blindSpot(holding(tables, "A"), tables, "visits").orElseThrow())
        .contains("cannot be told from others", "limit of 8 steps");
  }

  @Test
  void breakInTheChainIsABlindSpotInEveryTableBehindIt() {
    RiderTables tables = RiderTables.chain(folder);
    tables.table("riders").fail("No access.");
    assertThat(blindSpot(holding(tables, "A"), tables, "readings").orElseThrow())
        .contains("What riders knows of them cannot be learnt. No access.");
  }

  @Test
  void idsOfAnotherTypeAreHeldOnceTheyCanBeLearnt() {
    RiderTables tables =
        new RiderTables(
            folder,
            "subjects: {rider: {id: [rider_id], owns: [riders.email]}, by_email: {id: [email]}}",
            contract("riders", ID, EMAIL),
            contract("mail", EMAIL, NAME));
    assertThat(blindSpot(holding(tables, "A"), tables, "mail").orElseThrow())
        .contains("That table is missing.");

    tables.write("riders", "{'rider_id':'A','email':'ann@x.org'}");
    HeldSubjects held = holding(tables, "A");
    assertThat(keeps(held, "by_email", "", "ann@x.org")).isTrue();
    assertThat(blindSpot(held, tables, "mail")).isEmpty();
  }
}
