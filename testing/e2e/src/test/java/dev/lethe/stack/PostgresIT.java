package dev.lethe.stack;

import static dev.lethe.stack.Connector.GUIDE;
import static dev.lethe.stack.TestDeployment.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lethe.delta.TableScan;
import dev.lethe.digest.Hmac;
import dev.lethe.ledger.Status;
import dev.lethe.record.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A real Postgres and the real Debezium connector, set up with the guide's files. */
@Order(1)
class PostgresIT extends Scenario {
  private static final String LARGE =
      "(SELECT string_agg(md5(n || '-%d'), '') FROM generate_series(1, 400) n)";
  private static final String UNUSUAL =
      """
      ALTER TABLE customers ADD seen timestamp, ADD opens time, ADD ratio numeric, ADD token uuid, ADD prefs jsonb, ADD scores int[], ADD photo bytea;
      ALTER TABLE customers ALTER scores SET STORAGE EXTERNAL, ALTER photo SET STORAGE EXTERNAL;
      """;
  private static final String MORE_FIELDS =
      """
          - {name: seen, type: timestamp}
          - {name: opens, type: string}
          - {name: ratio, type: "decimal(12,3)"}
          - {name: token, type: string}
          - {name: prefs.phone, type: string, pii: true, masking: redact}
          - {name: scores, type: "array<long>"}
          - {name: photo, type: binary}
      """;

  private final Random random = new Random(16);
  private int marks = 9000;

  @Test
  void mirrorEqualsTheMaskedSourceThroughKillsAndANewSnapshot() throws Exception {
    assumeTrue(
        Postgres.isInstalled(),
        "LETHE_POSTGRES does not name PostgreSQL's programs; see docs/testing.md");
    lake.configure(
        Files.readString(GUIDE.resolve("lethe.yaml")).replace("shop.", "~shop."),
        Files.readString(GUIDE.resolve("contracts/customers.yaml")) + MORE_FIELDS);
    try (Postgres postgres = new Postgres()) {
      postgres.sql(Files.readString(GUIDE.resolve("schema.sql")) + UNUSUAL);
      List<Process> apps = startApps();
      lake.eraser();
      Process connector = connect(postgres, "initial");
      assertMirrors(postgres);
      postgres.sql(
          "TRUNCATE customers; INSERT INTO customers (customer_id, email, notes) VALUES (777,"
              + " 'gone@example.com', "
              + LARGE.formatted(1)
              + ");"
              + changes(80));
      assertMirrors(postgres);

      // It stores its offsets when it stops, and at no other time here, so it replays what came
      // since.
      connector.destroy();
      connector.waitFor();
      connector = connect(postgres, "initial");
      postgres.sql(changes(80));
      assertMirrors(postgres);
      postgres.sql(changes(20));
      connector.destroyForcibly().waitFor();
      connector = connect(postgres, "initial");
      postgres.sql(
          "ALTER TABLE customers ADD nickname text DEFAULT '" + SECRET + "';" + changes(80));
      assertMirrors(postgres);
      lake.await(lake.applyWith("'subject_type':'customer'", "777"), Status.APPLIED);
      postgres.sql(changes(80) + "UPDATE customers SET balance = 1 WHERE customer_id = 777;");
      for (Process app : apps) {
        app.destroyForcibly().waitFor();
      }
      postgres.sql(changes(40));
      startApps();
      assertMirrors(postgres);

      connector.destroyForcibly().waitFor();
      connect(postgres, "always");
      eventually(
          () -> lake.rows("customers", "_lethe_op").stream().allMatch("r"::equals),
          this::connectorLog);
      postgres.sql(changes(20));
      assertMirrors(postgres);
    }
    assertThat(lake.read("customers.rejected")).isEmpty();
    assertThat(lake.bytesOf("shop.public.customers").split("\"customer_id\":9003,"))
        .as("the parts around a replayed row")
        .hasSizeGreaterThan(3);
    assertThat(lake.lethe("doctor").exits(0).out()).contains("they do not land: nickname.");
    assertThat(lake.bytesOf("customers.masked"))
        .doesNotContain(SECRET, "@example.com", "__debezium");
    assertThat(Residue.find(lake.folder.resolve("lake"), SECRET, "@example.com", "__debezium"))
        .isEmpty();
  }

  private List<Process> startApps() throws IOException {
    List<Process> apps =
        List.of(Programs.start(lake.folder, "stream"), Programs.start(lake.folder, "keeper"));
    apps.forEach(app -> lake.onClose(() -> app.destroyForcibly().onExit().join()));
    return apps;
  }

  private Process connect(Postgres postgres, String snapshot) throws IOException {
    return Connector.toPostgres(lake, postgres, "snapshot.mode=" + snapshot);
  }

