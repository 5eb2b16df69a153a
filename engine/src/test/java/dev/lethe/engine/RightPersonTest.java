package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.contract.FieldPath;
import dev.lethe.export.SubjectExporter;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.link.IdSpaces;
import dev.lethe.link.PeopleTable;
import dev.lethe.masking.RecordShaper;
import dev.lethe.settings.SubjectType;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Equal ids in two tables are one person only if the tables do not say otherwise. */
class RightPersonTest extends MariasLake {
  private static final String CUSTOMER_ID = "name: customer_id, type: long";
  private static final String[] AT_THE_TILL = {
    "{'customer_id':1,'name':'Helen Okafor','email':'helen@till.example'}",
    "{'customer_id':2,'name':'James Brown','email':'james@till.example'}",
    "{'customer_id':3,'name':'Priya Nair','email':'priya@till.example'}"
  };

  private IdSpaces.Agreement withCustomers(String table, String... rows) {
    openShop("");
    List<FieldPath> id = List.of(new FieldPath(List.of("customer_id")));
    return IdSpaces.compare(
        PeopleTable.undeclared(table("customers").require(), "customer", id),
        PeopleTable.undeclared(scratch(table, rows).require(), "customer", id));
  }

  @Test
  void tablesWithNoContractAreComparedToo() {
    assertThat(withCustomers("till", AT_THE_TILL)).isEqualTo(IdSpaces.Agreement.DISAGREE);
  }

  @Test
  void maidenNamesNicknamesAndOneStrangerStillAgree() {
    assertThat(
            withCustomers(
                "crm",
                "{'customer_id':1,'full_name':'Maria Berg','email':'mb@old.example'}",
                "{'customer_id':2,'full_name':'Ricky Lindqvist','email':'rl@old.example'}",
                "{'customer_id':3,'full_name':'Priya Nair','email':'priya@till.example'}"))
        .isEqualTo(IdSpaces.Agreement.AGREE);
  }

  @ParameterizedTest
  @CsvSource({"orders,recipient_name", "orders,product_name", "gifts,full_name"})
  void namesOfOthersSayNothing(String table, String column) {
    String[] rows =
        Stream.of(AT_THE_TILL)
            .map(row -> row.replace("'name'", "'" + column + "'").replaceFirst(",'email.*}", "}"))
            .toArray(String[]::new);
    assertThat(withCustomers(table, rows)).isEqualTo(IdSpaces.Agreement.UNKNOWN);
  }

  @Test
  void maskedAndErasedValuesAndOneOddRowSayNothing() {
    assertThat(
            withCustomers(
                "masked",
                AT_THE_TILL[0],
                "{'customer_id':2,'name':'J*** B***','email':'j***@till.example'}",
                "{'customer_id':3,'name':'%s','email':'%s'}"
                    .formatted(RecordShaper.REDACTED, "ab".repeat(32))))
        .isEqualTo(IdSpaces.Agreement.UNKNOWN);
  }

  @Test
  void answerIsForgottenOnceTheTableHasChanged() {
    assertThat(withCustomers("till", AT_THE_TILL[0])).isEqualTo(IdSpaces.Agreement.UNKNOWN);
    assertThat(withCustomers("till", AT_THE_TILL)).isEqualTo(IdSpaces.Agreement.DISAGREE);
  }

  private void openTwoShops() {
    openShop("", contract("till", CUSTOMER_ID, NAME, EMAIL));
    write("till", AT_THE_TILL);
  }

  private void keepTheTypeFor(String table) {
    configure(
        "subjects: {customer: {id: [%s.customer_id], links: {email: {from: %s.email, columns: [%s.email], match: email}}}}\n"
            .formatted(table, table, table));
  }

  @Test
  void requestStopsBeforeAnyChangeAndGoesOnUnderCorrectedSettings() {
    openTwoShops();
    assertThat(reach(planMaria(), Status.REJECTED).outcome().reason())
        .isEqualTo(Reason.IDS_DISAGREE);
    String id = eraseMaria();
    assertThat(explanation(reach(id, Status.INCOMPLETE)))
        .contains("ids_disagree", "customers and till", "same_ids")
        .doesNotContain("Helen", "Maria");
    assertThat(request(id).hasBegun()).isFalse();
    assertThat(rows("till", "name")).contains("Helen Okafor");

    keepTheTypeFor("till");
    pass(Duration.ofHours(1));
    assertThat(rows("till", "name")).containsExactlyInAnyOrder("null", "James Brown", "Priya Nair");
    assertThat(rows("customers", "email")).contains("maria@mail.example");
  }

  @Test
  void idThatAnAddressLedToIsNotTakenForTheOtherSystems() {
    openTwoShops();
    String id = send("'subject_type':'customer','subject_link':'email'", "maria@mail.example");
    reach(id, Status.INCOMPLETE);
    keepTheTypeFor("till");
    assertThat(after(Duration.ofHours(1), id).status()).isEqualTo(Status.REJECTED);
    assertThat(rows("till", "name")).contains("Helen Okafor");
  }

  @Test
  void tableOfOtherPeoplesNamesCanBeVouchedFor() {
    openTwoShops();
    String id = eraseMaria();
    reach(id, Status.INCOMPLETE);
    configure(customer(", same_ids: [till]"));
    assertThat(after(Duration.ofHours(1), id).status()).isEqualTo(Status.APPLIED);
  }

  @Test
  void exportIsRefusedAndAHoldWarns() {
    openTwoShops();
    SubjectType type = deployment.settings().subject("customer");
    assertThatThrownBy(() -> new SubjectExporter(deployment, type, Optional.empty(), List.of("1")))
        .hasMessageContaining("different people");
    hold("customer", "1");
    pass(TICK);
    assertThat(new ActiveHolds(deployment, ledger).warnings())
        .singleElement()
        .asString()
        .contains("strangers", "customers and till");
  }
}
