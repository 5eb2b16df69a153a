package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.eventually;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.digest.Hmac;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import org.junit.jupiter.api.Test;

/** Requests by a link, chains of links, and mentions. */
class LinksIT extends Reaching {
  private static final String ORDERS = Setups.contract("orders", ID, EMAIL, NAME);
  private static final String BODY = "name: body, type: string";

  @Test
  void anAddressLeadsToOneIdToAGuestsRowsOrToARejection() {
    lake.configure(rider(BY_EMAIL, ""), WITH_EMAIL, ORDERS);
    write("riders", ANN_AND_BOB + "~{'rider_id':'C','email':'bob@example.com'}");
    write(
        "orders",
        "{'rider_id':'A','name':'Ann'}~{'email':'guest@example.com','name':'Gus'}~{'rider_id':'B','email':'guest@example.com','name':'Bob'}");
    lake.eraser();
    assertThat(erase("--by email --id bob@example.com").exits(1).out())
        .contains("ambiguous_identity", "2 ids")
        .doesNotContain("bob@");
    assertThat(erase("--by email --id nonsense").exits(1).out()).contains("impossible_id");
    assertThat(erase("--by mail --id x@example.com").exits(2).err())
        .contains("Did you mean 'email'");
    String plan =
        lake.lethe(
                "erase", "--subject", "rider", "--by", "email", "--id", "ANN@example.com", "--json")
            .exits(0)
            .json()
            .get("request_id")
            .asText();
    assertThat(erase("--id A --plan " + plan).exits(0).json().get("rows_changed").asInt())
        .isEqualTo(2);
    assertThat(erase("--by email --id guest@example.com").exits(0).out())
        .contains("No id was found for 1 value");
    assertThat(lake.rows("orders", "rider_id", "email", "name"))
        .containsExactlyInAnyOrder("A null null", "null null null", "B guest@example.com Bob");

    write("orders", "{'email':'guest@example.com','name':'Gus'}");
    lake.lethe("recheck");
    assertThat(lake.rows("orders", "name")).doesNotContain("Gus");
    lake.lethe(
            "lift",
            "--subject",
            "rider",
            "--by",
            "email",
            "--id",
            "guest@example.com",
            "--case",
            "BACK",
            "--confirm",
            "LIFT")
        .exits(0);
  }

  @Test
  void anIdThatIsFoundAsATokenReachesTheTablesThatHaveItInClear() {
    lake
        .configure(
            "streams: {riders: {topic: ~raw, clear: all}}\n" + rider(BY_EMAIL, ""),
            Setups.contract("riders", ID + ", masking: hash", EMAIL + ", masking: hash"),
            ORDERS)
        .stream();
    lake.land("riders", ANN_AND_BOB.split("~"));
    write("orders", "{'rider_id':'A','name':'Ann'}~{'rider_id':'B','name':'Bob'}");
    lake.eraser();
    erase("--by email --id ann@example.com").exits(0);
    assertThat(lake.rows("orders", "rider_id", "name"))
        .containsExactlyInAnyOrder("A null", "B Bob");
  }

  @Test
  void anotherProgramsHashesMakeNobodyAGuest() {
    lake.configure(rider(BY_EMAIL, ""), WITH_EMAIL);
    write("riders", "{'rider_id':'A','email':'" + Hmac.sha256("salt" + "ann@example.com") + "'}");
    lake.eraser();
    assertThat(erase("--by email --id ann@example.com").exits(1).out())
        .contains("link_source", "existing_hashes.salt");
  }

