package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.subject.Fact;
import dev.lethe.table.Schemas;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the proof takes for the person, and what for somebody else. */
class ProofTest extends MariasLake {
  private static final String BODY = "name: body, type: string";
  private static final String CUSTOMER_ID = "name: customer_id, type: long";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "write to MARIA@mail.example",
        "u?to=maria%2540mail.example",
        "maria&#64;mail.example",
        "passport x 4412907 k was shown",
        "Maria Lindqvist, 14 Alder Rd, Oakland",
        "LINDQVIST, Maria K. lives at Alder Road 14",
        "n=Maria+Lindqvist&s=14%20Alder%20Road",
        "Ms Maria Lindqvist (born 14th March 1984)",
        "Mar\u00eda Lindqvist, 03/14/1984",
        "Maria Lindqvist is customer #1",
        "call Maria Lindqvist on (415) 555-0132",
        "{\"customer_id\": 1, \"ship_name\": \"Maria Lindqvist\"}",
        "{\"customer\": {\"id\": \"1\", \"ip\": \"203.0.113.77\"}}",
        "{\"body\":"
            + " \"{\\\"customerId\\\":1,\\\"email\\\":\\\"m.l@old.example\\\",\\\"first_name\\\":\\\"Maria\\\"}\"}",
        "[{\"first_name\": \"Maria\", \"last_name\": \"Lindqvist\", \"addr\": \"14 Alder Road\"}]"
      })
  void textThatTellsHerFromOthersIsAFindingWhichAPlanForetells(String text) {
    openShop("");
    texts("scratch", text);
    assertThat(findings(planMaria())).containsExactly("scratch.body");
    String id = eraseMaria();
    assertThat(findings(id)).containsExactly("scratch.body");
    assertThat(request(id).status()).isEqualTo(Status.INCOMPLETE);
    assertThat(explanation(request(id))).doesNotContainIgnoringCase("maria", "lindqvist", "alder");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Maria Lindqvist called",
        "Maria Lindqvist, 9 Birch Lane, bought 1 of them",
        "Erik Lindqvist, 14 Alder Road",
        "Maria Berg of 14 Alder Road, born 1984-03-14",
        "Maria Lindqvist, 114 Alder Road",
        "ring 415 555 0132 in the evening",
        "annamaria@mail.example or anna&#46;maria@mail.example",
        "digest 00x4412907k11",
        "{\"customer_id\": 1, \"total\": 12.5, \"product_name\": \"Road Bike\"}",
        "{\"customer_id\": 1, \"full_name\": \"Helen Okafor\", \"street\": \"3 Elm Street\"}",
        "{\"customer_id\": 1, \"driver_phone\": \"+44 7700 900123\"}",
        "[{\"name\": \"Maria Lindqvist\", \"street\": \"9 Birch Lane\"}, {\"name\": \"Erik"
            + " Lindqvist\", \"street\": \"14 Alder Road\"}]"
      })
  void namesakesNeighboursAndHerHouseholdBlockNothing(String text) {
    openShop("");
    texts("scratch", text);
    reach(eraseMaria(), Status.APPLIED);
  }

  @Test
  void nameAndStreetCountAcrossTheColumnsOfOneRow() {
    openShop("");
    scratch(
        "mailing",
        "{'a':'Maria','b':'Lindqvist','c':'14 Alder Road'}",
        "{'a':'Erik','b':'Lindqvist','c':'14 Alder Road'}");
    scratch(
        "apart",
        "{'who':'Maria Lindqvist','where':'9 Birch Lane'}",
        "{'who':'Bo Ek','where':'14 Alder Road'}");
    String id = eraseMaria();
    assertThat(findings(id)).containsExactly("mailing.a", "mailing.b", "mailing.c");
    assertThat(explanation(request(id)))
        .contains("mailing.c: street in 1 row", "from a namesake", "also somebody else's");
  }

  @Test
  void herShortIdBesidePersonalValuesIsAFindingUnlessTheyAreAnothers() {
    openShop("");
    scratch("loyalty", "{'CustomerId':1,'nickname':'mia','last_ip':'203.0.113.77','points':5}");
    scratch("till", "{'customer_id':1,'full_name':'Helen Okafor','last_ip':'203.0.113.9'}");
    scratch("totals", "{'customer_id':1,'total':70}");
    assertThat(findings(eraseMaria())).containsExactly("loyalty.last_ip", "loyalty.nickname");
  }

  @Test
  void personalColumnThatNoContractKnowsIsAFindingOnHerRowAlone() {
    openShop("", contract("visits", CUSTOMER_ID, NAME));
    table("visits")
        .create(
            Schemas.of(
                Setups.deployment(
                        folder.resolve("wider"),
                        "",
                        contract(
                            "visits",
                            CUSTOMER_ID,
                            NAME,
                            "name: date_of_birth, type: string",
                            "name: room, type: string"))
                    .table("visits")
                    .contract()));
    write(
        "visits",
        "{'customer_id':1,'name':'Maria Lindqvist','date_of_birth':'1984-03-14','room':'B'}",
        "{'customer_id':4,'room':'C'}");
    assertThat(findings(eraseMaria())).containsExactly("visits.date_of_birth");
    reach(send("'subject_type':'customer'", "4"), Status.APPLIED);
  }

  @Test
  void rowThatOnlyALinkReachesKeepsItUntilItsUnknownColumnIsDeclared() {
    String ip = "name: last_ip, type: string";
    openShop("", contract("newsletter", EMAIL));
    table("newsletter")
        .create(
            Schemas.of(
                Setups.deployment(folder.resolve("wider"), "", contract("newsletter", EMAIL, ip))
                    .table("newsletter")
                    .contract()));
    write("newsletter", "{'email':'maria@mail.example','last_ip':'203.0.113.77'}");
    String id = eraseMaria();
    assertThat(findings(id)).containsExactly("newsletter.last_ip");
    configure(customer(""), CUSTOMERS, contract("newsletter", EMAIL, ip + ", pii: true"));
    reach(id, Status.APPLIED);
    assertThat(rows("newsletter", "email", "last_ip")).containsExactly("null null");
  }

  @Test
  void recipientOnHerOrderIsNotTakenForHer() {
    openShop(
        "",
        contract(
            "orders",
            CUSTOMER_ID,
            "name: ship_name, type: string, pii: true",
            "name: ship_address, type: string, pii: true",
            "name: recipient_email, type: string, pii: true"));
    write(
        "orders",
        "{'customer_id':1,'ship_name':'Bob Stone','ship_address':'3 Elm"
            + " Street','recipient_email':'bob@mail.example'}",
        "{'customer_id':1,'ship_name':'Maria Lindqvist','ship_address':'7 Quay Street'}");
    texts("bobs", "Bob Stone, 3 Elm Street, bob@mail.example");
    texts("office", "Maria Lindqvist, 7 Quay St");
    assertThat(findings(eraseMaria())).containsExactly("office.body");
  }

  @Test
  void nameUnderAWordThatMayBeARoleIsNotTakenForHers() {
    openShop(
        "",
        contract(
            "bids",
            "name: customer_id, type: long",
            "name: name, type: string, pii: true",
            "name: seller_name, type: string, pii: true",
            "name: seller_street, type: string, pii: true"));
    write(
        "bids",
        "{'customer_id':1,'name':'Maria Lindqvist','seller_name':'Bo Berg','seller_street':'3 Elm"
            + " Street'}");
    texts("tmp/notes", "Bo Berg, 3 Elm Street");
    assertThat(findings(eraseMaria())).isEmpty();
  }

  @Test
  void addressThatIsHerIdStaysInItsColumnAndIsAFindingElsewhere() {
    configure(
        "subjects: {customer: {id: [login]}}\n",
        contract("users", "name: login, type: string", "name: name, type: string, pii: true"));
    write(
        "users",
        "{'login':'maria@mail.example','name':'Maria Lindqvist'}",
        "{'login':'MARIA@mail.example\u00a0','name':'M'}");
    texts("tmp/notes", "ask maria@mail.example");
    assertThat(findings(send("'subject_type':'customer'", "maria@mail.example")))
        .containsExactly("tmp/notes.body");
  }

  @ParameterizedTest
  @CsvSource({"bo@mail.example, maria@mail.example", "maria@mail.example, bo@mail.example"})
  void otherPartyOfARowThatALinkReachesIsNotTakenForHer(String buyer, String seller) {
    String sales = contract("sales", EMAIL, "name: seller_email, type: string, pii: true");
    openShop("", sales);
    configure(customer("").replace("[email]", "[email, seller_email]"), CUSTOMERS, sales);
    write("sales", "{'email':'%s','seller_email':'%s'}".formatted(buyer, seller));
    texts("tmp/notes", "ask bo@mail.example");
    assertThat(findings(eraseMaria())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"customerId\":1", "\"Email\":\"maria@mail.example\""})
  void personalKeyThatAPayloadsContractDoesNotKnowIsAFinding(String key) {
    openShop("");
    configure(
        customer("") + "copies: [{of: customers, table: dead, json_column: body}]\n", CUSTOMERS);
    texts("dead", "{" + key + ",\"First Name\":\"Maria\",\"ip\":\"203.0.113.77\"}");
    String request = eraseMaria();
    assertThat(findings(request)).singleElement().asString().startsWith("dead.body");
    assertThat(findings(request)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"04/14/1972, 1972-04-14", "04/03/1972, 1972-04-03", "04/03/1972, 1972-03-04"})
  void birthDateIsFoundWhicheverWayRoundItWasStored(String stored, String found) {
    configure(customer(""), CUSTOMERS);
    write(
        "customers",
        "{'customer_id':1,'first_name':'Maria','last_name':'Lindqvist','dob':'%s'}"
            .formatted(stored));
    texts("notes", "Maria Lindqvist, born " + found);
    assertThat(findings(eraseMaria())).containsExactly("notes.body");
  }

  @Test
  void herStreetUnderTheIdThatSheHasInAnotherSystemIsAFinding() {
    String till = contract("till", CUSTOMER_ID, EMAIL);
    openShop("", till);
    configure(customer("").replace("[customer_id]", "[customers.customer_id]"), CUSTOMERS, till);
    write("till", "{'customer_id':30,'email':'maria@mail.example'}");
    scratch("hers", "{'customer_id':30,'delivery_address':'14 Alder Road'}");
    scratch("eriks", "{'customer_id':31,'delivery_address':'14 Alder Road'}");
    scratch("strangers", "{'customer_id':30,'delivery_address':'2 Mill Street'}");
    assertThat(findings(eraseMaria())).containsExactly("hers.delivery_address");
  }

  @Test
  void oldVersionsTellOfHerButNotOfAnEarlierHolderOfHerId() {
    openShop("");
    table("customers")
        .overwrite(
            List.of(
                Setups.json(
                    "{'customer_id':1,'first_name':'Helen','last_name':'Okafor','street':'3 Elm"
                        + " Street'}")));
    table("customers")
        .overwrite(
            List.of(
                Setups.json(
                    "{'customer_id':1,'first_name':'Maria','last_name':'Berg','street':'2 Oak"
                        + " Way'}")));
    texts("maiden", "Maria Lindqvist, 14 Alder Road");
    texts("helens", "Helen Okafor, 3 Elm Street");
    assertThat(findings(eraseMaria())).containsExactly("maiden.body");
  }

  @Test
  void correctionFinishesTheRequestAfterItsSourceIsErased() {
    String tickets = contract("tickets", BODY);
    openShop("", tickets);
    write(
        "tickets",
        "{'body':'Maria Lindqvist of 14 Alder Road rang'}",
        "{'body':'Maria Lindqvist of 9 Birch Lane rang'}",
        "{'body':'Erik Lindqvist of 14 Alder Road rang'}");
    String id = eraseMaria();
    assertThat(findings(id)).containsExactly("tickets.body");
    assertThat(rows("customers", "customer_id", "street")).contains("1 null");
    configure(customer(", mentions: [tickets.body]"), CUSTOMERS, tickets);
    reach(id, Status.APPLIED);
    assertThat(rows("tickets", "body"))
        .containsExactlyInAnyOrder(
            "[erased] of [erased] rang",
            "Maria Lindqvist of 9 Birch Lane rang",
            "Erik Lindqvist of 14 Alder Road rang");
  }

  @Test
  void mentionLosesHerNameWhereTheRowIsHersOrHasAnotherValueOfHers() {
    openShop(", mentions: [tickets.body]", contract("tickets", CUSTOMER_ID, NAME, BODY));
    write(
        "tickets",
        "{'customer_id':1,'body':'Send it to 14 Alder Rd or ring 415-555-0132. Thanks, Maria'}",
        "{'customer_id':5,'body':'Maria Lindqvist (maria%40mail.example) sent me'}",
        "{'customer_id':2,'body':'Ring 415-555-0132 and ask for Maria'}",
        "{'customer_id':3,'body':'I am Maria Lindqvist'}");
    assertThat(findings(planMaria())).isEmpty();
    reach(eraseMaria(), Status.APPLIED);
    assertThat(rows("tickets", "body"))
        .containsExactlyInAnyOrder(
            "Send it to [erased] or ring [erased]. Thanks, *****",
            "[erased] ([erased]) sent me",
            "Ring 415-555-0132 and ask for Maria",
            "I am Maria Lindqvist");
  }

  @Test
  void guestWhoIsOnlyInAnotherSourceUnderAnIdOfItsOwnIsAFinding() {
    openShop("", contract("members", CUSTOMER_ID, EMAIL));
    String id = send("'subject_type':'customer','subject_link':'email'", "ilse@mail.example");
    // Had the row been there already, her address would have led to its id.
    reach(id, Status.INCOMPLETE);
    write("members", "{'customer_id':77,'email':'ilse@mail.example'}");
    assertThat(findings(id)).containsExactly("members.email");
  }

  @Test
  void herNameInAPlacesNameIsNotRecorded() {
    openShop("");
    texts("exports/maria_lindqvist", "maria@mail.example");
    String id = eraseMaria();
    assertThat(findings(id)).containsExactly("exports/[erased].body");
    assertThat(Json.write(events(Event.class))).doesNotContainIgnoringCase("lindqvist");
  }

  @Test
  void profileIsKeptUntilThePurgeHasEnded() {
    openShop("");
    String id = reach(eraseMaria(), Status.APPLIED).id();
    SealedProfiles sealed = new SealedProfiles(deployment);
    assertThat(sealed.open(request(id).request()).orElseThrow().facts())
        .extracting(Fact::value)
        .containsExactlyInAnyOrder(
            "1",
            "Maria Lindqvist",
            "maria@mail.example",
            "+1 415 555 0132",
            "14 Alder Road",
            "1984-03-14",
            "X4412907K");
    purge();
    assertThat(request(id).status()).isIn(Status.PURGED, Status.COMPLETE);
    assertThat(sealed.open(request(id).request())).isEmpty();
  }

  @Test
  void herOwnTicketLosesHerNameThoughItsTableHasNoPersonalField() {
    openShop(", mentions: [tickets.body]", contract("tickets", CUSTOMER_ID, BODY));
    write(
        "tickets",
        "{'customer_id':1,'body':'I am Maria Lindqvist'}",
        "{'customer_id':3,'body':'I am Maria Lindqvist'}");
    reach(eraseMaria(), Status.APPLIED);
    assertThat(rows("tickets", "customer_id", "body"))
        .containsExactlyInAnyOrder("1 I am [erased]", "3 I am Maria Lindqvist");
  }
}
