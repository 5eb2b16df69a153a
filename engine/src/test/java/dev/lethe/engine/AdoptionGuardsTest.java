package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.adopt.Adoption;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What an adoption obeys, and how it writes its files. */
class AdoptionGuardsTest extends Adopting {
  @Test
  void ordersOfAnotherSystemThatHaveOnlyStreetsKeepThem() {
    openShop("");
    String[] orders = new String[8];
    for (int id = 1; id <= orders.length; id++) {
      orders[id - 1] =
          "{'customer_id':%d,'delivery_address':'%d Mill Street'}".formatted(id, 40 + id);
      if (id > 3) {
        write("customers", "{'customer_id':%d,'street':'%d Cedar Road'}".formatted(id, id));
      }
    }
    scratch("orders", orders);

    adopt();

    assertThat(cells("orders", "delivery_address")).hasSize(8).contains("41 Mill Street");
  }

  @Test
  void streamLandsWhatItDidBefore() {
    String visits = contract("visits", CUSTOMER_ID, "name: home_address, type: string");
    openShop("", visits);
    configure(customer("") + "streams:\n  visits: visits-raw  # ours\n");
    grown("visits", CUSTOMER_ID, "name: home_address, type: string", "name: dob, type: string");
    write("visits", "{'customer_id':1,'home_address':'14 Alder Road','dob':'1984-03-14'}");

    assertThat(adopt().diff())
        .contains(
            "+  visits: {topic: visits-raw, clear: [home_address]}  # ours",
            "+    - {name: dob, type: string, pii: true, masking: nullify}");
    assertThat(rows("visits", "home_address", "dob")).containsExactly("null null");
  }

  @Test
  void fileThatCannotBeEditedSafelyGetsTheLinesToAdd() {
    openShop("");
    configure(customer(", mentions: &none [], owns: *none"));
    texts("notes", "write to maria@mail.example");

    Adoption adoption = preview();

    assertThat(adoption.files()).isEmpty();
    assertThat(adoption.left().get(0).advice())
        .contains("add notes.body to subjects.customer.mentions");
  }

  @Test
  void placeWithHerNameIsNotDeclared() {
    openShop("");
    texts("exports/maria_lindqvist", "maria@mail.example");

    Adoption adoption = preview();

    assertThat(adoption.files()).isEmpty();
    assertThat(adoption.left().toString())
        .contains("exports/[erased]", "Remove it, or rename it")
        .doesNotContainIgnoringCase("lindqvist");
  }

  @Test
  void heldTableAndWaivedColumnAreLeftAsTheyAre() {
    openShop("", contract("tickets", "name: body, type: string"));
    write("tickets", "{'body':'maria@mail.example'}");
    scratch("news", "{'mail':'maria@mail.example','signed':'Maria Lindqvist'}");
    holdTable("tickets");
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    append(new Event.Waived(id, "news", "signed", "A public petition", null));
    pass(TICK);

    Adoption adoption = preview(id);
    apply(id, adoption);
    reach(id, Status.HELD);

    assertThat(adoption.left().toString()).contains("tickets", "legal hold");
    assertThat(cells("news", "mail", "signed")).containsExactly("null|Maria Lindqvist");
  }

  @Test
  void previewNamesTheEarlierRequestsThatARecheckReopens() {
    openShop("");
    String eriks = reach(send("'subject_type':'customer'", "2"), Status.APPLIED).id();
    reach(send("'subject_type':'customer'", "3"), Status.APPLIED);
    scratch("news", "{'mail':'maria@mail.example'}", "{'mail':'erik@mail.example'}");

    assertThat(adopt().reopens()).containsExactly(eriks);
    recheck();
    pass(TICK);
    assertThat(cells("news", "mail")).containsExactly("null", "null");
  }

  @Test
  void planIsRefusedWithTheWayOn() {
    openShop("");
    String plan = reach(planMaria(), Status.PLANNED).id();

    assertThatThrownBy(() -> preview(plan)).hasMessageContaining("Apply the erasure");
  }

  @Test
  void changeToMuchOfALargeTableNeedsAllowBulk() {
    openShop("");
    scratch("log", "{'mail':'maria@mail.example'}")
        .append(Collections.nCopies(100_000, Map.of("mail", "maria@mail.example")));

    Adoption adoption = preview();

    assertThat(adoption.files()).isEmpty();
    assertThat(adoption.left().get(0).advice()).contains("allow_bulk");
  }

