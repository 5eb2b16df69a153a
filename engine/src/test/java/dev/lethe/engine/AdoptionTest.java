package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.adopt.Adoption;
import dev.lethe.adopt.FileChange;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Adopting a request's findings ends it, and takes nothing of anyone else. */
class AdoptionTest extends Adopting {
  private static final String ORDERS =
      contract(
          "orders",
          "name: order_id, type: long",
          CUSTOMER_ID,
          "name: ship_name, type: string, pii: true",
          "name: ship_address, type: string, pii: true",
          "name: remark, type: string, pii: true");

  @Test
  void tableWithHerIdGetsAContractThatLeavesProductsAndOtherRolesAlone() {
    openShop("");
    scratch(
        "loyalty",
        "{'CustomerId':1,'full_name':'Maria"
            + " Lindqvist','last_ip':'203.0.113.77','product_name':'Road-150 Red,"
            + " 62','driver_phone':'+44 7700 900123'}",
        "{'CustomerId':2,'full_name':'Erik"
            + " Lindqvist','last_ip':'203.0.113.78','product_name':'Road-150 Red,"
            + " 44','driver_phone':'+44 7700 900124'}");

    Adoption adoption = adopt();

    assertThat(cells("loyalty", "full_name", "last_ip", "product_name", "driver_phone"))
        .containsExactlyInAnyOrder(
            "null|null|Road-150 Red, 62|+44 7700 900123",
            "Erik Lindqvist|203.0.113.78|Road-150 Red, 44|+44 7700 900124");
    assertThat(adoption.rows()).isEqualTo(Map.of("loyalty", 1L));
    assertThat(adoption.diff())
        .contains(
            "+    - {name: last_ip, type: string, pii: true}",
            "id: [customer_id, loyalty.CustomerId]");
  }

  @Test
  void tableWithIdsOfItsOwnIsReachedByHerAddressAndNotByItsIds() {
    openShop("");
    scratch(
        "till",
        "{'customer_id':1,'full_name':'Helen Okafor','mail':'helen@mail.example'}",
        "{'customer_id':2,'full_name':'Bo Ek','mail':'bo@mail.example'}",
        "{'customer_id':3,'full_name':'Maria Lindqvist','mail':'maria@mail.example'}");

    adopt();

    assertThat(cells("till", "customer_id", "full_name", "mail"))
        .containsExactlyInAnyOrder(
            "1|Helen Okafor|helen@mail.example", "2|Bo Ek|bo@mail.example", "3|null|null");
  }

  @Test
  void idThatIsHersByChanceDoesNotBecomeAKey() {
    openShop("");
    scratch(
        "till",
        "{'customer_id':1,'full_name':'Maria Lindqvist','mail':'maria@mail.example'}",
        "{'customer_id':2,'full_name':'Bo Ek','mail':'bo@mail.example'}",
        "{'customer_id':3,'full_name':'Helen Okafor','mail':'helen@mail.example'}");

    adopt();
    reach(send("'subject_type':'customer'", "2"), Status.APPLIED);

    assertThat(cells("till", "full_name"))
        .containsExactlyInAnyOrder("null", "Bo Ek", "Helen Okafor");
  }

  @Test
  void newColumnJoinsItsContractWhoseCommentsStay() {
    String visits =
        contract("visits", CUSTOMER_ID, NAME, "name: home_address, type: string") + "# The end\n";
    openShop("", visits);
    grown(
        "visits",
        CUSTOMER_ID,
        NAME,
        "name: home_address, type: string",
        "name: date_of_birth, type: string");
    write(
        "visits",
        "{'customer_id':1,'date_of_birth':'1984-03-14','home_address':'14 Alder Road'}",
        "{'customer_id':2,'date_of_birth':'1981-07-02','home_address':'14 Alder Road'}");

    Adoption adoption = adopt();

    assertThat(rows("visits", "date_of_birth", "home_address"))
        .containsExactlyInAnyOrder("null null", "1981-07-02 14 Alder Road");
    assertThat(adoption.files())
        .extracting(FileChange::after)
        .containsExactly(
            visits.replace(
                "home_address, type: string}\n",
                "home_address, type: string, pii: true}\n"
                    + "    - {name: date_of_birth, type: string, pii: true}\n"));
  }

