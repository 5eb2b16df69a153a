package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The proof over what Spark leaves out of a query's sight. */
class WholeLakeIT extends Reaching {
  private static final String ANN = "ann@example.com";
  private static final String BOTH =
      " AS SELECT /*+ COALESCE(1) */ * FROM VALUES (1,'"
          + ANN
          + "'), (2,'bob@example.com') t(n,email)";

  private String table(String name) {
    return "delta.`" + lake.folder.resolve("lake/" + name) + "`";
  }

  private void open() {
    lake.configure(
        rider(BY_EMAIL, ""), WITH_EMAIL, Setups.contract("notes", "name: body, type: string"));
    write("riders", "{'rider_id':'A','email':'" + ANN + "'}");
  }

  private static List<String> findings(RequestState state) {
    return state.outcome().notCovered().stream()
        .filter(gap -> gap.kind().matches("found_undeclared|unsearched"))
        .map(Outcome.Gap::name)
        .toList();
  }

  @Test
  void shreddedPartsOfAVariantAreSearchedInLiveRowsOnly() {
    open();
    Map<String, String> documents =
        Map.of(
            "object", "{\"a\":1,\"e\":\"%s\"}",
            "nested", "{\"to\":[{\"e\":\"%s\"}]}",
            "hidden", "{\"e\":\"%s\"}");
    documents.forEach(
        (name, json) -> {
          lake.sql(
              "CREATE TABLE %s (n INT, doc VARIANT) USING delta TBLPROPERTIES (delta.enableVariantShredding = true, delta.enableDeletionVectors = true, delta.columnMapping.mode = 'name')"
                  .formatted(table(name)));
          lake.sql(
              "INSERT INTO %s SELECT /*+ COALESCE(1) */ n, parse_json(j) FROM VALUES (1,'%s'), (2,'%s') t(n,j)"
                  .formatted(table(name), json.formatted(ANN), json.formatted("bob@example.com")));
          Snapshot written =
              Connectors.open(Place.of(lake.folder.resolve("lake/" + name))).require();
          assertThat(written.storage().isShredded(written.splits().get(0).path())).isTrue();
        });
    lake.sql("DELETE FROM " + table("hidden") + " WHERE n = 1");
    lake.eraser();

    assertThat(findings(lake.await(lake.apply("A"), Status.INCOMPLETE)))
        .containsExactly("nested.doc", "object.doc");
  }

  @Test
  void oldFilesHiddenRowsDroppedColumnsAndLogsHoldThePurgeUp() {
    open();
    lake.sql("CREATE TABLE " + table("replaced") + " USING delta" + BOTH);
    lake.sql("REPLACE TABLE " + table("replaced") + " USING delta AS SELECT 1 AS email");
    lake.sql(
        "CREATE TABLE "
            + table("hidden")
            + " USING delta TBLPROPERTIES (delta.enableDeletionVectors = true)"
            + BOTH);
    lake.sql("DELETE FROM " + table("hidden") + " WHERE n = 1");
    lake.sql(
        "CREATE TABLE "
            + table("dropped")
            + " USING delta TBLPROPERTIES (delta.columnMapping.mode = 'name')"
            + BOTH);
    lake.sql("ALTER TABLE " + table("dropped") + " DROP COLUMN email");
    lake.sql(
        "CREATE TABLE "
            + table("logged")
            + " USING delta TBLPROPERTIES (delta.checkpointInterval = 1)"
            + BOTH);
    Place logged =
        Connectors.open(Place.of(lake.folder.resolve("lake/logged")))
            .require()
            .splits()
            .get(0)
            .path();
    lake.sql("DELETE FROM " + table("logged") + " WHERE email = '" + ANN + "'");
    Store.of(logged).delete(logged);
    lake.sql("CREATE TABLE @notes USING delta AS SELECT '" + ANN + "' AS body");
    lake.sql("INSERT OVERWRITE @notes SELECT 'nothing'");
    lake.eraser();
    String request = lake.await(lake.apply("A"), Status.APPLIED).id();

    lake.lethe("purge", "--confirm", "PURGE").exits(1);

    assertThat(findings(lake.await(request, Status.APPLIED)))
        .map(name -> name.replaceFirst("^dropped\\..*", "dropped"))
        .containsExactly("dropped", "hidden.email", "logged.email", "logged.log", "replaced.email");
    assertThat(lake.sql("SELECT email FROM " + table("replaced") + " VERSION AS OF 0"))
        .contains(ANN);

    Stream.of("dropped", "hidden", "logged", "replaced")
        .map(name -> Place.of(lake.folder.resolve("lake/" + name)))
        .forEach(folder -> Store.of(folder).destroy(folder));
    lake.lethe("purge", "--confirm", "PURGE").exits(0);
    assertThat(Residue.find(lake.folder.resolve("lake"), ANN)).isEmpty();
  }
}
