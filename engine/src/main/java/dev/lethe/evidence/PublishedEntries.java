package dev.lethe.evidence;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.LedgerSnapshot;
import dev.lethe.subject.Deployment;
import dev.lethe.topic.Message;
import dev.lethe.topic.Witness;
import dev.lethe.wire.SignedEvidence;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * The ledger entries that the broker knows of. A ledger that has lost its end is still a sound
 * chain, and only a witness outside the lake can tell that a hold may have gone with it.
 */
public final class PublishedEntries implements Consumer<Entry> {
  private static final int RECORDS_TO_READ = 20;

  /** Kafka forgets an idle group's offsets. */
  private static final Duration NOTE_EVERY = Duration.ofHours(1);

  private final Deployment deployment;
  private final Clock clock;
  private final Witness witness;
  private final Set<String> missing = new TreeSet<>();
  private final Map<String, Long> sequences = new HashMap<>();
  private boolean skipped;
  private String head = "";
  private String noted = "";
  private Instant nextNote = Instant.MIN;

  /** Make it before reading the ledger, and let it read every entry. */
  public PublishedEntries(Deployment deployment, Clock clock, Witness witness) {
    this.deployment = deployment;
    this.clock = clock;
    this.witness = witness;
    ifAllowed(
        () ->
            witness
                .noted()
                .filter(note -> note.length() > 64 && note.equals(note(note.substring(0, 64))))
                .ifPresent(note -> missing.add(note.substring(0, 64))));
    ifAllowed(this::readEvidence);
  }

  private void readEvidence() {
    List<Message> newest = witness.newestEvidence(RECORDS_TO_READ);
    if (newest.isEmpty()) {
      return;
    }
    List<VerifyingKey> keys = deployment.keys().signer().publicKeys();
    newest.stream()
        .flatMap(record -> SignedEvidence.entry(keys, record.value()).stream())
        .forEach(
            signed -> {
              missing.add(Hmac.sha256(signed));
              sequences.put(
                  Hmac.sha256(signed),
                  Json.read(signed, Entry.Header.class, "The evidence").sequence());
            });
  }

  @Override
  public void accept(Entry entry) {
    head = entry.hash();
    missing.remove(head);
    if (entry.event() instanceof Event.Takeover takeover) {
      requireNonNullElse(takeover.lost(), List.<String>of()).forEach(missing::remove);
    }
  }

  /** The eraser that signed a snapshot had made this check of all the entries up to it. */
  public void skipTo(LedgerSnapshot.Point point) {
    skipped = true;
    head = point.head();
    missing.removeIf(
        hash ->
            hash.equals(head) || sequences.getOrDefault(hash, Long.MAX_VALUE) < point.sequence());
  }

  /** The hashes of the published entries that the ledger lacks. */
  public List<String> missing() {
    return List.copyOf(missing);
  }

  public void requireAll() {
    if (!missing.isEmpty() && skipped) {
      new Ledger(deployment.settings(), clock, this).refresh();
    }
    if (!missing.isEmpty()) {
      throw new Refusal(
          "The ledger is behind what was already published, so it may have lost holds and requests."
              + " Restore its newest copy or, if there is none, see 'lethe evidence accept'.");
    }
  }

  /** Leaves the newest entry's hash with the witness, since holds and lifts go to no topic. */
  public void noteHead() {
    if (!head.equals(noted) || clock.instant().isAfter(nextNote)) {
      ifAllowed(() -> witness.note(note(head)));
      noted = head;
      nextNote = clock.instant().plus(NOTE_EVERY);
    }
  }

  private String note(String hash) {
    return hash + deployment.keys().evidence().hex("\0ledger head\0" + hash);
  }

  // The ACLs that an earlier release asked for do not allow all of this.
  private void ifAllowed(Runnable look) {
    try {
      look.run();
    } catch (RuntimeException failure) {
      if (!witness.isForbidden(failure)) {
        throw failure;
      }
      LoggerFactory.getLogger(PublishedEntries.class)
          .warn("A ledger that has lost its end may go unnoticed: {}", Faults.describe(failure));
    }
  }
}