  @Test
  void odcsContractGetsItsOwnKindOfMark() {
    openShop(
        "",
        """
        apiVersion: v3.0.2
        kind: DataContract
        version: 1.0.0
        schema:
          - name: visits
            properties:
              - name: customer_id
                logicalType: integer
              - name: home_address  # free text
                logicalType: string
        """);
    grown(
        "visits", CUSTOMER_ID, "name: home_address, type: string", "name: home.dob, type: string");
    write("visits", "{'customer_id':1,'home_address':'14 Alder Road','home':{'dob':'1984-03-14'}}");

    assertThat(adopt().files().get(0).after())
        .contains("# free text", "{property: pii, value: true}");
    assertThat(rows("visits", "home_address", "home")).containsExactly("null {dob=null}");
  }

  @Test
  void textGetsAMentionThatSparesNamesakesAndNeighbours() {
    openShop("");
    texts("notes", "Maria Lindqvist of 14 Alder Road rang", "Maria Lindqvist of 9 Birch Lane rang");

    adopt();

    assertThat(cells("notes", "body"))
        .containsExactlyInAnyOrder(
            "", "[erased] of [erased] rang", "Maria Lindqvist of 9 Birch Lane rang");
  }

  @Test
  void nameAndStreetGoTogether() {
    openShop("");
    scratch(
        "mailing",
        "{'who':'Maria Lindqvist','where':'14 Alder Road'}",
        "{'who':'Erik Lindqvist','where':'14 Alder Road'}",
        "{'who':'Maria Lindqvist','where':'9 Birch Lane'}");

    adopt();

    assertThat(cells("mailing", "who", "where"))
        .containsExactlyInAnyOrder(
            "null|null", "Erik Lindqvist|14 Alder Road", "Maria Lindqvist|9 Birch Lane");
  }

  @Test
  void giftCardsLoseHerInEitherRoleAndKeepTheOtherPerson() {
    openShop("");
    scratch(
        "cards",
        "{'sender_name':'Maria Lindqvist','sender_email':'maria@mail.example','recipient_name':'Bob"
            + " Stone','recipient_email':'bob@mail.example'}",
        "{'sender_name':'Bob Stone','sender_email':'bob@mail.example','recipient_name':'Maria"
            + " Lindqvist','recipient_email':'maria@mail.example'}");

    adopt();

    assertThat(cells("cards", "sender_name", "sender_email", "recipient_name", "recipient_email"))
        .containsExactlyInAnyOrder(
            "[erased]|[erased]|Bob Stone|bob@mail.example",
            "Bob Stone|bob@mail.example|[erased]|[erased]");
  }

  @Test
  void friendToWhomSheShippedStays() {
    openShop("");
    scratch(
        "parcels",
        "{'customer_id':1,'last_ip':'203.0.113.77','ship_name':'Maria Lindqvist','ship_address':'14"
            + " Alder Road'}",
        "{'customer_id':1,'last_ip':'203.0.113.77','ship_name':'Bob Stone','ship_address':'3 Elm"
            + " Street'}");

    adopt();

    assertThat(cells("parcels", "last_ip", "ship_name", "ship_address"))
        .containsExactlyInAnyOrder("null|[erased]|[erased]", "null|Bob Stone|3 Elm Street");
  }

  @Test
  void jsonBecomesACopyOfTheContractThatItFits() {
    openShop("", ORDERS);
    write("orders", "{'order_id':7,'customer_id':2}");
    payloads(
        "raw",
        "{'after':{'customer_id':1,'ship_name':'Maria Lindqvist','ship_address':'14 Alder"
            + " Road','remark':'With love','total':5}}",
        "{'after':{'customer_id':2,'ship_name':'Erik Lindqvist'}}");

    assertThat(adopt().diff()).contains("+  - {of: orders, table: raw, json_column: body}");
    assertThat(cells("raw", "body"))
        .contains(
            "{'after':{'customer_id':1,'ship_name':null,'ship_address':null,'remark':null,'total':5}}",
            "{'after':{'customer_id':2,'ship_name':'Erik Lindqvist'}}");
  }

