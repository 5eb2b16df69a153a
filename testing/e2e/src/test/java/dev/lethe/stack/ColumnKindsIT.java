package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnKindsIT extends ForeignTable {
  private void create(String columns, String select) {
    lake.sql(
        "CREATE TABLE @riders (" + columns + ") USING delta",
        "INSERT INTO @riders SELECT "
            + select
            + " FROM VALUES ('A','"
            + SECRET
            + "'), ('B','Bob'), ('C','Cy') t(id,name)");
  }

  private List<String> rows() {
    return lake.sql("SELECT * FROM @riders");
  }

  @Test
  void paddedTextIsMatchedAndItsStandInIsKnown() throws Exception {
    lake.configure(RIDER + REPAIR, RIDERS + Setups.strategy("redact"));
    create("rider_id CHAR(8), name CHAR(20) NOT NULL", "id, name");
    eraseAndPurge(this::rows);
    assertThat(lake.lethe("recheck").exits(0).out()).contains("found 0 rows");
  }

  @Test
  void variantsAreErasedAtAnyDepth() throws Exception {
    lake.configure(
        RIDER + REPAIR,
        contract(
            "riders",
            ID,
            "name: profile, type: variant, pii: true",
            "name: must, type: variant, pii: true",
            "name: 'more.visits[]', type: variant, pii: true"));
    String variant = "parse_json(to_json(named_struct('n', name)))";
    create(
        "rider_id STRING, profile VARIANT, must VARIANT NOT NULL, more STRUCT<visits:"
            + " ARRAY<VARIANT>>",
        "id, " + variant + ", " + variant + ", named_struct('visits', array(" + variant + "))");
    eraseAndPurge(() -> lake.sql("SELECT to_json(struct(*)) FROM @riders"));
  }

  @Test
  void voidColumnStaysVoid() throws Exception {
    lake.configure(RIDER + REPAIR, RIDERS);
    lake.sql(
        "CREATE TABLE @riders USING delta AS SELECT id rider_id, name, NULL nothing FROM VALUES"
            + " ('A','"
            + SECRET
            + "'), ('B','Bob'), ('C','Cy') t(id,name)");
    assertThat(definition().toString()).contains("\"void\"");
    eraseAndPurge(this::rows);
  }

  @Test
  void namesWithDotsAndBackticksCanBeQuoted() throws Exception {
    lake.configure(
        "subjects: {rider: {id: ['riders.`id.num`']}}\n" + REPAIR,
        contract(
            "riders",
            "name: '`id.num`', type: string",
            "name: 'home.`a.b``c`', type: string, pii: true"));
    create("`id.num` STRING, home STRUCT<`a.b``c`: STRING>", "id, named_struct('a.b`c', name)");
    eraseAndPurge(this::rows);
  }

  @ParameterizedTest
  @CsvSource({
    "catalogManaged,true,catalog's own engine",
    "adaptiveMetadata-preview,true,Drop the feature",
    "fromTheFuture,true,Drop the feature",
    "fromTheFuture,false,Drop the feature"
  })
  void featureThatCannotBeHandledIsNamed(String feature, boolean forReadersToo, String wayOut)
      throws IOException {
    lake.configure(RIDER, RIDERS);
    writeRiders("riders", "A " + SECRET);
    addFeatureByHand(feature, forReadersToo);
    isRefused(feature, wayOut);
  }
}
