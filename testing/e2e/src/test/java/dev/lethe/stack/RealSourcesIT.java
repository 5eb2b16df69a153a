package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What real databases and Debezium's connectors send that a mirror could get wrong. */
@Order(1)
class RealSourcesIT extends Scenario {
  private static final String SIGNAL =
      "INSERT INTO signals VALUES ('s', 'execute-snapshot', '{\"data-collections\": [\"%s\"]}');";

  private interface Database {
    List<String> sql(String statements) throws Exception;
  }

  private int marks = 900;

  private void start(String topic) {
    lake
        .configure(
            "streams: {items: {topic: ~" + topic + ", envelope: debezium}}\n",
            contract("items", "name: id, type: long", "name: label, type: string")
                + "primary_key: [id]\nmaterialization: {strategy: merge}\n")
        .stream();
    lake.keeper();
  }

  private void assertMirrors(Database source, String statements) throws Exception {
    String mark = "" + ++marks;
    source.sql(statements + "INSERT INTO items VALUES (" + mark + ", 'mark');");
    await("id", mark);
    assertThat(lake.rows("items", "id", "label"))
        .containsExactlyInAnyOrderElementsOf(source.sql("SELECT id, label FROM items"));
  }

  private void await(String column, String value) {
    eventually(
        () ->
            lake.table("items").latest().isPresent() && lake.rows("items", column).contains(value),
        () -> Connector.log(lake));
  }

  private void assertIncrementalSnapshotIsPlaced(Database source, String table) throws Exception {
    source.sql(SIGNAL.formatted(table));
    eventually(
        () -> lake.rows("items", "_lethe_op").stream().allMatch("r"::equals),
        () -> Connector.log(lake));
    assertThat(lake.rows("items", "_lethe_position")).allMatch(stamp -> stamp.contains("-sd;"));
    assertMirrors(source, "UPDATE items SET label = 'after' WHERE id < 900;");
    lake.lethe("doctor").exits(0);
  }

  @Test
  void postgresWithADeferrableKeyAndRoutedPartitions() throws Exception {
    assumeTrue(
        Postgres.isInstalled(),
        "LETHE_POSTGRES does not name PostgreSQL's programs; see docs/testing.md");
    start("shop.public.items");
    try (Postgres postgres = new Postgres()) {
      postgres.sql(
          """
          CREATE TABLE items (id bigint PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, label text) PARTITION BY RANGE (id);
          CREATE TABLE items_low PARTITION OF items FOR VALUES FROM (0) TO (100);
          CREATE TABLE items_high PARTITION OF items FOR VALUES FROM (100) TO (1000);
          ALTER TABLE items_low REPLICA IDENTITY FULL;
          ALTER TABLE items_high REPLICA IDENTITY FULL;
          CREATE TABLE signals (id text PRIMARY KEY, type text, data text);
          INSERT INTO items VALUES (1, 'a'), (2, 'b'), (3, 'c'), (101, 'd');
          """);
      Connector.toPostgres(
          lake,
          postgres,
          """
          table.include.list=public.items_.*,public.signals
          signal.data.collection=public.signals
          transforms=route
          transforms.route.type=io.debezium.transforms.ByLogicalTableRouter
          transforms.route.topic.regex=(.*)items_.*
          transforms.route.topic.replacement=$1items
          """);
      await("id", "101");
      assertMirrors(postgres::sql, "UPDATE items SET id = id + 1;");
      assertMirrors(
          postgres::sql,
          """
          UPDATE items SET id = 5 - id WHERE id IN (2, 3);
          BEGIN;
          INSERT INTO items VALUES (4, 'new');
          UPDATE items SET label = 'old' WHERE label = 'c';
          DELETE FROM items WHERE label = 'new';
          COMMIT;
          """);
      assertMirrors(postgres::sql, "TRUNCATE items_low;");
      assertThat(lake.rows("items", "id")).contains("102");
      assertIncrementalSnapshotIsPlaced(postgres::sql, "public.items_high");
      assertMirrors(postgres::sql, "INSERT INTO items VALUES (7, 'e'); TRUNCATE items;");
    }
  }

  @ParameterizedTest
  @EnumSource
  void binlogThroughLongTransactionsAReplayAndANewLog(BinlogServer.Kind kind) throws Exception {
    try (BinlogServer server = new BinlogServer(kind)) {
      start("shop.store.items");
      Database source = statements -> server.sql("USE store; " + statements);
      server.sql(
          """
          CREATE DATABASE store; USE store;
          CREATE USER cdc@'127.0.0.1' IDENTIFIED BY 'cdc'; GRANT ALL ON *.* TO cdc@'127.0.0.1';
          CREATE TABLE items (id bigint PRIMARY KEY, label text);
          CREATE TABLE signals (id varchar(64) PRIMARY KEY, type text, data text);
          INSERT INTO items VALUES (1, 'a'), (2, 'b'), (3, 'c');
          FLUSH LOGS;
          """);
      Process connector = connect(kind, server, 1);
      await("id", "3");
      assertMirrors(
          source,
          """
          BEGIN;
          UPDATE items SET label = repeat('first', 40);
          UPDATE items SET label = 'second' WHERE id = 3;
          INSERT INTO items VALUES (4, 'd'), (5, 'e');
          DELETE FROM items WHERE id = 5;
          UPDATE items SET id = 6 WHERE id = 2;
          COMMIT;
          """);
      if (kind == BinlogServer.Kind.MYSQL) {
        assertThat(server.sql("SHOW BINLOG EVENTS IN 'binlog.000002'"))
            .anyMatch(event -> event.contains("Transaction_payload"));
      }
      assertIncrementalSnapshotIsPlaced(source, "store.items");

      connector.destroyForcibly().waitFor();
      lake.land("items");
      source.sql(
          "DELETE FROM items WHERE id = 1; DO sleep(2); RESET "
              + (kind == BinlogServer.Kind.MYSQL ? "BINARY LOGS AND GTIDS" : "MASTER"));
      connector = connect(kind, server, 2);
      eventually(
          () -> lake.bytesOf("shop.store.items").contains("binlog.000001"),
          () -> Connector.log(lake));
      eventually(
          () -> lake.lethe("table", "prune", "items").err().contains("has started anew"),
          () -> Connector.log(lake));
    }
  }

  private Process connect(BinlogServer.Kind kind, BinlogServer server, int run) throws Exception {
    return Connector.start(
        lake,
        """
        name=shop%d
        connector.class=%s
        database.hostname=127.0.0.1
        database.port=%d
        database.user=cdc
        database.password=cdc
        database.server.id=2
        topic.prefix=~shop
        table.include.list=store.items,store.signals
        signal.data.collection=store.signals
        include.schema.changes=false
        schema.history.internal=io.debezium.relational.history.MemorySchemaHistory
        topic.creation.default.partitions=1
        topic.creation.default.replication.factor=-1
        """
            .formatted(run, kind.connector, server.port));
  }
}