  @Test
  void jsonOfAnotherShapeGetsAContractOfItsOwnAndKeepsItsProduct() {
    openShop("");
    payloads(
        "events",
        "{'customer':{'id':1,'name':'Maria"
            + " Lindqvist','ip':'203.0.113.77'},'items':[{'id':1,'name':'Road Bike'}]}",
        "[{'mail':'maria@mail.example','born':'1984-03-14'},{'mail':'bo@mail.example','born':'1984-03-14'}]");

    adopt();

    assertThat(cells("events", "body"))
        .contains(
            "{'customer':{'id':1,'name':null,'ip':null},'items':[{'id':1,'name':'Road Bike'}]}",
            "[{'mail':null,'born':null},{'mail':'bo@mail.example','born':'1984-03-14'}]");
  }

  @Test
  void contractWhoseNameFieldIsAProductsInTheJsonIsNotChosen() {
    openShop(
        "", contract("members", CUSTOMER_ID, NAME, EMAIL, "name: ip, type: string, pii: true"));
    write("members", "{'customer_id':9}");
    payloads("clicks", "{'customer_id':1,'ip':'203.0.113.77','name':'Road Bike'}");

    adopt();

    assertThat(cells("clicks", "body")).contains("{'customer_id':1,'ip':null,'name':'Road Bike'}");
  }

  @Test
  void jsonInATableWithAContractBecomesACopyToo() {
    openShop("", contract("raw", "name: body, type: string"));
    write("raw", "{'body':'{}'}");
    table("raw")
        .append(
            List.of(
                Map.of(
                    "body",
                    "{\"customer_id\":1,\"email\":\"maria@mail.example\",\"dob\":\"1984-03-14\"}")));

    adopt();

    assertThat(rows("raw", "body")).contains("{\"customer_id\":1,\"email\":null,\"dob\":null}");
  }

  @Test
  void rowWithSeveralPeopleGetsAnOwnerForHerColumns() {
    openShop("");
    configure(customer("").replace("subjects: {", "subjects: {driver: {id: [driver_id]}, "));
    scratch("rides", "{'customer_id':1,'driver_id':7,'last_ip':'203.0.113.77'}");

    assertThat(adopt().diff()).contains("owns: [rides.last_ip]");
    assertThat(cells("rides", "driver_id", "last_ip")).containsExactly("7|null");
  }

  @Test
  void defaultsThatDeleteRowsDoNotReachANewContract() {
    Setups.write(folder.resolve("contracts/_domain.yaml"), Setups.strategy("delete"));
    openShop("");
    scratch("sales", "{'customer_id':1,'last_ip':'203.0.113.77','total':5}");

    adopt();

    assertThat(cells("sales", "last_ip", "total")).containsExactly("null|5");
  }

  @Test
  void oldAddressThatADeclaredTableTellsOfIsAdoptedWithIt() {
    openShop("");
    scratch("history", "{'customer_id':1,'full_name':'Maria Berg','email':'mb@old.example'}");
    scratch("news", "{'mail':'mb@old.example'}", "{'mail':'bo@old.example'}");

    adopt();

    assertThat(cells("news", "mail")).containsExactlyInAnyOrder("null", "bo@old.example");
  }

  @Test
  void linkIsMadeFromTheProfileOnceItsSourceIsErased() {
    openShop("");
    configure("subjects:\n  customer:\n    id: [customer_id]\n");
    scratch(
        "news",
        "{'mail':'maria@mail.example','ip':'203.0.113.77'}",
        "{'mail':'bo@mail.example','ip':'203.0.113.9'}");

    assertThat(adopt().diff())
        .contains("{from: customers.email, columns: [news.mail], match: email}");
    assertThat(cells("news", "mail", "ip"))
        .containsExactlyInAnyOrder("null|null", "bo@mail.example|203.0.113.9");
  }

  @Test
  void nameAndBirthDateGoTogetherWithTheRestOfHerRow() {
    openShop("");
    scratch(
        "scores",
        "{'given_name':'Maria','last_name':'Lindqvist','dob':'1984-03-14','ip':'203.0.113.77'}",
        "{'given_name':'Maria','last_name':'Lindqvist','dob':'1990-01-02','ip':'203.0.113.9'}",
        "{'given_name':'Bo','last_name':'Ek','dob':'1984-03-14','ip':'203.0.113.5'}");

    adopt();

    assertThat(cells("scores", "last_name", "dob", "ip"))
        .containsExactlyInAnyOrder(
            "null|null|null", "Lindqvist|1990-01-02|203.0.113.9", "Ek|1984-03-14|203.0.113.5");
  }

