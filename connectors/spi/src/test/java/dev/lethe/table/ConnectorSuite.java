package dev.lethe.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Adds what the engine relies on when it changes a table. Each connector's tests extend it. */
public abstract class ConnectorSuite extends ReadingSuite {
  private static final Fence FENCE = new Fence(1, 0, null);
  private static final String LABEL = Rewrite.label("w1");

  /** For a purge that finds no file which the log has not named. */
  private static class NeverAsked implements OldData.Judge {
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

  /** What the connector's writer needs for a fence and a rewrite. */
  protected Compute compute() {
    return Compute.NONE;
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
  protected void purgeByContentsTakesOnlyTheOldFilesThatItsJudgePicks() {
    Place first = Listing.real(annAndBob().splits().get(0).path());
    erasureOfAnn(people().require()).commit();
    long erased = people().require().version();
    appendPeople("A Again");
    erasureOfAnn(people().require()).commit();
    Snapshot now = people().require();
    OldData.Inventory listed =
        oldData()
            .list(
                new NeverAsked() {
                  @Override
                  public boolean keepsHistory() {
                    return true;
                  }

                  @Override
                  public boolean goes(Snapshot snapshot, Store.Item file) {
                    return file.place().equals(first);
                  }
                });

    PurgePlan plan = listed.plan(oldData().versions(now.version(), now), now);

    assertThat(plan.goingPlaces()).containsExactly(first);
    assertThat(listed.firstVersionWithout(plan)).isEqualTo(erased);
    assertThat(oldData().versions(0, now).hideData()).isFalse();
    assertThat(oldData().hidingFiles(now)).isEmpty();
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
}
