package dev.lethe.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.json.Json;
import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.subject.SubjectRef;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LifecycleTest {
  private final LedgerState book = new LedgerState();

  private RequestState accept(boolean plan) {
    read(
        List.of(
            new Event.Accepted(
                "q",
                "CASE",
                "rider",
                List.of(new SubjectRef(1)),
                "d",
                "c",
                plan,
                false,
                false,
                null,
                Instant.EPOCH,
                Instant.EPOCH,
                null)));
    return book.find("q").orElseThrow();
  }

  // Through JSON, as a new eraser would get it.
  private void read(List<? extends Event> events) {
    Entry.Header header = new Entry.Header(1, 1, Entry.START, "e", Instant.EPOCH, "k", "k", false);
    events.forEach(
        event ->
            book.read(
                new Entry(
                    header, Json.read(Json.write(event), Event.class, "An event"), "", "", "")));
  }

  private static Outcome table(Status status) {
    return new Outcome(
        "t", status, "nullify", 1, 1, 0, 1L, 2L, "1", null, List.of("A caveat."), List.of());
  }

  @Test
  void requestGoesFromAcceptedToCompleteAndIsReopenedByAReturn() {
    RequestState state = accept(false);
    Lifecycle life = Lifecycle.of(state);
    read(life.searched(List.of(table(Status.UNREACHABLE)), false, List.of(), List.of()));
    read(life.searched(List.of(table(Status.HELD)), true, List.of(), List.of()));
    read(life.searched(List.of(table(Status.APPLIED)), false, List.of(), List.of()));
    assertThat(Lifecycle.Work.PURGE.owedIn(book)).containsExactly(state);
    read(life.purgeRan(List.of(table(Status.APPLIED).withFilesGone(2).purged())));
    read(life.topicsChecked(List.of("A topic still serves records.")));
    read(life.topicsChecked(List.of()));
    read(life.valuesReturned(Map.of("t", 3L)));
    assertThat(state.timeline())
        .extracting(RequestState.Step::status)
        .containsExactly(
            Status.ACCEPTED,
            Status.INCOMPLETE,
            Status.HELD,
            Status.APPLIED,
            Status.PURGED,
            Status.COMPLETE,
            Status.INCOMPLETE);
    assertThat(Lifecycle.Work.ERASE.owedIn(book)).containsExactly(state);
  }

  @Test
  void requestThatWasNeverAppliedCannotBecomePurgedOrComplete() {
    Lifecycle life = Lifecycle.of(accept(false));
    assertThatThrownBy(() -> life.purgeRan(List.of())).hasMessage("PURGED cannot follow ACCEPTED");
    assertThatThrownBy(() -> life.topicsChecked(List.of()))
        .hasMessage("COMPLETE cannot follow ACCEPTED");
  }

  @Test
  void noTableInScopeIsNoSuccess() {
    assertThat(Lifecycle.of(accept(false)).searched(List.of(), false, List.of(), List.of()))
        .extracting(evidence -> evidence.outcome().reason())
        .containsExactly(Reason.NO_TABLE_IN_SCOPE);
  }

  @Test
  void planThatCannotBeMadeIsRejectedAndWaitsForNothing() {
    RequestState state = accept(true);
    read(Lifecycle.of(state).stall(Reason.IDS_LOST, "Gone."));
    assertThat(state.status()).isEqualTo(Status.REJECTED);
    assertThat(book.unfinished(status -> true)).isEmpty();
  }

  @Test
  void purgeKeepsItsStateInTheLedgerAndTheTablesOwnNotesToTheEnd() {
    RequestState state = accept(false);
    Lifecycle life = Lifecycle.of(state);
    read(life.searched(List.of(table(Status.APPLIED)), false, List.of(), List.of()));
    read(life.purgeRan(List.of(state.tables().get(0).awaitingPurge(Reason.CLONED, "A clone."))));
    assertThat(state.tables().get(0).purge()).isEqualTo(new Outcome.Purge(false, "A clone."));
    read(
        life.purgeRan(
            List.of(
                state
                    .tables()
                    .get(0)
                    .withFilesGone(5)
                    .awaitingPurge(Reason.LOG_HOLDS_VALUES, "The log."))));
    assertThat(state.tables().get(0).purge()).isEqualTo(new Outcome.Purge(true, "The log."));
    assertThat(state.outcome().notes())
        .containsExactly(Caveat.NO_DEEP_SEARCH.sentence(), "t: The log.");
    assertThat(state.tables().get(0).purged().notes()).containsExactly("A caveat.");
  }

  @Test
  void entryWithoutTheFieldHasTheSamePurgeState() {
    Outcome waiting = table(Status.APPLIED).withFilesGone(2);
    ObjectNode released = Json.tree(waiting);
    assertThat(released.remove("purge")).isNotNull();
    assertThat(Json.read(Json.write(released), Outcome.class, "An outcome")).isEqualTo(waiting);
  }

  @ParameterizedTest
  @EnumSource(Status.class)
  void statusIsPendingExactlyWhileAnErasureIsOwed(Status status) {
    assertThat(status.isPending()).isEqualTo(Lifecycle.Work.at(status) == Lifecycle.Work.ERASE);
  }
}
