package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import org.junit.jupiter.api.Test;

/** Requests by a link, and mentions. */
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
    lake.land("notes", "{'rider_id':'A','body':'This is Ann Example, of 3 Elm Street'}");
    assertThat(lake.rows("notes", "body")).hasSize(3).contains("***REDACTED***");
    lake.sql("INSERT INTO @feed VALUES ('back: ann@example.com')");
    lake.lethe("recheck");
    assertThat(lake.rows("feed", "body"))
        .containsExactlyInAnyOrder("cc [erased] and bob@example.com", "back: [erased]");
    purge(0);
    assertThat(Residue.find(lake.folder.resolve("lake"), " ann@example.com")).isEmpty();
  }

  @Test
  void keysOfSeveralColumnsWorkInBothRewritersAndTheStream() {
    String tenant = "name: tenant, type: string";
    String street = "name: street, type: string, pii: true";
    lake
        .configure(
            "streams: {users: {topic: ~raw, clear: all}}\n"
                + "subjects: {rider: {id: [tenant + rider_id], links: {post: {from: users.name +"
                + " users.street, columns: [mailing.given + mailing.family + mailing.street],"
                + " match: words}}}}\n",
            Setups.contract("users", tenant, ID, NAME, street),
            Setups.contract("feed", tenant, ID, NAME),
            Setups.contract(
                "mailing",
                "name: given, type: string, pii: true",
                "name: family, type: string, pii: true",
                street))
        .stream();
    String ann = "{'tenant':'acme','rider_id':'1','name':'Ann Lee','street':'4 Elm Street'}";
    String bob = "{'tenant':'zeta','rider_id':'1','name':'Bob Lee','street':'4 Elm Street'}";
    lake.land("users", ann, bob);
    write(
        "mailing",
        "{'given':'ANN','family':'Lee','street':'4 Elm"
            + " St'}~{'given':'Bob','family':'Lee','street':'4 Elm St'}");
    lake.sql(
        "CREATE TABLE @feed USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true) AS SELECT"
            + " * FROM VALUES ('acme', '1', 'Ann Lee'), ('zeta', '1', 'Bob Lee') AS t(tenant,"
            + " rider_id, name)");
    lake.eraser();

    RequestState request = lake.await(lake.apply("acme + 1"), Status.APPLIED);
    assertThat(summary(request))
        .containsExactly("feed applied 1 1", "mailing applied 1 1", "users applied 1 1");
    assertThat(request.table("feed").orElseThrow().rewriter()).isEqualTo("spark");
    assertThat(lake.rows("feed", "tenant", "name"))
        .containsExactlyInAnyOrder("acme null", "zeta Bob Lee");
    assertThat(lake.rows("mailing", "given", "street"))
        .containsExactlyInAnyOrder("null null", "Bob 4 Elm St");

    lake.land("users", ann, bob);
    assertThat(lake.rows("users", "tenant", "name"))
        .containsExactlyInAnyOrder("acme null", "acme null", "zeta Bob Lee", "zeta Bob Lee");
  }
}
