package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.export.SubjectExporter;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyParts;
import dev.lethe.subject.Term;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ids and links of several columns. */
class JoinedKeysTest extends MariasLake {
  private static final String TENANT = "name: tenant, type: string";
  private static final String USER = "name: user_id, type: long";
  private static final String USERS = contract("users", TENANT, USER, NAME, EMAIL);
  private static final String MAILING =
      contract(
          "mailing",
          "name: full_name, type: string, pii: true",
          "name: addr, type: string, pii: true");
  private static final String NAME_STREET =
      "subjects: {customer: {id: [customer_id], links: {name_street: {from: customers.first_name +"
          + " customers.last_name + customers.street, columns: [mailing.full_name + mailing.addr],"
          + " match: words}}}}\n";

  private static String tenants(String more) {
    return "subjects: {rider: {id: [tenant + user_id], links: {email: {from: users.email, columns:"
        + " [email], match: email}}"
        + more
        + "}}\n";
  }

  private void openTenants(String more) {
    configure(tenants(more), USERS, contract("newsletter", EMAIL));
    write(
        "users",
        "{'tenant':'acme','user_id':1,'name':'Ann','email':'ann@example.com'}",
        "{'tenant':'acme','user_id':2,'name':'Bob','email':'bob@example.com'}",
        "{'tenant':'a + b','user_id':1,'name':'Cy','email':'cy@example.com'}",
        "{'user_id':1,'name':'Dee'}",
        "{'tenant':'acme','name':'Guest','email':'ann@example.com'}");
    write("newsletter", "{'email':'ann@example.com'}", "{'email':'cy@example.com'}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"acme + 1", "acme + 001", "ann@example.com"})
  void idNeedsAllItsParts(String given) {
    openTenants("");
    reach(send(given.contains("@") ? "'subject_link':'email'" : "", given), Status.APPLIED);
    assertThat(rows("users", "tenant", "user_id", "name"))
        .containsExactlyInAnyOrder(
            "acme 1 null", "acme 2 Bob", "a + b 1 Cy", "null 1 Dee", "acme null null");
    assertThat(rows("newsletter", "email")).containsExactlyInAnyOrder("null", "cy@example.com");

    write(
        "users",
        "{'tenant':'acme','user_id':1,'name':'Back'}",
        "{'tenant':'zeta','user_id':1,'name':'Zed'}");
    recheck();
    pass(TICK);
    assertThat(rows("users", "name")).contains("Zed").doesNotContain("Back");
  }

  @Test
  void plusWithinAPartIsEscapedAndAnIdOfOtherLengthIsRejected() {
    openTenants("");
    for (String id : List.of("1", "a + b + 1", "acme + x")) {
      assertThat(reach(apply(id), Status.REJECTED).outcome().reason())
          .isEqualTo(Reason.IMPOSSIBLE_ID);
    }
    reach(apply("a \\+ b + 1"), Status.APPLIED);
    assertThat(rows("users", "name")).contains("Ann").doesNotContain("Cy");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a +", "+ b", "+", "a\\", "\\+", "a + + b", "+15550100", "a+b"})
  void partsComeBackFromTheirText(String part) {
    assertThat(KeyParts.split(KeyParts.join(List.of(part, part)))).containsExactly(part, part);
  }

  /** Suppressions and holds store digests of these texts. */
  @Test
  void termsOfJoinedKeysNeverChange() {
    openShop("", MAILING);
    configure(NAME_STREET.replace("[customer_id]", "[passport + customer_id]"));
    SubjectType type = deployment.settings().subject("customer");
    IdentifierForms terms = new IdentifierForms(deployment);
    assertThat(terms.ofId(type, "Acme + 42.0")).extracting(Term::text).containsExactly("Acme + 42");
    assertThat(
            terms.ofLink(
                type, type.links().get(0), "Dr Mar\u00eda K. Lindqvist, 014 Alder Road, May"))
        .extracting(Term::text)
        .containsExactly("maria lindqvist 14 alder rd 5");
  }

  @Test
  void proofKnowsTheIdOnlyWithAllItsParts() {
    openTenants("");
    scratch("own", "{'tenant':'acme','user_id':2,'ip':'203.0.113.77'}");
    scratch("others", "{'tenant':'zeta','user_id':2,'ip':'203.0.113.78'}");
    texts("raw", "{\"tenant\": \"acme\", \"userId\": 2, \"ip\": \"203.0.113.77\"}");
    assertThat(findings(apply("acme + 2"))).containsExactly("own.ip", "raw.body");
  }

  @Test
  void unlinkKeepsTheTenant() {
    openTenants(", unlink: true");
    reach(apply("acme + 2"), Status.APPLIED);
    assertThat(rows("users", "tenant", "user_id"))
        .hasSize(5)
        .doesNotContain("acme 2")
        .anyMatch(row -> row.startsWith("acme -"));
  }

  @Test
  void holdAndExportTellTenantsApart() {
    openTenants("");
    assertThat(
            new SubjectExporter(
                    deployment,
                    deployment.settings().subject("rider"),
                    Optional.empty(),
                    List.of("acme + 2"))
                .parts())
        .flatExtracting(SubjectExporter.Part::rows)
        .containsExactly(
            Setups.json("{'tenant':'acme','user_id':2,'name':'Bob','email':'bob@example.com'}"));
    hold("rider", "acme + 1");
    reach(apply("acme + 1"), Status.HELD);
    reach(apply("a \\+ b + 1"), Status.APPLIED);
    assertThat(rows("users", "name")).contains("Ann").doesNotContain("Cy");
  }

  @Test
  void tableThatLacksAPartIsNotBelieved() {
    configure(
        tenants(""),
        USERS,
        contract("logins", TENANT, USER, NAME) + "materialization: {location: logins}\n");
    write("users", "{'tenant':'acme','user_id':1,'name':'Ann'}");
    scratch("logins", "{'user_id':1,'name':'Ann'}");
    assertThat(explanation(reach(apply("acme + 1"), Status.INCOMPLETE)))
        .contains("key_column", "tenant");
  }

  @Test
  void wordsMeetAcrossColumnsAndSpareNamesakesAndHerHousehold() {
    openShop("", MAILING);
    configure(NAME_STREET);
    write(
        "mailing",
        "{'full_name':'Ms MARIA Lindqvist','addr':'14 Alder Rd.'}",
        "{'full_name':'Lindqvist, Maria','addr':'Alder Road 14'}",
        "{'full_name':'Erik Lindqvist','addr':'14 Alder Road'}",
        "{'full_name':'Maria Lindqvist','addr':'9 Birch Lane'}",
        "{'full_name':'Maria Lindqvist'}");
    reach(eraseMaria(), Status.APPLIED);
    assertThat(rows("mailing", "full_name", "addr"))
        .containsExactlyInAnyOrder(
            "null null",
            "null null",
            "Erik Lindqvist 14 Alder Road",
            "Maria Lindqvist 9 Birch Lane",
            "Maria Lindqvist null");
  }

  @Test
  void findingIsErasedByALinkThatIsDeclaredAfterItsSourceWasErased() {
    openShop("");
    scratch("mailing", "{'full_name':'Maria Lindqvist','addr':'14 Alder Road'}");
    String id = eraseMaria();
    assertThat(findings(id)).contains("mailing.addr");
    assertThat(rows("customers", "street")).contains("null");
    configure(NAME_STREET, CUSTOMERS, MAILING + "materialization: {location: mailing}\n");
    assertThat(after(Duration.ofHours(1), id).status()).isEqualTo(Status.APPLIED);
    assertThat(rows("mailing", "full_name", "addr")).containsExactly("null null");
  }

  @Test
  void nameWithABirthDateComesFromTheProfileToo() {
    openShop("", MAILING);
    configure(NAME_STREET);
    write(
        "mailing",
        "{'full_name':'Maria Lindqvist','addr':'1984-03-14'}",
        "{'full_name':'Maria Lindqvist','addr':'1990-01-01'}");
    reach(eraseMaria(), Status.APPLIED);
    assertThat(rows("mailing", "addr")).containsExactlyInAnyOrder("null", "1990-01-01");
  }

  @Test
  void nameAndStreetThatAnotherIdHasTooIsLeftOutInEveryOrder() {
    openShop("", MAILING);
    configure(NAME_STREET);
    write(
        "customers",
        "{'customer_id':4,'first_name':'Maria','last_name':'Lindqvist','street':'14 Alder Rd'}");
    write("mailing", "{'full_name':'Lindqvist, Maria','addr':'14 Alder Road'}");
    after(TICK, eraseMaria());
    assertThat(rows("mailing", "addr")).containsExactly("14 Alder Road");
  }

  @Test
  void copyOfJsonIsJudgedByAllParts() {
    configure(tenants("") + "copies: [{of: users, table: dead, json_column: body}]\n", USERS);
    write("users", "{'tenant':'acme','user_id':1,'name':'Ann'}");
    texts(
        "dead",
        "{\"tenant\":\"acme\",\"user_id\":1,\"name\":\"Ann\"}",
        "{\"tenant\":\"zeta\",\"user_id\":1,\"name\":\"Zed\"}");
    reach(apply("acme + 1"), Status.APPLIED);
    assertThat(String.join("", rows("dead", "body"))).contains("Zed").doesNotContain("Ann");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id: [tenant + user_id], person_keys: true | person_keys needs an id of one",
        "id: [tenant + user_id, email] | 'email' has fewer columns",
        "id: [tenant + token] | users.token, which is hashed",
        "id: [tenant +] | up to 8 different columns",
        "id: [user_id], links: {a: {from: users.tenant + users.email, columns: [email], match:"
            + " email}} | takes one",
        "id: [user_id], links: {a: {from: users.tenant + users.email, columns: [email]}} | as many"
            + " columns",
        "id: [user_id], links: {a: {from: users.token, columns: [email], match: words}} | which is"
            + " hashed",
        "id: [user_id], links: {a: {from: users.email + mailing.addr, columns: [email], match:"
            + " words}} | several tables"
      })
  void whatCannotBeMatchedIsRefusedByName(String subject, String message) {
    assertThatThrownBy(
            () ->
                configure(
                    "subjects: {rider: {" + subject + "}}\n",
                    MAILING,
                    contract(
                        "users",
                        TENANT,
                        USER,
                        EMAIL,
                        "name: token, type: string, pii: true, masking: hash")))
        .hasMessageContaining(message);
  }
}
