package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.digest.Hmac;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.table.Schemas;
import org.junit.jupiter.api.Test;

/** Rows that are reached by an address, a phone number or a chain of other keys. */
class LinksTest extends MemoryDeployment {
  private static final String PHONE = "name: phone, type: string, pii: true";

  private String by(String link, String value) {
    return send("'subject_link':'" + link + "'", value);
  }

  @Test
  void anotherProgramsHashesMakeNobodyAGuest() {
    configure(rider(BY_EMAIL, ""), WITH_EMAIL);
    write("riders", "{'rider_id':'A','email':'" + Hmac.sha256("salt" + "ann@example.com") + "'}");

    RequestState request = after(TICK, by("email", "ann@example.com"));

    assertThat(request.status().isNo()).isTrue();
    assertThat(explanation(request)).contains("link_source", "existing_hashes.salt");
  }

  @Test
  void linksChainInAnyOrderForErasuresAndHolds() {
    configure(
        rider(
            "ticket: {from: tickets.ticket, columns: [ticket], keep: true}, phone: {from:"
                + " homes.phone, columns: [phone], match: phone}, home: {from: riders.home,"
                + " columns: [homes.home], keep: true}",
            ""),
        contract("riders", ID, NAME, "name: home, type: long"),
        contract("homes", "name: home, type: long", PHONE),
        contract("tickets", "name: ticket, type: long", PHONE),
        contract("comments", "name: ticket, type: long", "name: body, type: string, pii: true"));
    write(
        "riders",
        "{'rider_id':'A','name':'Ann','home':1}",
        "{'rider_id':'B','name':'Bob','home':2}",
        "{'rider_id':'C','name':'Cy','home':3}",
        "{'rider_id':'D','name':'Di','home':3}");
    for (int home = 1; home <= 3; home++) {
      write("homes", "{'home':%d,'phone':'+44 20 7946 000%<d'}".formatted(home));
      write("tickets", "{'ticket':%d0,'phone':'020 7946 000%<d'}".formatted(home));
    }
    write(
        "comments",
        "{'ticket':10,'body':'a'}",
        "{'ticket':20,'body':'b'}",
        "{'ticket':30,'body':'c'}");
    String hold = holdByLink("ticket", "20");

    String held = reach(apply("B"), Status.HELD).id();
    reach(by("phone", "+442079460001"), Status.APPLIED);
    assertThat(explanation(reach(by("ticket", "30"), Status.REJECTED)))
        .contains("ambiguous_identity");
    reach(apply("C"), Status.APPLIED);

    assertThat(rows("comments", "ticket", "body"))
        .containsExactlyInAnyOrder("10 null", "20 b", "30 c");
    assertThat(rows("homes", "home", "phone")).contains("1 null", "3 +44 20 7946 0003");
    release(hold);
    reach(held, Status.APPLIED);
    assertThat(rows("comments", "ticket", "body")).contains("20 null");
  }

  @Test
  void aBreakInTheChainKeepsTheRequestOpen() {
    configure(
        rider(
            "home: {from: riders.home, columns: [homes.home], keep: true}, meter: {from:"
                + " homes.meter, columns: [readings.meter], keep: true}",
            ""),
        contract("riders", ID, "name: home, type: long"),
        contract("homes", "name: home, type: long", "name: meter, type: long"),
        contract("readings", "name: meter, type: long", NAME));
    write("homes", "{'home':1,'meter':5}");
    write("readings", "{'meter':5,'name':'Ann'}");

    assertThat(explanation(reach(apply("A"), Status.INCOMPLETE)))
        .contains("link_source", "cannot be learnt from riders");
  }

  @Test
  void linksAreFollowedAcrossSpellingsButNotWhenShared() {
    configure(
        rider(
            "email: {from: riders.email, columns: [to_email], match: email}, phone: {from:"
                + " riders.phone, columns: [to_phone], match: phone}",
            ""),
        contract("riders", ID, EMAIL, PHONE),
        contract("mail", "name: to_email, type: string, pii: true") + strategy("redact"),
        contract("texts", "name: to_phone, type: string, pii: true", ID, NAME),
        contract("unreached", NAME));
    write(
        "riders",
        "{'rider_id':'A','email':'home@example.com','phone':'+44 20 7946 0018'}",
        "{'rider_id':'B','email':'HOME@example.com','phone':''}",
        "{'rider_id':'C','email':'cy@example.com'}");
    write(
        "mail",
        "{'to_email':'home@example.com'}",
        "{'to_email':' Cy@Example.com '}",
        "{'to_email':''}");
    write(
        "texts",
        "{'to_phone':'(020) 7946-0018','name':'Ann'}",
        "{'to_phone':'+442079460018','rider_id':'B','name':'Bob'}",
        "{'to_phone':'','name':'Anon'}");
    lake.tables()
        .table(deployment.settings().lake().resolve("old/copy"))
        .create(Schemas.ofText("a"));

    RequestState shared = reach(apply("A"), Status.APPLIED);

    assertThat(summary(shared))
        .containsExactly("mail link_unknown 0 0", "riders applied 1 1", "texts applied 1 1");
    assertThat(shared.outcome().notCovered())
        .contains(
            new Outcome.Gap("link_unknown", "mail"),
            new Outcome.Gap("no_subject", "unreached"),
            new Outcome.Gap("no_contract", "old/copy"));
    assertThat(summary(reach(apply("C"), Status.APPLIED)))
        .containsExactly("mail applied 1 1", "riders applied 1 1", "texts no_match 0 0");
    assertThat(rows("mail", "to_email"))
        .containsExactlyInAnyOrder("home@example.com", "***REDACTED***", "");
    assertThat(rows("texts", "to_phone", "name"))
        .containsExactlyInAnyOrder("null null", "+442079460018 Bob", " Anon");
  }

  @Test
  void deepSearchExpectsIdsThatStayAndAddressesOnOtherIdsRows() {
    configure(
        "erasure: {deep_search: true}\n" + rider(BY_EMAIL, ""),
        WITH_EMAIL,
        contract("orders", ID, EMAIL));
    write("riders", "{'rider_id':'RIDER-0001','email':'ann@example.com'}");
    write(
        "orders",
        "{'rider_id':'RIDER-0001'}",
        "{'rider_id':'RIDER-0002','email':'ann@example.com'}");

    reach(apply("RIDER-0001"), Status.APPLIED);
    assertThat(explanation(reach(apply("5"), Status.APPLIED))).contains("little to look for");
  }
}
