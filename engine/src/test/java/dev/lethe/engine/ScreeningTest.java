package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.screening.FreeText;
import dev.lethe.table.Schemas;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No entry of the ledger holds anything of a profile. */
class ScreeningTest extends MariasLake {
  private static final String CUSTOMER = "'subject_type':'customer',";

  private String ledgerText() {
    return Json.write(events(Event.class));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Maria Lindqvist",
        "dsar_maria_lindqvist",
        "DSAR-Lindqvist",
        "14 Alder Rd",
        "born 14.03.1984",
        "415-555-0132",
        "X4412907K",
        "to maria@mail.example"
      })
  void caseThatHasAValueOfHersIsRejectedWhicheverValueSheIsNamedBy(String caseRef) {
    openShop("");
    String fields = CUSTOMER + "'case_ref':'" + caseRef + "'";
    List<String> ids =
        List.of(send(fields, "1"), send(fields + ",'subject_link':'email'", "maria@mail.example"));
    String unconfirmed = send(fields + ",'confirm':'no'", "1");
    pass(TICK);

    assertThat(ids)
        .allSatisfy(id -> assertThat(request(id).outcome().reason()).isEqualTo(Reason.ID_IN_TEXT));
    assertThat(request(unconfirmed).outcome().reason()).isEqualTo(Reason.NOT_CONFIRMED);
    assertThat(ledgerText()).doesNotContain(caseRef);
    assertThat(rows("customers", "first_name")).doesNotContain("null");
  }

  @Test
  void caseIsHeldOnlyAgainstItsOwnRequestsPeople() {
    openShop("");
    String hers = send(CUSTOMER + "'case_ref':'9 Birch Lane branch'", "1");
    send(CUSTOMER + "'case_ref':'TICKET-20417'", "3");
    assertThat(reach(hers, Status.APPLIED).request().caseRef()).isEqualTo("9 Birch Lane branch");
  }

  @Test
  void requestIdWithHerNameIsReplaced() {
    openShop("");
    send(CUSTOMER + "'request_id':'erase-maria-lindqvist'", "1");
    pass(TICK);
    assertThat(events(Evidence.class))
        .singleElement()
        .satisfies(
            rejection -> assertThat(rejection.outcome().reason()).isEqualTo(Reason.ID_IN_TEXT));
    assertThat(ledgerText()).doesNotContainIgnoringCase("lindqvist");
  }

  @Test
  void caseThatCannotBeCheckedIsKeptOnlyIfItLooksLikeNobodys() {
    openShop("");
    String named = send("'subject_type':'custmer','case_ref':'Maria Lindqvist'", "1");
    String plain = send("'subject_type':'custmer','case_ref':'TICKET-20417'", "1");
    assertThat(reach(named, Status.REJECTED).evidence().caseRef()).isNull();
    assertThat(request(plain).evidence().caseRef()).isEqualTo("TICKET-20417");
  }

  @Test
  void shortTicketNumbersNeedNoTableToBeRead() {
    assertThat(List.of("T-1042", "#10420", "TK 1042", "q7")).noneMatch(FreeText::mayName);
    assertThat(List.of("Li-12", "1/2/1984", "AB12345", "Oak 1", "a@b.c", "\u674e"))
        .allMatch(FreeText::mayName);
  }

  @Test
  void anothersEvidenceDoesNotNameHerWhileHerProfileIsKept() {
    openShop("");
    texts("exports/maria_lindqvist", "erik@mail.example");
    append(new Event.PathWaived("w1", "exports", "body", "kept", null));
    after(TICK, eraseMaria());
    texts("maria_lindqvist_notes", "erik@mail.example");
    start(step -> {});
    String erik = send("'subject_type':'customer'", "2");
    assertThat(findings(erik)).singleElement().asString().startsWith("[erased]");
    int entries = events(Evidence.class).size();
    pass(Duration.ofHours(1));

    assertThat(events(Evidence.class)).as("a retry repeats nothing").hasSize(entries);
    assertThat(ledgerText()).doesNotContainIgnoringCase("lindqvist");
    assertThat(ledger.screened("maria_lindqvist.csv is torn")).isEqualTo("[erased].csv is torn");
  }

  @Test
  void notesOnATableDoNotNameAColumnThatIsCalledAfterHer() {
    String id = "name: customer_id, type: long";
    openShop("", contract("visits", id, NAME));
    table("visits")
        .create(
            Schemas.of(
                Setups.deployment(
                        folder.resolve("wider"),
                        "",
                        contract("visits", id, NAME, "name: maria_lindqvist, type: long"))
                    .table("visits")
                    .contract()));
    write("visits", "{'customer_id':1,'name':'Maria Lindqvist'}");
    assertThat(after(TICK, planMaria()).table("visits").orElseThrow().notes().toString())
        .contains("[erased]");
    after(TICK, eraseMaria());
    purge();
    recheck();
    assertThat(ledgerText()).doesNotContainIgnoringCase("lindqvist");
  }
}
