package dev.lethe.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Refusal;
import dev.lethe.fixture.Setups;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.ColumnType.Simple;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the engine relies on when it reads and changes a table. Each connector's tests extend it.
 */
public abstract class ConnectorSuite {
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
  private static final Fence FENCE = new Fence(1, 0, null);
  private static final String LABEL = Rewrite.label("w1");

  /** For a purge that finds no file which the log has not named. */
  private static final class NeverAsked implements OldData.Judge {
    @Override
    public OldData.Contents contents(Snapshot snapshot, Store.Item file) {
      throw new AssertionError("The log names every file");
    }

    @Override
    public boolean isSomeones(String word) {
      return false;
    }

    @Override
    public boolean namesSomeone(String text) {
      return false;
    }
  }

  private Deployment deployment;

  protected abstract Connector connector();

  /** What the connector's writer needs for a fence and a rewrite. */
  protected Compute compute() {
    return Compute.NONE;
  }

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

  @Test
  protected void fenceCommitsOnlyOnTheNewestVersionAndKeepsTheRows() {
    Snapshot on = annAndBob();
    writer().fence(on, FENCE, Map.of("beside", "it"));

    Snapshot fenced = people().require();
    assertThat(fenced.version()).isEqualTo(on.version() + 1);
    assertThat(fenced.properties()).containsEntry("beside", "it");
    assertThat(fenced.splits()).isEqualTo(on.splits());
    assertThatThrownBy(() -> writer().fence(on, FENCE, Map.of()))
        .isInstanceOf(CommitConflict.class);
    assertThat(people().require().version()).isEqualTo(fenced.version());
  }

  @Test
  protected void rewriteChangesNothingUntilItCommitsAndThenOnlyItsRows() {
    Snapshot on = annAndBob();
    TableWriter.PlannedRewrite planned = erasureOfAnn(on);
    planned.prepare();
    assertThat(people().require().version()).isEqualTo(on.version());

    planned.commit();

    assertThat(people().require().version()).isEqualTo(on.version() + 1);
    assertThat(names(people().require())).containsExactlyInAnyOrder("A null", "B Bob");
    assertThat(names(people().at(on.version()))).containsExactly("A Ann", "B Bob");
  }

  @Test
  protected void rewritePassesAppendsAndIsFoundByItsLabelAfterACrash() {
    Snapshot on = annAndBob();
    TableWriter.PlannedRewrite planned = erasureOfAnn(on);
    appendPeople("C Cy");
    assertThat(people().history().firstChange(on.version() + 1)).isEmpty();

    planned.commit();

    assertThat(people().history().firstChange(on.version() + 1))
        .contains(new History.Change(on.version() + 2, LABEL));
    assertThat(names(people().require())).containsExactlyInAnyOrder("A null", "B Bob", "C Cy");
  }

  @Test
  protected void fenceFailsARewriteInFlightAndIsNotTakenForIt() {
    Snapshot on = annAndBob();
    TableWriter.PlannedRewrite planned = erasureOfAnn(on);
    writer().fence(on, FENCE, Map.of());

    assertThatThrownBy(planned::commit).isInstanceOf(CommitConflict.class);

    assertThat(people().history().firstChange(on.version() + 1).orElseThrow().label())
        .isNotEqualTo(LABEL);
    assertThat(names(people().require())).containsExactly("A Ann", "B Bob");
  }

  @Test
  protected void rewriteThatIsItsOwnFenceTakesOneVersionAndFailsARival() {
    Snapshot on = annAndBob();
    TableWriter.PlannedRewrite planned = erasureOfAnn(on);
    TableWriter.PlannedRewrite rival = erasureOfAnn(on);
    assumeTrue(planned.canFence());

    planned.commitWith(FENCE);

    assertThatThrownBy(rival::commit).isInstanceOf(CommitConflict.class);
    assertThat(people().require().version()).isEqualTo(on.version() + 1);
    assertThat(names(people().require())).containsExactlyInAnyOrder("A null", "B Bob");
  }

  @Test
  protected void historyTellsWhatEachVersionHadAndWhatCameSince() {
    Snapshot first = annAndBob();
    appendPeople("C Cy");
    Snapshot second = people().require();
    List<Split> added = second.splits();
    added.removeAll(first.splits());
    History history = people().history();

    assertThat(history.splitsAt(first.version())).contains(first.splits());
    assertThat(history.addedBetween(first.version(), second.version()))
        .containsExactly(added.get(0).path());
    assertThat(history.committedAt(second.version())).isPresent();
    assertThat(history.storedAt(second.version())).isPresent();
    assertThat(history.committedAt(second.version() + 1)).isEmpty();
    assertThat(history.storedAt(second.version() + 1)).isEmpty();
    assertThatThrownBy(() -> history.addedBetween(first.version(), second.version() + 1))
        .isInstanceOf(Refusal.class);
  }

