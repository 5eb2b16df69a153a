package dev.lethe.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.contract.Contract;
import dev.lethe.fault.Refusal;
import dev.lethe.fixture.SetClock;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.proof.Proof;
import dev.lethe.purge.PurgeQueue;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.EraserTerm;
import dev.lethe.settings.Place;
import dev.lethe.store.MemoryLake;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Cluster;
import dev.lethe.table.Compute;
import dev.lethe.table.Connector;
import dev.lethe.table.Discovery;
import dev.lethe.table.Mounts;
import dev.lethe.table.Table;
import dev.lethe.targets.table.ContractTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PurgeQueueTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final SetClock clock = new SetClock();
  private final List<String> tried = new ArrayList<>();
  @TempDir Path folder;
  private EraserLedger ledger;
  private PurgeQueue queue;

  /** Fails every purge, so that each stays owed. */
  private final class DownConnector implements Connector {
    @Override
    public Optional<Table> open(Deployment deployment, Contract contract) {
      tried.add(contract.table());
      throw new Refusal("The storage is down.");
    }

    @Override
    public Optional<Table> open(Place place) {
      return Optional.empty();
    }

    @Override
    public Discovery discover(Deployment deployment) {
      return new Discovery(Map.of(), Map.of(), List.of());
    }
  }

  @BeforeEach
  void oweAPurgeAfterADeletionAndOneAfterARemasking() {
    Deployment deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id]}}",
            Setups.contract("trips", "name: rider_id, type: long"),
            Setups.contract("riders", "name: rider_id, type: long"));
    MemoryLake.of(deployment, clock);
    Mounts.mount(deployment, new DownConnector());
    ledger = new EraserLedger(deployment.settings(), clock);
    EraserTerm term =
        new EraserTerm(
            deployment,
            clock,
            ledger,
            new MemoryBroker(deployment, clock),
            Compute.NONE,
            Cluster.NONE,
            step -> {});
    queue =
        new PurgeQueue(term, new ContractTables(term), new Proof(term.deployment(), Cluster.NONE));
    ledger.record(
        List.of(
            new Event.Remasked("m1", "riders", "case", 3, 1L, false, false, null),
            Retention.error("t1", "trips", "P1D", "")
                .as(Retention.Result.APPLIED, false, 1L, List.of())
                .ofDeletion("case", 5)));
  }

  private List<String> triedAfter(Duration time, boolean all) {
    tried.clear();
    clock.advance(time);
    queue.run(all);
    return tried;
  }

  @Test
  void purgesWaitUntilTheyAreDueAndThenLongerAfterEachFailure() {
    assertThat(triedAfter(Duration.ofDays(7).minus(SECOND), false)).isEmpty();
    assertThat(triedAfter(SECOND, false)).containsExactly("trips", "riders");
    for (int wait : List.of(5, 10, 20)) {
      assertThat(triedAfter(Duration.ofSeconds(wait - 1), false)).isEmpty();
      assertThat(triedAfter(SECOND, false)).containsExactly("trips", "riders");
    }
  }

  @Test
  void purgeThatIsAskedForRunsEarlyAndAFailureLeavesItOwed() {
    assertThat(triedAfter(Duration.ZERO, true)).containsExactly("trips", "riders");
    assertThat(ledger.book().remasks().values())
        .extracting(run -> run.event().waitsFor())
        .containsExactly("The storage is down.");
    assertThat(ledger.book().retention().unpurged())
        .flatExtracting(run -> run.evidence().notes())
        .containsExactly("The purge failed, and is tried again: The storage is down.");
    assertThat(triedAfter(Duration.ZERO, true)).containsExactly("trips", "riders");
  }

  @Test
  void retryingNowEndsTheWaitOfEveryKindOfPurge() {
    assertThat(triedAfter(Duration.ofDays(7), false)).hasSize(2);
    queue.retryNow();
    assertThat(triedAfter(Duration.ZERO, false)).containsExactly("trips", "riders");
  }
}
