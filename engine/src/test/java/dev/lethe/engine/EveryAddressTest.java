package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.lethe.export.SubjectExporter;
import dev.lethe.fixture.Setups;
import dev.lethe.hold.HeldPeople;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Term;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every address and number that a person ever had is a link, and nobody else's is. */
class EveryAddressTest extends MariasLake {
  private static final String CUSTOMER_ID = "name: customer_id, type: long";
  private static final String NEWSLETTER = contract("newsletter", EMAIL);
  private static final String DIM =
      contract("dim_customer", CUSTOMER_ID, "name: contact_email, type: string, pii: true");

  private void openWithOldAddress(String... more) {
    openShop("", NEWSLETTER, DIM);
    write(
        "dim_customer",
        ObjectArrays.concat("{'customer_id':1,'contact_email':'m.berg@old.example'}", more));
    write("newsletter", "{'email':'M.Berg@old.example'}", "{'email':'erik@mail.example'}");
  }

  private String byEmail(String address) {
    return send("'subject_type':'customer','subject_link':'email'", address);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oldAddressUnderHerIdIsALink(boolean deepSearch) {
    openWithOldAddress();
    configure(customer("") + "erasure: {deep_search: " + deepSearch + "}\n");
    reach(eraseMaria(), Status.APPLIED);
    assertThat(rows("newsletter", "email")).containsExactlyInAnyOrder("null", "erik@mail.example");
  }

  @Test
  void addressInAnOldVersionIsALinkAndLeadsToHer() {
    openWithOldAddress();
    table("dim_customer")
        .overwrite(List.of(Setups.json("{'customer_id':1,'contact_email':'maria@mail.example'}")));
    reach(byEmail("m.berg@old.example"), Status.APPLIED);
    assertThat(rows("customers", "email"))
        .containsExactlyInAnyOrder("null", "erik@mail.example", "other@mail.example");
    assertThat(rows("newsletter", "email")).containsExactlyInAnyOrder("null", "erik@mail.example");
  }

  @Test
  void oldAddressThatAnotherIdHasTooIsLeftOut() {
    openWithOldAddress("{'customer_id':2,'contact_email':'m.berg@old.example'}");
    after(TICK, eraseMaria());
    assertThat(rows("newsletter", "email")).contains("M.Berg@old.example");
    assertThat(reach(byEmail("m.berg@old.example"), Status.REJECTED).outcome().reason())
        .isEqualTo(Reason.AMBIGUOUS_IDENTITY);
  }

  @Test
  void recipientsAddressOnHerOrderIsSomeoneElses() {
    openShop(
        "",
        NEWSLETTER,
        contract("orders", CUSTOMER_ID, "name: recipient_email, type: string, pii: true"));
    write("orders", "{'customer_id':1,'recipient_email':'aunt@mail.example'}");
    write("newsletter", "{'email':'aunt@mail.example'}");

    after(TICK, byEmail("aunt@mail.example"));
    assertThat(rows("customers", "email")).contains("maria@mail.example");

    write("newsletter", "{'email':'uncle@mail.example'}");
    write("orders", "{'customer_id':1,'recipient_email':'uncle@mail.example'}");
    after(TICK, eraseMaria());
    assertThat(rows("newsletter", "email")).contains("uncle@mail.example");
  }

  private String eraseWithOnHerBid(String column, boolean isMarked, String address) {
    openShop(
        "",
        NEWSLETTER,
        contract(
            "bids",
            CUSTOMER_ID,
            "name: amount, type: long, pii: true",
            "name: %s, type: string, pii: %s".formatted(column, isMarked)));
    write("bids", "{'customer_id':1,'amount':5,'%s':'%s'}".formatted(column, address));
    write("newsletter", "{'email':'%s'}".formatted(address));
    return eraseMaria();
  }

  @ParameterizedTest
  @ValueSource(strings = {"seller_email", "came_with", "landlordMail", "email_of_witness"})
  void addressUnderAWordThatMayBeARoleIsNotTakenForHers(String column) {
    reach(eraseWithOnHerBid(column, false, "bo@mail.example"), Status.APPLIED);
    assertThat(rows("newsletter", "email")).containsExactly("bo@mail.example");
  }

  @Test
  void doubtfulAddressThatIsMarkedPersonalIsSoughtButErasesNoRow() {
    String request = eraseWithOnHerBid("seller_email", true, "bo@mail.example");
    for (int retry = 0; retry < 3; retry++) {
      assertThat(findings(request)).containsExactly("newsletter.email");
    }
    assertThat(rows("newsletter", "email")).containsExactly("bo@mail.example");
  }

  @ParameterizedTest
  @CsvSource({
    "c_email_address, m84@old.example",
    "recoveryEmail2, m84@old.example",
    "email_lower, m84@old.example",
    "paypal_email, lindqvist.maria@old.example"
  })
  void addressUnderHerOwnWordsOrWithHerNameIsALink(String column, String address) {
    reach(eraseWithOnHerBid(column, true, address), Status.APPLIED);
    assertThat(rows("newsletter", "email")).containsExactly("null");
  }

  @Test
  void holdAndExportReachAsFar() {
    openWithOldAddress();
    SubjectType type = deployment.settings().subject("customer");
    assertThat(new SubjectExporter(deployment, type, Optional.empty(), List.of("1")).parts())
        .filteredOn(part -> part.name().equals("newsletter"))
        .flatExtracting(SubjectExporter.Part::rows)
        .containsExactly(Map.of("email", "M.Berg@old.example"));
    hold("customer", "1");

    pass(TICK);
    Term old = new Term("customer", "email", "m.berg@old.example");
    assertThat(
            new HeldPeople(deployment.keys(), HeldPeople.onSubjects(ledger.book().holds().active()))
                .owners(old, null))
        .hasSize(1);
  }

  @Test
  void exportLeavesOutAnUndeclaredValueOfSomebodyElses() {
    openShop("");
    configure(
        customer("") + "copies: [{of: customers, table: raw, json_column: body}]\n", CUSTOMERS);
    texts(
        "raw",
        "{'customer_id':1,'page':'cart','gift':{'recipient_email':'bo@mail.example'}}"
            .replace('\'', '"'));
    SubjectType type = deployment.settings().subject("customer");
    assertThat(new SubjectExporter(deployment, type, Optional.empty(), List.of("1")).parts())
        .filteredOn(part -> part.name().startsWith("raw"))
        .flatExtracting(SubjectExporter.Part::rows)
        .singleElement()
        .asString()
        .contains("cart")
        .doesNotContain("bo@");
  }

  private void openTwoSources(String... atTheTill) {
    openShop(
        "",
        contract("till", "name: member, type: long", NAME, EMAIL),
        contract("receipts", "name: member, type: long", "name: card, type: string, pii: true"));
    configure(
        "subjects: {customer: {id: [customer_id, member], links: {email: {from: [customers.email,"
            + " till.email], columns: [email], match: email}}}}\n");
    write("till", atTheTill);
    write("receipts", "{'member':901,'card':'gold'}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void valueWithOneIdInEachSourceCrosses(boolean byAddress) {
    openTwoSources("{'member':901,'name':'Maria Berg','email':'maria@mail.example'}");
    reach(byAddress ? byEmail("maria@mail.example") : eraseMaria(), Status.APPLIED);
    assertThat(rows("till", "name")).containsExactly("null");
    assertThat(rows("receipts", "card")).containsExactly("null");
  }

  @Test
  void sheIsFoundIfSheIsOnlyInTheSecondSource() {
    openTwoSources("{'member':901,'name':'Helen Okafor','email':'helen@till.example'}");
    reach(byEmail("helen@till.example"), Status.APPLIED);
    assertThat(rows("receipts", "card")).containsExactly("null");
  }

  @Test
  void spousesNameStopsTheCrossing() {
    openTwoSources("{'member':901,'name':'Erik Lindqvist','email':'maria@mail.example'}");
    reach(byEmail("maria@mail.example"), Status.REJECTED);
    after(TICK, eraseMaria());
    assertThat(rows("till", "name")).containsExactly("Erik Lindqvist");
    assertThat(rows("receipts", "card")).containsExactly("gold");
  }

  @Test
  void valueWithTwoIdsInTheOtherSourceStaysAFinding() {
    openTwoSources(
        "{'member':901,'name':'Maria Lindqvist','email':'maria@mail.example'}",
        "{'member':902,'name':'Maria Lindqvist','email':'maria@mail.example'}");
    assertThat(findings(eraseMaria())).contains("till.email");
    assertThat(rows("receipts", "card")).containsExactly("gold");
  }

  @ParameterizedTest
  @CsvSource({"Erik Lindqvist,Erik Lindqvist", "Maria Berg,null"})
  void linkEntersAnotherTypesTableOnlyUnderHerName(String name, String left) {
    openTwoSources("{'member':901,'name':'" + name + "','email':'maria@mail.example'}");
    configure(
        "subjects: {customer: {id: [customer_id], owns: [till.name], links: {email: {from:"
            + " customers.email, columns: [email], match: email}}}, member: {id: [member], owns:"
            + " [till.name], links: {email: {from: till.email, columns: [till.email], match:"
            + " email}}}}\n");
    assertThat(
            after(TICK, byEmail("maria@mail.example")).outcome().reason()
                == Reason.AMBIGUOUS_IDENTITY)
        .isEqualTo(name.equals(left));
    after(TICK, eraseMaria());
    assertThat(rows("till", "name")).containsExactly(left);
  }

  @Test
  void linkThatIsDeclaredAfterHerRowsHaveGoneLearnsFromTheProfile() {
    String orders = contract("orders", EMAIL, "name: phone, type: string, pii: true");
    openShop("", orders);
    write("orders", "{'email':'guest@mail.example','phone':'+44 7700 900123'}");
    scratch("calls", "{'phone':'+447700900123'}");
    String id = byEmail("guest@mail.example");
    assertThat(findings(id)).containsExactly("calls.phone");
    configure(
        customer("")
            .replace(
                "links: {",
                "links: {phone: {from: customers.phone, columns: [calls.phone], match: phone}, "),
        CUSTOMERS,
        orders,
        contract("calls", "name: phone, type: string, pii: true")
            + "materialization: {location: calls}\n");
    assertThat(after(Duration.ofHours(1), id).status()).isEqualTo(Status.APPLIED);
    assertThat(rows("calls", "phone")).containsExactly("null");
  }

  @ParameterizedTest
  @CsvSource({"true,null,Maria Lindqvist", "false,Gus Grey,null"})
  void guestsAddressOnHerOrderLeadsNeitherToTheOther(boolean guestAsks, String guest, String her) {
    openShop("", contract("orders", CUSTOMER_ID, EMAIL, NAME));
    write(
        "orders",
        "{'email':'gus@mail.example','name':'Gus Grey'}",
        "{'customer_id':1,'email':'gus@mail.example','name':'Maria Lindqvist'}");
    after(TICK, guestAsks ? byEmail("gus@mail.example") : eraseMaria());
    assertThat(rows("orders", "customer_id", "name"))
        .containsExactlyInAnyOrder("null " + guest, "1 " + her);
  }
}