  @Test
  void linksChainInAnyOrderForErasuresAndHolds() {
    lake.configure(
        rider(
            "ticket: {from: tickets.ticket, columns: [ticket], keep: true}, phone: {from:"
                + " homes.phone, columns: [phone], match: phone}, home: {from: riders.home,"
                + " columns: [homes.home], keep: true}",
            ""),
        Setups.contract("riders", ID, NAME, "name: home, type: long"),
        Setups.contract("homes", "name: home, type: long", "name: phone, type: string, pii: true"),
        Setups.contract(
            "tickets", "name: ticket, type: long", "name: phone, type: string, pii: true"),
        Setups.contract("comments", "name: ticket, type: long", BODY + ", pii: true")
            + "compliance: {retention: P1D}\nextensions: {dev.lethe: {age_column: at}}\n");
    write(
        "riders",
        "{'rider_id':'A','name':'Ann','home':1}~{'rider_id':'B','name':'Bob','home':2}~{'rider_id':'C','name':'Cy','home':3}~{'rider_id':'D','name':'Di','home':3}");
    write(
        "homes",
        "{'home':1,'phone':'+44 20 7946 0001'}~{'home':2,'phone':'+44 20 7946"
            + " 0002'}~{'home':3,'phone':'+44 20 7946 0003'}");
    write(
        "tickets",
        "{'ticket':10,'phone':'020 7946 0001'}~{'ticket':20,'phone':'020 7946"
            + " 0002'}~{'ticket':30,'phone':'020 7946 0003'}");
    write("comments", "{'ticket':10,'body':'a'}~{'ticket':20,'body':'b'}~{'ticket':30,'body':'c'}");
    lake.eraser();
    String hold = hold("--subject rider --by ticket --id 20");
    assertThat(erase("--id B").exits(1).json().get("status").asText()).isEqualTo("held");
    erase("--by phone --id +442079460001").exits(0);
    assertThat(erase("--by ticket --id 30").exits(1).out()).contains("ambiguous_identity");
    erase("--id C").exits(0);
    assertThat(lake.rows("comments", "ticket", "body"))
        .containsExactlyInAnyOrder("10 null", "20 b", "30 c");
    assertThat(lake.rows("homes", "home", "phone")).contains("1 null", "3 +44 20 7946 0003");
    release(hold);
    eventually(
        () -> lake.rows("comments", "ticket", "body").contains("20 null"),
        () -> "the held comment");
  }

  @Test
  void aBreakInTheChainKeepsTheRequestOpen() {
    lake.configure(
        rider(
            "home: {from: riders.home, columns: [homes.home], keep: true}, meter: {from:"
                + " homes.meter, columns: [readings.meter], keep: true}",
            ""),
        Setups.contract("riders", ID, "name: home, type: long"),
        Setups.contract("homes", "name: home, type: long", "name: meter, type: long"),
        Setups.contract("readings", "name: meter, type: long", NAME));
    write("homes", "{'home':1,'meter':5}");
    write("readings", "{'meter':5,'name':'Ann'}");
    lake.eraser();
    assertThat(erase("--id A").exits(1).out())
        .contains("link_source", "cannot be learnt from riders");
  }

  @Test
  void mentionsAreCutFromStoredLateAndReturnedText() {
    lake
        .configure(
            "streams: {notes: {topic: ~raw, clear: all}}\n"
                + REPAIR
                + rider(BY_EMAIL, ", mentions: [body]"),
            WITH_EMAIL,
            Setups.contract("notes", ID, BODY),
            Setups.contract("feed", "name: post.body, type: string", BODY))
        .stream();
    write("riders", ANN_AND_BOB);
    lake.land("notes", "{'rider_id':'B','body':'Ask ann@example.com, not joann@example.com'}");
    lake.sql(
        "CREATE TABLE @feed USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true) AS SELECT"
            + " 'cc ann@example.com and bob@example.com' AS body");
    lake.eraser();
    RequestState request = lake.await(lake.apply("A"), Status.APPLIED);
    assertThat(summary(request))
        .containsExactly("feed applied 1 1", "notes applied 1 1", "riders applied 1 1");
    assertThat(request.table("feed").orElseThrow().rewriter()).isEqualTo("spark");
    lake.land("notes", "{'rider_id':'B','body':'Late: Ann@Example.com!'}");
    assertThat(lake.rows("notes", "body"))
        .containsExactlyInAnyOrder("Ask [erased], not joann@example.com", "Late: [erased]!");
    lake.sql("INSERT INTO @feed VALUES ('back: ann@example.com')");
    lake.lethe("recheck");
    assertThat(lake.rows("feed", "body"))
        .containsExactlyInAnyOrder("cc [erased] and bob@example.com", "back: [erased]");
    purge(0);
    assertThat(Residue.find(lake.folder.resolve("lake"), " ann@example.com")).isEmpty();
  }

  @Test
  void aHeldPersonsRowKeepsItsMentions() {
    lake.configure(
        rider(BY_EMAIL, ", mentions: [notes.body]"),
        WITH_EMAIL,
        Setups.contract("notes", ID, BODY));
    write("riders", ANN_AND_BOB);
    write("notes", "{'rider_id':'B','body':'ann@example.com did it'}");
    String hold = hold("--subject rider --by email --id bob@example.com");
    lake.eraser();
    String request = lake.apply("A");
    lake.await(request, Status.HELD);
    assertThat(lake.rows("notes", "body")).containsExactly("ann@example.com did it");
    release(hold);
    lake.await(request, Status.APPLIED);
    assertThat(lake.rows("notes", "body")).containsExactly("[erased] did it");
  }
}
