package dev.lethe.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Refusal;
import dev.lethe.fixture.Setups;
import dev.lethe.subject.Deployment;
import dev.lethe.table.ColumnType.Simple;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the engine relies on when it reads a table. A connector that only reads extends this. */
public abstract class ReadingSuite {
  private static final String RIDES =
      Setups.contract(
          "rides",
          "name: Rider, type: string",
          "name: seat, type: long",
          "name: day, type: date",
          "name: 'stops[].place', type: string");

  private static final String RIDERS =
      Setups.contract(
              "riders", "name: rider_id, type: string", "name: name, type: string, pii: true")
          + Setups.strategy("nullify");

  Deployment deployment;

  protected abstract Connector connector();

  /** Creates the table of a contract, with no rows. */
  protected abstract void create(Deployment deployment, String table);

  /** Adds the rows as one split, in one new version. */
  protected abstract void append(
      Deployment deployment, String table, List<Map<String, Object>> rows);

  @BeforeEach
  protected void deploy(@TempDir Path home) {
    deployment =
        Setups.deployment(home, "lake: lake\nsubjects: {rider: {id: [rider_id]}}", RIDES, RIDERS);
  }

  @Test
  protected void missingTableIsEmptyUnlessItMustExist() {
    assertThat(rides().current()).isEmpty();
    assertThat(rides().currentForProof(false)).isEmpty();
    assertThat(rides().hasTraces()).isFalse();
    assertThatThrownBy(rides()::require).isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> rides().currentForProof(true)).isInstanceOf(Refusal.class);
  }

  @Test
  protected void schemaFindsColumnsAtAnyDepthInAnyLetterCase() {
    Schema schema = ridesWith(List.of(ride("A", 1))).schema();
    assertThat(schema.find(new FieldPath(List.of("rider"))))
        .contains(new Column("Rider", Simple.STRING, true));
    assertThat(schema.find(new FieldPath(List.of("stops", FieldPath.ELEMENT, "PLACE"))))
        .contains(new Column("place", Simple.STRING, true));
    assertThat(schema.has(new FieldPath(List.of("driver")))).isFalse();
  }

  @Test
  protected void valuesComePlainUnderLowerCaseNames() {
    List<Object> stops = List.of(Map.of("place", "home"));
    Snapshot snapshot =
        ridesWith(List.of(Map.of("Rider", "é", "day", LocalDate.EPOCH, "stops", stops)));
    Map<Integer, Map<String, @Nullable Object>> rows =
        read(snapshot, List.of("RIDER", "seat", "day", "stops", "absent"), KeyFilter.ALL_ROWS);
    assertThat(rows.get(0))
        .containsOnlyKeys("rider", "seat", "day", "stops")
        .containsEntry("rider", "é")
        .containsEntry("seat", null)
        .containsEntry("day", LocalDate.EPOCH)
        .containsEntry("stops", stops);
  }

  @Test
  protected void oldSnapshotKeepsItsRowsAndSplitsKeepTheirIdentity() {
    Snapshot old = ridesWith(List.of(ride("A", 1)));
    append(deployment, "rides", List.of(ride("B", 2)));
    Snapshot now = connector().open(old.place()).orElseThrow().require();
    assertThat(now.version()).isEqualTo(old.version() + 1);
    assertThat(now.tableId()).isEqualTo(old.tableId());
    assertThat(now.splits()).hasSize(2).containsAll(old.splits());
    assertThat(now.splits()).extracting(Split::identity).doesNotHaveDuplicates();
    assertThat(riders(now)).containsExactlyInAnyOrder("A", "B");
    assertThat(riders(old)).containsExactly("A");
    assertThat(riders(rides().at(old.version()))).containsExactly("A");
  }

  @Test
  protected void filterIsAskedOnceOfEachRowAndKeptRowsHaveTheirNumbers() {
    Snapshot snapshot = ridesWith(manyRides());
    List<@Nullable Object> asked = new ArrayList<>();
    KeyFilter filter =
        KeyFilter.of(
            List.of("seat"),
            row -> asked.add(row.get("seat")) && Set.of(7L, 2_500L).contains(row.get("seat")));
    Map<Integer, Map<String, @Nullable Object>> rows = read(snapshot, List.of("rider"), filter);
    assertThat(asked).hasSize(3_000).doesNotHaveDuplicates();
    assertThat(rows).containsOnlyKeys(7, 2_500);
    assertThat(rows.get(2_500)).containsEntry("rider", "r0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"day", "stops"})
  protected void probesLoseNoRowAndSeeEveryValue(String wanted) {
    List<Map<String, Object>> rides = new ArrayList<>(manyRides());
    rides.add(Map.of("seat", -1L));
    Snapshot snapshot = ridesWith(rides);
    Set<String> seen = new HashSet<>();
    KeyFilter filter =
        KeyFilter.anyOf(
            List.of(
                new KeyFilter.Probe(
                    "seat",
                    (text, at, length) -> new String(text, at, length, UTF_8).equals("42"),
                    false),
                new KeyFilter.Probe(
                    "rider",
                    (text, at, length) -> {
                      seen.add(new String(text, at, length, UTF_8));
                      return false;
                    },
                    true)));
    Map<Integer, Map<String, @Nullable Object>> rows = read(snapshot, List.of(wanted), filter);
    assertThat(rows).containsKeys(42, 3_000);
    assertThat(rows.get(42)).containsKey(wanted);
    if (rows.size() < rides.size()) {
      assertThat(seen).hasSize(100);
    }
  }

  @Test
  protected void sinkCanStopARead() {
    Snapshot snapshot = ridesWith(manyRides());
    for (KeyFilter filter :
        List.of(KeyFilter.ALL_ROWS, KeyFilter.of(List.of("seat"), row -> true))) {
      List<Optional<Object>> firsts = new ArrayList<>();
      snapshot.read(
          snapshot.splits().get(0),
          List.of("seat"),
          filter,
          batch -> !firsts.add(Optional.ofNullable(batch.value(0, 0))));
      assertThat(firsts).containsExactly(Optional.of(0L));
    }
  }

  @Test
  protected void discoveryHasOnlyTheTablesWithNoContract(@TempDir Path elsewhere) {
    create(deployment, "rides");
    Deployment other =
        Setups.deployment(
            elsewhere,
            "lake: '" + deployment.settings().lake() + "'",
            Setups.contract("stray", "name: a, type: string"));
    create(other, "stray");
    assertThat(connector().discover(deployment).tables())
        .containsOnlyKeys(other.folder(other.table("stray").contract()));
  }

  private Table rides() {
    return connector().open(deployment, deployment.table("rides").contract()).orElseThrow();
  }

  private Snapshot ridesWith(List<Map<String, Object>> rows) {
    create(deployment, "rides");
    append(deployment, "rides", rows);
    return rides().require();
  }

  private static Map<String, Object> ride(String rider, long seat) {
    return Map.of("Rider", rider, "seat", seat);
  }

  private static List<Map<String, Object>> manyRides() {
    return IntStream.range(0, 3_000).mapToObj(i -> ride("r" + i % 100, i)).toList();
  }

  private static List<@Nullable Object> riders(Snapshot snapshot) {
    List<@Nullable Object> riders = new ArrayList<>();
    snapshot.forEachRow(List.of("rider"), row -> riders.add(row.get("rider")));
    return riders;
  }

  /** The rows of the only split, by their numbers. Each read also counts those that it left out. */
  private static Map<Integer, Map<String, @Nullable Object>> read(
      Snapshot snapshot, List<String> columns, KeyFilter filter) {
    Map<Integer, Map<String, @Nullable Object>> rows = new TreeMap<>();
    long live =
        snapshot.readRows(
            snapshot.splits().get(0), columns, filter, (row, number) -> rows.put(number, row));
    assertThat(live).isEqualTo(riders(snapshot).size());
    return rows;
  }
}