  @Test
  protected void keptVersionsOfferTheFilesThatCameAndWentAmongThem() {
    long empty = annAndBob().version() - 1;
    erasureOfAnn(people().require()).commit();
    Snapshot now = people().require();
    BiPredicate<Snapshot, List<Split>> hasAnn =
        (version, splits) -> names(version, splits).contains("A Ann");

    assertThat(oldData().versions(empty, now).mayHold(hasAnn)).isTrue();
    assertThat(oldData().versions(now.version(), now).mayHold(hasAnn)).isFalse();
    assertThat(oldData().hidesData(now)).isFalse();
  }

  @Test
  protected void purgeRemovesWhatNoKeptVersionNeedsAndNothingThatCameAfterItsListing() {
    Snapshot before = annAndBob();
    Place old = Listing.real(before.splits().get(0).path());
    erasureOfAnn(before).commit();
    OldData.Inventory listed = oldData().list(new NeverAsked());
    appendPeople("A Again");
    erasureOfAnn(people().require()).commit();
    Snapshot now = people().require();
    assertThat(listed.plan(oldData().versions(before.version(), now), now).going()).isEmpty();

    OldData.KeptVersions kept = oldData().versions(now.version(), now);
    kept.requireCovers(listed.folder());
    PurgePlan plan = listed.plan(kept, now);
    assertThat(plan.goingPlaces()).contains(old).noneMatch(kept::keeps);
    assertThat(plan.blocking()).isEmpty();
    assertThat(names(before)).contains("A Ann");
    plan.going().forEach(listed::remove);

    assertThatThrownBy(() -> names(before)).isInstanceOf(RuntimeException.class);
    assertThat(names(people().at(now.version() - 1))).contains("A Again");
    assertThat(names(now)).containsExactlyInAnyOrder("A null", "B Bob", "A null");
  }

  private Table people() {
    return connector().open(deployment, deployment.table("riders").contract()).orElseThrow();
  }

  private TableWriter writer() {
    return people().writer(compute());
  }

  private OldData oldData() {
    return writer().oldData(deployment.table("riders"));
  }

  private Snapshot annAndBob() {
    create(deployment, "riders");
    appendPeople("A Ann", "B Bob");
    return people().require();
  }

  private void appendPeople(String... idsAndNames) {
    append(
        deployment,
        "riders",
        Stream.of(idsAndNames)
            .map(row -> row.split(" "))
            .map(
                cells ->
                    Map.<String, Object>of(
                        "rider_id", cells[0], "name", cells[1], Schema.INGESTED_AT, Instant.EPOCH))
            .toList());
  }

  /** Finds the rows in which rider A still has a name, as a search would. */
  private TableWriter.PlannedRewrite erasureOfAnn(Snapshot on) {
    TableScope scope = deployment.table("riders");
    List<@Nullable Object> key = List.of("A");
    Map<Split, Map<List<@Nullable Object>, int[]>> rows = new HashMap<>();
    for (Split split : on.splits()) {
      on.readRows(
          split,
          List.of("rider_id", "name"),
          KeyFilter.ALL_ROWS,
          (row, number) -> {
            if ("A".equals(row.get("rider_id")) && row.get("name") != null) {
              rows.put(split, Map.of(key, new int[] {number}));
            }
          });
    }
    Set<SubjectRef> ann = Set.of(new SubjectRef(1));
    Verdict verdict =
        new Verdict(
            ann,
            Set.of(scope.contract().field("name").orElseThrow()),
            Map.of(),
            false,
            ann,
            Map.of());
    Rewrite rewrite =
        new Rewrite(
            "w1",
            on.place(),
            on.version() + 1,
            scope.contract(),
            List.of(new FieldPath(List.of("rider_id"))),
            List.of(new Rewrite.Rows(key, verdict)),
            Set.of(),
            subject -> "ab".repeat(32));
    return writer().plan(on, scope, rows, version -> true, rewrite);
  }

  private static List<String> names(Snapshot snapshot) {
    return names(snapshot, snapshot.splits());
  }

  private static List<String> names(Snapshot snapshot, List<Split> splits) {
    List<String> names = new ArrayList<>();
    for (Split split : splits) {
      snapshot.readRows(
          split,
          List.of("rider_id", "name"),
          KeyFilter.ALL_ROWS,
          (row, number) -> names.add(row.get("rider_id") + " " + row.get("name")));
    }
    return names;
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