  private String connectorLog() {
    return Connector.log(lake) + Uncheck.get(() -> Files.readString(lake.folder.resolve("log")));
  }

  private String changes(int count) {
    StringBuilder script = new StringBuilder();
    for (int i = 0; i < count; i++) {
      int n = random.nextInt(100_000);
      String statement =
          switch (random.nextInt(7)) {
            case 0, 1, 2 ->
                "INSERT INTO customers VALUES (ID, 'c#@example.com', date '1950-01-01' + # % 9999,"
                    + " (# - 50000) / 100.0, to_timestamp(#.5), LARGE, timestamp '1960-01-01' +"
                    + " interval '#.000001 s', time '00:00' + interval '# s', # / 8.0,"
                    + " md5('#')::uuid, '{\"phone\":\""
                    + SECRET
                    + "\"}', ARRAY(SELECT generate_series(#, # + 700)), decode(LARGE, 'hex')) ON"
                    + " CONFLICT DO NOTHING";
            case 3 ->
                "UPDATE customers SET balance = balance + 1, email = 'u#@example.com' WHERE"
                    + " customer_id IN (ID, OTHER)";
            case 4 ->
                "UPDATE customers SET notes = CASE WHEN # % 2 = 0 THEN LARGE END WHERE customer_id"
                    + " = ID";
            case 5 ->
                "UPDATE customers SET customer_id = OTHER WHERE customer_id = ID AND OTHER NOT IN"
                    + " (SELECT customer_id FROM customers)";
            default -> "DELETE FROM customers WHERE customer_id = ID";
          };
      script
          .append(
              statement
                  .replace("LARGE", LARGE.formatted(n))
                  .replace("#", "" + n)
                  .replace("OTHER", "" + random.nextInt(40))
                  .replace("ID", "" + random.nextInt(40)))
          .append(";\n");
    }
    return script.toString();
  }

  private void assertMirrors(Postgres postgres) throws Exception {
    // The connector has sent everything once this last row is through.
    String mark = "" + ++marks;
    postgres.sql(
        "INSERT INTO customers (customer_id, email) VALUES (" + mark + ", 'mark@example.com')");
    eventually(
        () ->
            lake.table("customers").latest().isPresent()
                && lake.rows("customers", "customer_id").contains(mark),
        this::connectorLog);
    boolean erased = !lake.book().all().isEmpty();
    List<String> source =
        postgres
            .sql(
                "SELECT customer_id, email, encode(sha256(notes::bytea), 'hex'), balance,"
                    + " extract(epoch FROM joined) * 1000000, extract(epoch FROM seen) * 1000000,"
                    + " opens, ratio::numeric(12,3), token, prefs IS NOT NULL,"
                    + " array_to_json(scores), encode(photo, 'hex') FROM customers")
            .stream()
            .map(line -> line.replace(".000000 ", " ").split(" "))
            .map(
                cells -> {
                  cells[1] = lake.deployment().keys().token().hex(cells[1]);
                  if (erased && cells[0].equals("777")) {
                    Arrays.fill(cells, 1, 3, "null");
                  }
                  return String.join(" ", cells);
                })
            .sorted()
            .toList();
    List<String> mirrored = mirrored();
    assertThat(
            Stream.concat(
                    source.stream().filter(Predicate.not(mirrored::contains)),
                    mirrored.stream().filter(Predicate.not(source::contains)))
                .map(row -> row.replaceAll("(\\S{30})\\S+", "$1"))
                .sorted())
        .as("the rows that differ, cut short")
        .isEmpty();
    assertThat(mirrored).hasSameSizeAs(source);
  }

  private List<String> mirrored() {
    return TableScan.rows(lake.table("customers").require()).stream()
        .map(
            row -> {
              row.computeIfPresent(
                  "notes",
                  (name, text) ->
                      Hmac.sha256(
                          lake.deployment()
                              .keys()
                              .encryption()
                              .decrypt((String) text)
                              .orElseThrow()));
              row.put("prefs", row.get("prefs") == null ? "f" : "t");
              return Stream.of(
                      "customer_id",
                      "email",
                      "notes",
                      "balance",
                      "joined",
                      "seen",
                      "opens",
                      "ratio",
                      "token",
                      "prefs",
                      "scores",
                      "photo")
                  .map(row::get)
                  .map(
                      value ->
                          value instanceof Instant time
                              ? (Object) Values.micros(time)
                              : value instanceof byte[] bytes
                                  ? HexFormat.of().formatHex(bytes)
                                  : value)
                  .map(value -> value == null ? "null" : Values.text(value))
                  .collect(joining(" "));
            })
        .sorted()
        .toList();
  }
}
