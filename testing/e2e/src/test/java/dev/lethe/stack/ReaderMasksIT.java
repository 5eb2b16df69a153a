package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReaderMasksIT extends Reaching {
  private static final String GUARDED =
      contract(
              "riders",
              ID,
              "name: region, type: string",
              "name: address, type: string, pii: true, security_groups: [support, \"o'hara`s"
                  + " ${team}\"]",
              "name: 'contacts[].kind', type: string",
              "name: 'contacts[].phone', type: string, pii: true, security_groups: [support]",
              "name: 'notes{}', type: string, security_groups: [support]")
          + "extensions: {dev.lethe: {row_filter: {column: region, groups: {support: ['*'],"
          + " analysts: [\"it's; \\\\ ${x}\", EU], \"o'hara`s ${team}\": [US]}}}}\n";

  private List<String> statements(String... flags) {
    return lake.lethe(
            Stream.concat(Stream.of("catalog", "masks", "--json"), Stream.of(flags))
                .toArray(String[]::new))
        .exits(0)
        .json()
        .get("statements")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  private void fill() {
    lake.configure(RIDER, GUARDED).lethe("table", "create").exits(0);
    lake.sql(
        "INSERT INTO @riders (rider_id, region, address, contacts, notes) VALUES ('A', 'EU', '1"
            + " High St', array(named_struct('kind','home','phone','555')), map('k','v')), ('B',"
            + " 'US', '2 Low St', null, null), ('C', concat('it', chr(39), 's; ', chr(92), ' $',"
            + " '{x}'), '3 Mid St', array(null), null)");
  }

  private List<String> read(String from) {
    return lake.sql(
        "SELECT rider_id, address, to_json(contacts), to_json(notes) FROM " + from + " ORDER BY 1");
  }

  @Test
  void eachGroupsViewShowsItsOwnColumnsAndRowsAndCanBeAppliedTwice() {
    fill();
    List<String> statements = statements("--dialect", "spark", "--schema", "masked");
    assertThat(statements("--dialect", "spark", "--schema", "masked")).isEqualTo(statements);

    lake.sql(statements.toArray(String[]::new));
    lake.sql(statements.toArray(String[]::new));

    assertThat(read("masked.riders")).isEmpty();
    assertThat(read("masked.riders__analysts"))
        .containsExactly("A null [{\"kind\":\"home\"}] {\"k\":null}", "C null [null] null");
    assertThat(read("masked.riders__support"))
        .containsExactly(
            "A 1 High St [{\"kind\":\"home\",\"phone\":\"555\"}] {\"k\":\"v\"}",
            "B 2 Low St null null",
            "C 3 Mid St [null] null");
    String odd = lake.sql("SHOW VIEWS IN masked LIKE '*hara*'").get(0).split(" ")[1];
    assertThat(read("masked." + odd)).containsExactly("B 2 Low St null null");
  }

  /** Spark has Databricks's SQL functions, but neither its groups nor its ALTER … SET MASK. */
  @Test
  void databricksFunctionsRunInSparkWithAStandInForItsGroups() {
    fill();
    List<String> functions =
        statements().stream().filter(statement -> statement.startsWith("CREATE")).toList();
    String masked =
        "(SELECT rider_id, lethe_mask__riders__address(address) address,"
            + " lethe_mask__riders__contacts(contacts) contacts, lethe_mask__riders__notes(notes)"
            + " notes FROM @riders WHERE lethe_filter__riders__region(region))";

    for (String group : List.of("analysts", "support")) {
      functions.forEach(
          function ->
              lake.sql(function.replace("is_account_group_member(", "('" + group + "' = ")));
      assertThat(read(masked))
          .first()
          .isEqualTo(
              group.equals("support")
                  ? "A 1 High St [{\"kind\":\"home\",\"phone\":\"555\"}] {\"k\":\"v\"}"
                  : "A null [{\"kind\":\"home\"}] {\"k\":null}");
      assertThat(read(masked)).hasSize(group.equals("support") ? 3 : 2);
    }
  }
}
