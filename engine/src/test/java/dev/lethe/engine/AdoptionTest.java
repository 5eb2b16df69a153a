package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.adopt.Adopter;
import dev.lethe.adopt.Adoption;
import dev.lethe.adopt.FileChange;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.table.Connectors;
import dev.lethe.table.Schemas;
import dev.lethe.yaml.YamlText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Adopting a request's findings ends it, and takes nothing of anyone else. */
class AdoptionTest extends MariasLake {
  private static final String CUSTOMER_ID = "name: customer_id, type: long";
  private static final String ORDERS =
      contract(
          "orders",
          "name: order_id, type: long",
          CUSTOMER_ID,
          "name: ship_name, type: string, pii: true",
          "name: ship_address, type: string, pii: true",
          "name: remark, type: string, pii: true");

  private Adoption preview(String request) {
    return new Adopter(deployment, ledger.book(), broker.index(), clock).preview(request(request));
  }

  /** Erases Maria, which must leave findings, and shows their adoption. */
  private Adoption preview() {
    return preview(reach(eraseMaria(), Status.INCOMPLETE).id());
  }

  private void apply(String request, Adoption adoption) {
    adoption.write(folder.resolve("lethe.yaml"), () -> append(adoption.entry(request, null)));
    configure(YamlText.read(folder.resolve("lethe.yaml")).text());
    assertThat(deployment.digest()).isEqualTo(adoption.contractsDigest());
  }

  /** Erases Maria, and adopts her findings, after which the request must be applied. */
  private Adoption adopt() {
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    Adoption adoption = preview(id);
    assertThat(adoption.left()).isEmpty();
    apply(id, adoption);
    reach(id, Status.APPLIED);
    return adoption;
  }

  private List<String> cells(String table, String... columns) {
    List<String> rows = new ArrayList<>();
    Connectors.open(deployment.settings().lake().resolve(table))
        .require()
        .forEachRow(
            List.of(columns),
            row ->
                rows.add(
                    Stream.of(columns)
                        .map(name -> String.valueOf(row.get(name)).replace('"', '\''))
                        .collect(joining("|"))));
    return rows;
  }

  private void payloads(String table, String... json) {
    texts(table, Stream.of(json).map(text -> text.replace('\'', '"')).toArray(String[]::new));
  }

  /** A table that has more columns than its contract. */
  private void grown(String table, String... fields) {
    table(table)
        .create(
            Schemas.of(
                Setups.deployment(folder.resolve("wider"), "", contract(table, fields))
                    .table(table)
                    .contract()));
  }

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
            "[erased]|[erased]", "Erik Lindqvist|14 Alder Road", "Maria Lindqvist|9 Birch Lane");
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
}
