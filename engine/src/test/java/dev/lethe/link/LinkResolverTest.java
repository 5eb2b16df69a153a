package dev.lethe.link;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.link.RiderTables.BY_EMAIL;
import static dev.lethe.link.RiderTables.EMAIL;
import static dev.lethe.link.RiderTables.ID;
import static dev.lethe.link.RiderTables.rider;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.digest.Hmac;
import dev.lethe.link.LinkResolver.SharedValues;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectRef;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinkResolverTest {
  private record Walk(List<String> learnt, Map<String, String> failed) {}

  @TempDir Path folder;

  private static LinkResolver resolver(RiderTables tables) {
    return new LinkResolver(tables.deployment(), tables.type());
  }

  private static Walk walk(RiderTables tables, String id, SharedValues shared) {
    KnownPeople known = new KnownPeople(tables.type(), new IdentifierForms(tables.deployment()));
    known.addId(new SubjectRef(1), List.of(id));
    Map<String, String> failed =
        resolver(tables)
            .follow(
                () -> KnownPeople.together(List.of(known)),
                shared,
                (link, found) -> !found.stream().filter(known::addLink).toList().isEmpty());
    return new Walk(
        known.links().stream().map(link -> link.name() + " " + link.value()).toList(), failed);
  }

  private static Set<String> idsOf(RiderTables tables, String link, String value) {
    return resolver(tables).ids(tables.link(link), List.of(value)).getOrDefault(value, Set.of("?"));
  }

  private RiderTables withEmail() {
    return new RiderTables(folder, rider(BY_EMAIL), contract("riders", ID, EMAIL));
  }

  @Test
  void chainIsFollowedWhateverTheOrderOfItsLinks() {
    Walk walk = walk(RiderTables.chain(folder), "A", SharedValues.LEFT_OUT);
    assertThat(walk.learnt()).containsExactlyInAnyOrder("home 1", "meter 10");
    assertThat(walk.failed()).isEmpty();
  }

  @Test
  void sharedValueAndAllBehindItAreLearntOnlyWhereAskedFor() {
    RiderTables tables = RiderTables.chain(folder);
    assertThat(walk(tables, "C", SharedValues.LEFT_OUT).learnt()).isEmpty();
    assertThat(walk(tables, "C", SharedValues.INCLUDED).learnt())
        .containsExactlyInAnyOrder("home 3", "meter 30");
  }

  @Test
  void guestsRowWithTheSameAddressDoesNotMakeItShared() {
    RiderTables tables =
        withEmail()
            .write("riders", "{'rider_id':'A','email':'ann@x.org'}", "{'email':'ann@x.org'}");
    assertThat(walk(tables, "A", SharedValues.LEFT_OUT).learnt())
        .containsExactly("email ann@x.org");
  }

  @Test
  void circleIsFollowedForEightStepsAndThenReported() {
    Walk eight = walk(RiderTables.circle(folder, 8), "A", SharedValues.LEFT_OUT);
    assertThat(eight.learnt()).contains("cart 8");
    assertThat(eight.failed()).isEmpty();
    assertThat(walk(RiderTables.circle(folder, 9), "A", SharedValues.LEFT_OUT).failed())
        .extractingByKey("cart")
        .asString()
        .contains("limit of 8 steps");
  }

  @Test
  void unreadableSourceFailsItsLinkAndThoseBehindIt() {
    RiderTables tables = RiderTables.chain(folder);
    tables.table("riders").fail("No access.");
    Map<String, String> failed = walk(tables, "A", SharedValues.LEFT_OUT).failed();
    assertThat(failed).isEqualTo(Map.of("home", "No access."));
    assertThat(resolver(tables).withDependents(failed))
        .isEqualTo(Map.of("home", "No access.", "meter", "No access."));
  }

  @Test
  void valueLeadsBackThroughTheChainToOneIdToSeveralOrToNone() {
    RiderTables tables = RiderTables.chain(folder);
    assertThat(idsOf(tables, "meter", "20")).containsExactly("B");
    assertThat(idsOf(tables, "meter", "30")).containsExactlyInAnyOrder("C", "D");
    assertThat(idsOf(tables, "meter", "40")).isEmpty();
  }

  @Test
  void missingSourceMakesNobodyAGuest() {
    assertThatThrownBy(() -> idsOf(withEmail(), "email", "ann@x.org"))
        .hasMessage("The table riders is missing.");
  }

  @Test
  void anotherProgramsHashesMakeNobodyAGuest() {
    RiderTables tables =
        withEmail()
            .write("riders", "{'rider_id':'A','email':'" + Hmac.sha256("saltann@x.org") + "'}");
    assertThatThrownBy(() -> idsOf(tables, "email", "ann@x.org"))
        .hasMessageContaining("existing_hashes.salt");
  }

  @Test
  void idThatIsFoundAsATokenIsAnsweredInClearIfATableHasItSo() {
    RiderTables tables =
        new RiderTables(
            folder,
            rider(BY_EMAIL),
            contract("riders", ID + ", masking: hash", EMAIL),
            contract("orders", ID));
    String token = new IdentifierForms(tables.deployment()).token("ann-1");
    tables.write("riders", "{'rider_id':'" + token + "','email':'ann@x.org'}");
    tables.write("orders", "{'rider_id':'ann-1'}", "{'rider_id':'bob-2'}");
    assertThat(idsOf(tables, "email", "ANN@x.org")).containsExactly("ann-1");
  }
}
