package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("interop")
class DeskPagesIT extends Desked {
  private Browser signIn(Browser browser, String who) {
    return browser.type("Your token", tokens.get(who)).press("Sign in").sees("Queue");
  }

  @Test
  void oneOfficerSendsAListAndAnotherApprovesWaivesAndAudits() throws IOException {
    deploy("erasure: {approval: required, deep_search: true}\n", "");
    lake.eraser();
    Path list =
        Setups.write(
            lake.folder.resolve("list.csv"),
            "Requests of May\r\nName;E-Mail\r\nAnn;ann@example.com\r\n");
    try (Browser browser = new Browser("http://127.0.0.1:" + port)) {
      browser
          .open("/")
          .type("Your token", "wrong")
          .press("Sign in")
          .sees("not known")
          .check("sign-in");
      signIn(browser, "requester").sees("No request is open");
      browser
          .press("New request")
          .type("Ids", "rider-ann")
          .type("Case", "For rider-ann")
          .press("Show the plan")
          .sees("must name no one")
          .check("new");
      browser
          .type("Who", "Rider, by email")
          .type("Ids", "")
          .type("Or upload", list.toString())
          .type("Case", "<b>DSR-1</b>")
          .press("Show the plan")
          .sees("would change 1 row")
          .check("plan");
      browser.type("Type ERASE", "erase").press("Send the request").sees("in capitals");
      browser
          .type("Type ERASE", "ERASE")
          .press("Send the request")
          .sees("Case <b>DSR-1</b>", "Waiting for approval", "someone else must approve");

      signIn(browser.press("Sign out"), "approver")
          .press("Waiting for me")
          .check("queue")
          .press("<b>DSR-1</b>")
          .check("request");
      browser
          .press("Approve this plan")
          .sees("Not finished", "What to do", "Waive a finding")
          .check("stuck");
      browser
          .type("Why it may stay", "A claim is open")
          .press("Waive")
          .sees(
              "Waived; old files remain", "riders.memo was waived by approver", "What was proven");
      lake.await(browser.lastPathSegment(), Status.APPLIED);
      assertThat(lake.rows("riders", "email")).containsExactlyInAnyOrder("null", "bob@example.com");

      browser
          .press("Audit")
          .type("Their id", "rider-ann")
          .press("Look up")
          .sees("Waived: the person", "Apart from that, an erasure")
          .check("audit")
          .press("Verify")
          .sees("The record is intact");
      browser.open("/requests/none").sees("no such request").check("error");
    }
  }

  @Test
  void anOfficerPagesSearchesCancelsHoldsExportsAndSeesTheLake() throws IOException {
    deploy(APPROVAL, "");
    lake.eraser();
    lake.await(
        IntStream.range(0, 26)
            .mapToObj(
                number ->
                    lake.applyWith(
                        "'case_ref':'DSR-"
                            + number
                            + "','requested_at':'2020-01-01T00:00:"
                            + (10 + number)
                            + "Z'",
                        "rider-bob"))
            .toList()
            .get(25),
        Status.AWAITING_APPROVAL);
    try (Browser browser = new Browser("http://127.0.0.1:" + port)) {
      signIn(browser.open("/"), "approver")
          .press("Late")
          .sees("Page 1 of 2", "Late by")
          .press("Next")
          .sees("DSR-25");
      browser
          .type("Search", "dsr")
          .press("Search")
          .press("Next")
          .sees("Page 2 of 2")
          .press("DSR-25");
      browser
          .type("Reason", "Sent twice")
          .press("Cancel the request")
          .sees("Cancelled by approver: Sent twice");

      browser
          .press("Holds")
          .sees("No hold is in force")
          .type("Ids", "rider-ann")
          .type("Case", "CLAIM-1")
          .press("Hold these people")
          .sees("CLAIM-1", "1 rider")
          .check("holds");
      browser.type("The case that ends it", "Settled").press("Release").sees("No hold is in force");

      browser
          .press("New request")
          .type("Ids", "rider-ann")
          .type("Case", "COPY-1")
          .press("Show the plan")
          .sees("riders")
          .press("Make the export")
          .sees("1 row from 1 table")
          .check("exports");
      browser
          .press("Data map")
          .sees("Scanned on", "email (from riders.email)", "As it came")
          .check("map");
      browser
          .press("Retention and streams")
          .sees("No contract says how long", "streams no table")
          .check("retention");
    }
  }
}
