package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.Append;
import dev.lethe.delta.Commit;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.masking.RecordShaper;
import dev.lethe.request.RequestState;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Schema;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same seeded rows go into two tables, one of which has a change feed and so needs Spark. */
class DirectRewriteIT extends Scenario {
  private static final String[] FIELDS = {
    ID,
    "name: driver_id, type: long",
    NAME,
    "name: Born, type: date, pii: true, required: true",
    "name: home.Street, type: string, pii: true",
    "name: home.at, type: timestamp",
    "name: 'stops[].place', type: string, pii: true",
    "name: 'stops[].fare', type: 'decimal(30,4)'",
    "name: 'tags{}', type: string, pii: true",
    "name: city, type: string",
    "name: real, type: double"
  };

  @ParameterizedTest
  @CsvSource({
    "1,nullify,false,false",
    "2,redact,true,false",
    "3,hash,false,false",
    "4,delete,true,false",
    "5,nullify,true,true",
    "6,hash,false,true"
  })
  void givesTheRowsThatMergeGives(long seed, String strategy, boolean unlink, boolean byColumn) {
    // With no personal field that is nested, the nested columns are copied as bytes.
    String[] fields =
        Arrays.stream(FIELDS)
            .map(
                field ->
                    byColumn && field.matches("name: \\S*[.{].*")
                        ? field.replace(", pii: true", "")
                        : field)
            .toArray(String[]::new);
    String rest = Setups.strategy(strategy) + "materialization: {partition_by: [city]}";

    lake.configure(
            "subjects: {driver: {id: [driver_id], %s}, rider: {id: [rider_id], %<s, unlink: %s}}"
                .formatted("owns: [name, Born, home.Street, 'stops[].place', 'tags{}']", unlink),
            contract("direct", fields) + rest,
            contract("merged", fields) + rest)
        .eraser();
    for (TableScope table : lake.deployment().tables()) {
      Random random = new Random(seed);
      List<Map<String, Object>> rows =
          IntStream.range(0, 200)
              .mapToObj(
                  i ->
                      RecordShaper.masking(table.contract(), lake.deployment().keys())
                          .shape(record(random)))
              .toList();
      rows.forEach(
          row -> row.put(Schema.INGESTED_AT, table.name().equals("direct") ? Instant.EPOCH : null));
      TableDefinition definition = new TableDefinition(lake.deployment(), table);
      definition.createIfMissing();
      new Append(definition.table(), definition.table().require(), rows, List.of())
          .commit(Map.of());
    }
    lake.sql("ALTER TABLE @merged SET TBLPROPERTIES (delta.enableChangeDataFeed = true)");
    RequestState request = lake.await(lake.apply("r1", "r2"), Status.APPLIED);
    assertThat(request.tables())
        .extracting(Outcome::rowsChanged)
        .containsOnly(request.outcome().rowsChanged() / 2)
        .doesNotContain(0L);
    assertThat(request.tables()).extracting(Outcome::rewriter).containsExactly("direct", "spark");
    assertThat(
            Stream.of("direct", "merged")
                .map(
                    table ->
                        Commit.read(lake.table(table), lake.version(table))
                            .orElseThrow()
                            .operation()))
        .containsExactly("REWRITE", "MERGE");
    assertThat(rows("direct")).containsExactlyInAnyOrderElementsOf(rows("merged"));
  }

  // Stand-ins are random, except the unlinked id's, which must be one in both tables.
  private List<String> rows(String table) {
    return lake
        .sql(
            "SELECT rider_id, to_json(struct(* EXCEPT (rider_id, _lethe_ingested_at))) FROM @"
                + table)
        .stream()
        .map(row -> row.replaceAll("\"erased:\\w{64}\"|\"9\\d{3}-\\d\\d-\\d\\d\"", "STAND-IN"))
        .toList();
  }

  private static Map<String, Object> record(Random random) {
    UnaryOperator<String> orNull = json -> random.nextInt(4) == 0 ? "null" : json;
    Supplier<String> text = () -> orNull.apply("'é" + random.nextInt(5) + "'");
    Supplier<String> stop =
        () -> orNull.apply("{'place':" + text.get() + ",'fare':" + random.nextLong() + ".25}");
    return Setups.json(
        "{'rider_id':%s,'driver_id':%s,'name':%s,'Born':'19%d-01-02','home':%s,'stops':%s,'tags':%s,'city':%s,'real':%s}"
            .formatted(
                orNull.apply("'r" + random.nextInt(6) + "'"),
                orNull.apply("7"),
                text.get(),
                10 + random.nextInt(80),
                orNull.apply("{'Street':" + text.get() + ",'at':'1969-12-31T23:59:59.999999Z'}"),
                orNull.apply("[" + stop.get() + "," + stop.get() + "]"),
                orNull.apply("{'A':" + text.get() + "}"),
                orNull.apply(random.nextBoolean() ? "'a b:c%'" : "'Hull'"),
                random.nextDouble()));
  }
}
