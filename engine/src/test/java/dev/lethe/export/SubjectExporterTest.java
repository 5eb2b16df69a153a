package dev.lethe.export;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.link.RiderTables.BY_EMAIL;
import static dev.lethe.link.RiderTables.EMAIL;
import static dev.lethe.link.RiderTables.ID;
import static dev.lethe.link.RiderTables.NAME;
import static dev.lethe.link.RiderTables.rider;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.link.RiderTables;
import dev.lethe.subject.IdentifierForms;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubjectExporterTest {
  @TempDir Path folder;

  private static SubjectExporter byId(RiderTables tables, String id) {
    return new SubjectExporter(tables.deployment(), tables.type(), Optional.empty(), List.of(id));
  }

  private static SubjectExporter byLink(RiderTables tables, String link, String value) {
    return new SubjectExporter(
        tables.deployment(), tables.type(), Optional.of(tables.link(link)), List.of(value));
  }

  private static SubjectExporter.Part part(SubjectExporter export, String table) {
    return export.parts().stream().filter(it -> it.name().equals(table)).findFirst().orElseThrow();
  }

  private static List<String> names(SubjectExporter export, String table) {
    return part(export, table).rows().stream().map(row -> String.valueOf(row.get("name"))).toList();
  }

  @Test
  void exportFollowsAChainButNotThroughASharedValue() {
    RiderTables tables = RiderTables.chain(folder);
    assertThat(names(byId(tables, "A"), "readings")).containsExactly("Ann");
    assertThat(names(byId(tables, "C"), "readings")).isEmpty();
    assertThatThrownBy(() -> byLink(tables, "meter", "30")).hasMessageContaining("2 ids");
  }

  @Test
  void breakInTheChainIsAProblemOfEveryTableBehindIt() {
    RiderTables tables = RiderTables.chain(folder);
    tables.table("riders").fail("No access.");
    assertThat(part(byId(tables, "A"), "readings").problems()).containsExactly("No access.");
  }

  @Test
  void rowWithAnotherIdIsNotTheirsWhoeversAddressItHas() {
    RiderTables tables =
        new RiderTables(
                folder,
                rider(BY_EMAIL),
                contract("riders", ID, EMAIL),
                contract("orders", ID, EMAIL, NAME))
            .write("riders", "{'rider_id':'A','email':'ann@x.org'}")
            .write(
                "orders",
                "{'email':'ann@x.org','name':'Ann'}",
                "{'rider_id':'B','email':'ann@x.org','name':'Bob'}");
    assertThat(names(byId(tables, "A"), "orders")).containsExactly("Ann");
  }

  @Test
  void personWhoIsKnownByAHashedIdGetsTheRowsThatHaveItInClear() {
    RiderTables tables =
        new RiderTables(
                folder,
                "subjects: {rider: {id: [rider_id]}}",
                contract("riders", ID + ", masking: hash"),
                contract("orders", ID, NAME))
            .write("orders", "{'rider_id':'A','name':'Ann'}", "{'rider_id':'B','name':'Bob'}");
    String token = new IdentifierForms(tables.deployment()).token("A");
    assertThat(names(byId(tables, token), "orders")).containsExactly("Ann");
  }

  @Test
  void rowOfTwoPeopleDoesNotGiveTheOtherAway() {
    RiderTables tables =
        new RiderTables(
                folder,
                "subjects: {rider: {id: [rider_id, to_id], links: {email: {from: riders.email,"
                    + " columns: [sender, receiver], match: email}}}}",
                contract("riders", ID, EMAIL),
                contract(
                    "gifts",
                    ID,
                    "name: to_id, type: string, masking: nullify",
                    "name: address, type: string, pii: true"),
                contract(
                    "mails",
                    ID,
                    "name: sender, type: string, pii: true",
                    "name: receiver, type: string, pii: true"))
            .write("riders", "{'rider_id':'rider-884213','email':'ann@example.com'}")
            .write("gifts", "{'rider_id':'rider-884213','address':'Bobs house'}")
            .write("mails", "{'rider_id':'rider-884213','receiver':'bob@example.com'}");

    SubjectExporter export = byLink(tables, "email", "ann@example.com");

    assertThat(export.parts()).hasSize(3);
    for (SubjectExporter.Part part : export.parts()) {
      assertThat(part.rows()).singleElement().asString().doesNotContainIgnoringCase("bob");
    }
    assertThat(export.identifiers()).contains("rider-884213", "ann@example.com");
  }
}
