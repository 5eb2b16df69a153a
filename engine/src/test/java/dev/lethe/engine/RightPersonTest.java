package dev.lethe.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.contract.FieldPath;
import dev.lethe.link.IdSpaces;
import dev.lethe.link.PeopleTable;
import dev.lethe.masking.RecordShaper;
import java.util.List;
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
}
