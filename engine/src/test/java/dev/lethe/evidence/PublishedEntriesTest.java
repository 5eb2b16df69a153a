package dev.lethe.evidence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fixture.SetClock;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.subject.Deployment;
import dev.lethe.topic.Message;
import dev.lethe.topic.Witness;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublishedEntriesTest {
  private static final class MemoryWitness implements Witness {
    private final List<String> notes = new ArrayList<>();
    private Optional<RuntimeException> failure = Optional.empty();

    @Override
    public Optional<String> noted() {
      if (failure.isPresent()) {
        throw failure.get();
      }
      return notes.stream().reduce((earlier, later) -> later);
    }

    @Override
    public void note(String text) {
      notes.add(text);
    }

    @Override
    public List<Message> newestEvidence(int each) {
      return List.of();
    }

    @Override
    public boolean isForbidden(RuntimeException thrown) {
      return thrown instanceof SecurityException;
    }
  }

  private final SetClock clock = new SetClock();
  private final MemoryWitness witness = new MemoryWitness();
  private final List<Entry> entries = new ArrayList<>();
  @TempDir Path folder;
  private Deployment deployment;

  @BeforeEach
  void write() {
    deployment = Setups.deployment(folder, "", Setups.contract("t", "name: a, type: string"));
    new Ledger(deployment.settings(), clock, entries::add)
        .append(
            () ->
                List.of(new Event.HoldReleased("a", "CASE"), new Event.HoldReleased("b", "CASE")));
  }

  private PublishedEntries reading(int count) {
    PublishedEntries published = new PublishedEntries(deployment, clock, witness);
    entries.subList(0, count).forEach(published);
    return published;
  }

  @Test
  void ledgerThatLacksTheNotedEntryIsRefused() {
    reading(2).noteHead();

    assertThat(reading(2).missing()).isEmpty();
    assertThat(reading(1).missing()).containsExactly(entries.get(1).hash());
    assertThatThrownBy(reading(1)::requireAll)
        .hasMessageContaining("behind what was already published");
  }

  @Test
  void noteThatWasMadeWithoutOurKeyStopsNothing() {
    witness.note("a".repeat(128));
    assertThat(reading(2).missing()).isEmpty();
  }

  @Test
  void unchangedHeadIsNotedAgainEveryHour() {
    PublishedEntries published = reading(2);
    published.noteHead();
    clock.advance(Duration.ofHours(1));
    published.noteHead();
    assertThat(witness.notes).hasSize(1);

    clock.advance(Duration.ofSeconds(1));
    published.noteHead();
    assertThat(witness.notes).hasSize(2);
  }

  @Test
  void onlyALackOfPermissionIsPassedOver() {
    witness.failure = Optional.of(new SecurityException());
    assertThat(reading(2).missing()).isEmpty();

    witness.failure = Optional.of(new IllegalStateException("down"));
    assertThatThrownBy(() -> reading(2)).hasMessage("down");
  }
}