  @Test
  void fileThatWasEditedAfterThePreviewStaysAndNothingIsRecorded() {
    openShop("");
    texts("notes", "write to maria@mail.example");
    Adoption adoption = preview();
    Path settings = Setups.write(folder.resolve("lethe.yaml"), customer("") + "# Mine\n");

    assertThatThrownBy(() -> apply("q1", adoption)).hasMessageContaining("has changed meanwhile");

    assertThat(settings).content().endsWith("# Mine\n");
    assertThat(folder.resolve("contracts").toFile().list()).containsExactly("c0.yaml");
    assertThat(folder.resolve("lethe.yaml.changing")).doesNotExist();
    assertThat(events(Event.Adopted.class)).isEmpty();
  }

  @Test
  void filesArePutBackIfTheyDoNotLoad() {
    openShop("");
    texts("notes", "write to maria@mail.example");
    Adoption adoption = preview();
    Setups.write(folder.resolve("contracts/mine.yaml"), contract("notes", EMAIL));

    assertThatThrownBy(() -> apply("q1", adoption))
        .hasMessageContaining("The files are as they were");

    assertThat(folder.resolve("lethe.yaml")).hasContent(customer(""));
    assertThat(folder.resolve("contracts/notes.yaml")).doesNotExist();
  }

  @Test
  void settingsKeepTheirPermissionsAndTheirSymbolicLink() throws IOException {
    openShop("");
    Path real = Files.move(folder.resolve("lethe.yaml"), folder.resolve("real.yaml"));
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
    Files.createSymbolicLink(folder.resolve("lethe.yaml"), real);
    texts("notes", "write to maria@mail.example");

    adopt();

    assertThat(folder.resolve("lethe.yaml")).isSymbolicLink();
    assertThat(real).content().contains("mentions: [notes.body]");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
        .isEqualTo("rw-r-----");
  }

  @Test
  void widerPlanOfARequestThatHasBegunNeedsANewApproval() {
    openShop("");
    configure(customer("") + "erasure: {approval: required}\n");
    scratch("news", "{'mail':'maria@mail.example'}");
    String id = reach(eraseMaria(), Status.AWAITING_APPROVAL).id();
    approve(id);
    reach(id, Status.INCOMPLETE);

    apply(id, preview(id));

    reach(id, Status.AWAITING_APPROVAL);
    assertThat(cells("news", "mail")).containsExactly("maria@mail.example");
    approve(id);
    reach(id, Status.APPLIED);
    assertThat(cells("news", "mail")).containsExactly("null");
  }

  private void approve(String id) {
    append(new Decision.Approved(id, "officer", request(id).decisions().plan().plan()));
  }

  @Test
  void oldVersionOfAnUndeclaredTableGetsAdvice() {
    openShop("");
    scratch("tmp", "{'mail':'maria@mail.example'}")
        .overwrite(List.of(Map.of("mail", "bo@mail.example")));

    Adoption adoption = preview(reach(eraseMaria(), Status.APPLIED).id());

    assertThat(adoption.files()).isEmpty();
    assertThat(adoption.left()).singleElement().asString().contains("tmp", "old versions");
  }

  @Test
  void personalColumnOfNobodyKnownStaysAFindingUntilItIsAdoptedOnPurpose() {
    openShop("");
    scratch("news", "{'mail':'maria@mail.example','seen_ip':'203.0.113.78'}");
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    Adoption first = preview(id);
    apply(id, first);

    assertThat(first.left().toString()).contains("seen_ip", "does not tell whose");
    assertThat(findings(id)).contains("news.seen_ip");
    apply(id, preview(id));
    reach(id, Status.APPLIED);
    assertThat(cells("news", "mail", "seen_ip")).containsExactly("null|null");
  }

  @Test
  void idOfSeveralColumnsIsDeclaredWhole() {
    configure(
        "subjects: {user: {id: [tenant_id + user_id]}}\n",
        contract("users", "name: tenant_id, type: string", "name: user_id, type: long", NAME));
    write("users", "{'tenant_id':'acme','user_id':1,'name':'Maria Lindqvist'}");
    scratch(
        "logins",
        "{'TenantId':'acme','user_id':1,'full_name':'Maria Lindqvist','ip':'203.0.113.77'}",
        "{'TenantId':'beta','user_id':1,'ip':'203.0.113.9'}");
    String id = reach(send("'subject_type':'user'", "acme + 1"), Status.INCOMPLETE).id();

    apply(id, preview(id));

    reach(id, Status.APPLIED);
    assertThat(cells("logins", "ip")).containsExactlyInAnyOrder("null", "203.0.113.9");
  }
}