  @Test
  void idsOfAnotherSystemInJsonDoNotBecomeAKey() {
    openShop("");
    payloads(
        "till",
        "{'customer_id':1,'full_name':'Maria Lindqvist','mail':'maria@mail.example'}",
        "{'customer_id':2,'full_name':'Bo Ek','mail':'bo@mail.example'}",
        "{'customer_id':3,'full_name':'Helen Okafor','mail':'helen@mail.example'}");

    adopt();
    reach(send("'subject_type':'customer'", "2"), Status.APPLIED);

    assertThat(cells("till", "body"))
        .contains(
            "{'customer_id':1,'full_name':null,'mail':null}",
            "{'customer_id':2,'full_name':'Bo Ek','mail':'bo@mail.example'}");
  }

  @Test
  void addressInATextGetsTheLinkThatAMentionNeeds() {
    openShop("");
    configure("subjects: {customer: {id: [customer_id]}}\n");
    texts("notes", "write to maria@mail.example");

    adopt();

    assertThat(cells("notes", "body")).contains("write to [erased]");
  }

  @Test
  void restOfHerRecordGoesWithItsLinkButNotWhatAnotherWordQualifies() {
    openShop("");
    scratch("bids", "{'mail':'maria@mail.example','last_ip':'203.0.113.77'}");
    payloads(
        "raw", "{'mail':'maria@mail.example','last_ip':'203.0.113.77','agent_ip':'203.0.113.9'}");

    adopt();

    assertThat(cells("bids", "last_ip")).containsExactly("null");
    assertThat(cells("raw", "body"))
        .contains("{'mail':null,'last_ip':null,'agent_ip':'203.0.113.9'}");
  }

  @Test
  void keyOfAPayloadWhoseOwnerIsUnclearStaysAFinding() {
    openShop("");
    payloads("raw", "{'mail':'maria@mail.example','seller_ip':'203.0.113.9'}");
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    Adoption adoption = preview(id);
    assertThat(adoption.left().get(0).advice()).contains("does not tell whose");

    apply(id, adoption);

    assertThat(findings(id)).singleElement().asString().startsWith("raw.body");
    assertThat(String.join("", cells("raw", "body"))).contains("203.0.113.9");
  }

  @Test
  void columnThatHasHerOnlyOnAnothersRowIsNotClearedOnHers() {
    openShop(
        "",
        contract(
            "visits", CUSTOMER_ID, "name: dob, type: string", "name: came_with, type: string"));
    write(
        "visits",
        "{'customer_id':1,'dob':'1984-03-14','came_with':'a friend'}",
        "{'customer_id':5,'came_with':'X4412907K'}");

    adopt();

    assertThat(rows("visits", "dob", "came_with"))
        .containsExactlyInAnyOrder("null a friend", "null [erased]");
  }

  @Test
  void folderWhoseNameReadsAsAVariableGetsAdvice() {
    openShop("");
    texts("tmp/{day}", "write to maria@mail.example");

    assertThat(preview().left().get(0).advice()).contains("Rename it");
  }

  @Test
  void nameThatHerProfileLacksGoesWithHerRecordAndAProductsStays() {
    configure(rider(BY_EMAIL, ""), WITH_EMAIL);
    write("riders", ANN_AND_BOB);
    String hers = "{'email':'ann@example.com','full_name':'Cleo Willow','name':'Road Bike'}";
    scratch("winback", hers);
    payloads("raw", hers);
    String id = reach(apply("A"), Status.INCOMPLETE).id();

    apply(id, preview(id));

    reach(id, Status.APPLIED);
    assertThat(cells("winback", "full_name", "name")).containsExactly("null|Road Bike");
    assertThat(cells("raw", "body")).contains("{'email':null,'full_name':null,'name':'Road Bike'}");
  }

  @Test
  void wordBeforeHerAddressMakesItsOtherColumnsHersUnlessTheRowIsAnothers() {
    openShop("");
    String news = "{'subscriber_email':'maria@mail.example','subscriber_ip':'203.0.113.77'}";
    scratch("news", news);
    payloads("raw", news);
    scratch("sales", "{'email':'bo@mail.example','seller_email':'maria@mail.example'}");

    adopt();

    assertThat(cells("news", "subscriber_ip")).containsExactly("null");
    assertThat(cells("raw", "body")).contains("{'subscriber_email':null,'subscriber_ip':null}");
    assertThat(cells("sales", "email", "seller_email")).containsExactly("bo@mail.example|[erased]");
  }
}
