package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.client.LetheClient;
import dev.lethe.client.People;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real values that lie where an erasure's stand-ins do. */
class LookAlikesIT extends Reaching {
  private static final String INT_ID = "name: rider_id, type: int";

  @Test
  void idsAndLinksAreErasedHeldAndExported() {
    lake.configure(
            rider(BY_EMAIL + ", card: {from: riders.card, columns: [card]}", ""),
            contract("riders", INT_ID, NAME, EMAIL, "name: card, type: long, pii: true"),
            contract("visits", "name: card, type: long", NAME))
        .eraser();
    lake.sql(
        "CREATE TABLE @riders USING delta AS VALUES (-2100000000, 'Ann', 'ann@example.com',"
            + " -9223372036854775000), (-2100000001, 'Bob', 'bob@example.com', 2)"
            + " t(rider_id, name, email, card)",
        "CREATE TABLE @visits USING delta AS VALUES (-9223372036854775000, 'Ann'), (2, 'Bob')"
            + " t(card, name)");

    assertThat(
            new LetheClient(lake.deployment().settings())
                .export(People.of("rider", "ann@example.com").by("email"), "DSR", null)
                .zip())
        .asString(StandardCharsets.ISO_8859_1)
        .contains("riders.json", "visits.json");
    hold("--subject rider --by email --id bob@example.com");
    lake.await(lake.apply("-2100000001"), Status.HELD);
    erase("--by email --id ann@example.com").exits(0);

    assertThat(lake.rows("riders", "rider_id", "name"))
        .containsExactlyInAnyOrder("-2100000000 null", "-2100000001 Bob");
    assertThat(lake.rows("visits", "card", "name")).containsExactlyInAnyOrder("null null", "2 Bob");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "TBLPROPERTIES (delta.enableChangeDataFeed = true)"})
  void personalValuesAreReplacedOnceAndNothingReopens(String properties) {
    lake.configure(
            RIDER,
            contract(
                "riders",
                ID,
                "name: n, type: int, pii: true",
                "name: big, type: long, pii: true",
                "name: day, type: date, pii: true",
                "name: debt, type: 'decimal(9,0)', pii: true",
                "name: code, type: string, pii: true",
                NAME))
        .eraser();
    String[] columns = {"n", "big", "day", "debt", "code", "name"};
    lake.sql(
        "CREATE TABLE @riders (rider_id string, n int NOT NULL, big long NOT NULL, day date NOT"
            + " NULL, debt decimal(9,0) NOT NULL, code varchar(9) NOT NULL, name string) USING"
            + " delta "
            + properties,
        "INSERT INTO @riders VALUES ('erased:ab', -2100000000, -9223372036854775000,"
            + " date'9500-01-01', -9999, 'erased:ab', NULL), ('B', 1, 1, date'2000-01-01', 1, 'b',"
            + " 'erased:ab')");

    RequestState request = lake.await(lake.apply("erased:ab", "B"), Status.APPLIED);

    assertThat(summary(request)).containsExactly("riders applied 2 2");
    assertThat(lake.rows("riders", columns))
        .allMatch(row -> row.matches("-2\\d{9} -92\\d{17} 9\\S{9} -9{9} erased:\\w\\w null"))
        .noneMatch(row -> row.matches("-2100000000.*|.*-9223372036854775000.*|.*9500-01-01.*"));
    long version = lake.version("riders");
    assertThat(lake.lethe("recheck", "--json").exits(0).json().get("requests")).isEmpty();
    assertThat(lake.version("riders")).isEqualTo(version);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "TBLPROPERTIES (delta.enableChangeDataFeed = true)"})
  void erasedIdsGetStandInsOfTheirOwn(String properties) {
    lake.configure(RIDER, contract("riders", INT_ID + ", pii: true", NAME)).eraser();
    lake.sql(
        "CREATE TABLE @riders (rider_id int NOT NULL, name string) USING delta " + properties,
        "INSERT INTO @riders VALUES (1, 'Ann'), (1, 'Annie'), (2, 'Bob'), (3, 'Cy')");
    lake.await(lake.apply("1", "2"), Status.APPLIED);
    List<String> erased = riders().stream().filter(row -> !row.equals("3 Cy")).toList();
    assertThat(erased).hasSize(3).allMatch(row -> row.matches("-2\\d{9} null"));
    assertThat(erased.stream().distinct()).hasSize(2);
  }
}
