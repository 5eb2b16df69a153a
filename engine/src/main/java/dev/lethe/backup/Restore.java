package dev.lethe.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.lethe.backup.BackupFolder.Part;
import dev.lethe.backup.BackupFolder.Receipt;
import dev.lethe.backup.BackupFolder.Text;
import dev.lethe.digest.Hmac;
import dev.lethe.evidence.PublishedEntries;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.KeyTables;
import dev.lethe.keys.Keys;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.WrappedKey;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Ledger;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.RowLog;
import dev.lethe.subject.Deployment;
import dev.lethe.suppression.Suppression;
import dev.lethe.text.DurableFiles;
import dev.lethe.text.Words;
import dev.lethe.topic.Broker;
import dev.lethe.topic.Topics;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Brings back what a backup has and the deployment lacks. It replaces nothing, and can be run
 * again.
 */
public final class Restore {
  /**
   * What was brought back.
   *
   * @param behind whether the ledger lacks entries that were published
   */
  public record Result(
      Instant takenAt,
      List<String> keys,
      long ledgerEntries,
      long suppressions,
      long personKeys,
      boolean behind) {}

  private final Deployment deployment;
  private final Clock clock;
  private final Settings settings;
  private final BackupFolder folder;
  private final Manifest manifest;
  private boolean reachesKnownHead;

  public Restore(Deployment deployment, Clock clock, Place home) {
    this.deployment = deployment;
    this.clock = clock;
    this.settings = deployment.settings();
    Optional<BackupFolder> newest = BackupFolder.newest(home);
    if (newest.isEmpty()) {
      throw new Refusal(
          "There is no backup in " + home + ". Name the place that 'lethe backup' wrote to.");
    }
    this.folder = newest.get();
    this.manifest = folder.manifest();
    folder.requireWhole();
  }

  /**
   * Only the keys are written before every check has passed.
   *
   * @param knownHead the hash of an entry that the ledger must reach
   */
  public Result run(@Nullable String knownHead, boolean acceptOlder) {
    List<String> keys = restoreKeys();
    try (Broker broker = Broker.open(settings);
        PersonKeyStore store = new PersonKeyStore(settings.custody())) {
      PublishedEntries published = new PublishedEntries(deployment, clock, broker);
      long lacking =
          compareLedgers(
              published.andThen(
                  entry -> reachesKnownHead |= entry.hash().equalsIgnoreCase(knownHead)));
      boolean behind = !published.missing().isEmpty() || (knownHead != null && !reachesKnownHead);
      if (behind && !acceptOlder) {
        throw new Refusal(
            "The backup's ledger is behind the published evidence, so it may lack erasures and"
                + " holds. Use a newer backup, or put back a newer copy of _lethe/ledger. If there"
                + " is none, add --accept-older, and then repeat the lost holds, requests and"
                + " lifts.");
      }
      if (lacking > 0 && broker.hasEraser()) {
        throw new Refusal("An eraser is running. Stop every app, and run this again.");
      }
      long personKeys = restorePersonKeys(store);
      // Before the ledger, whose entries rely on them.
      long suppressions = restoreSuppressions(broker);
      if (lacking > 0) {
        SealedIds sealed = new SealedIds(deployment);
        folder
            .lines(Part.SEALED, Text.class)
            .forEach(file -> sealed.restore(file.name(), file.text()));
        Ledger ledger = new Ledger(settings, clock, entry -> {});
        folder.files(Part.LEDGER, RowLog.Row.class).forEach(ledger::extend);
      }

      return new Result(
          manifest.takenAt(),
          keys,
          lacking,
          suppressions,
          personKeys,
          !published.missing().isEmpty());
    }
  }

  private List<String> restoreKeys() {
    Map<String, String> saved = new HashMap<>();
    folder.lines(Part.KEYS, Text.class).forEach(file -> saved.put(file.name(), file.text()));
    List<String> missing = new ArrayList<>();
    for (Keys.Purpose purpose : Keys.Purpose.values()) {
      List<String> ids = Keys.of(settings).summary(purpose).ids();
      if (ids.isEmpty()) {
        missing.add(Words.of(purpose));
      } else if (!ids.containsAll(manifest.keys().getOrDefault(Words.of(purpose), List.of()))) {
        throw new Refusal(
            Words.of(purpose)
                + ".key in "
                + settings.keys()
                + " is older than the backup's, or another. Move it away, and run this again.");
      }
    }
    for (String name : missing) {
      Uncheck.run(
          () -> {
            Files.createDirectories(requireNonNull(settings.keys().getParent()));
            Files.createDirectories(settings.keys(), DurableFiles.permissions("rwx------"));
            DurableFiles.create(settings.keys().resolve(".gitignore"), "*\n");
            DurableFiles.createSecret(
                settings.keys().resolve(name + ".key"), requireNonNull(saved.get(name)));
          });
    }
    return missing;
  }

  /** Passes on the entries of both, and answers how many the lake's ledger lacks. */
  private long compareLedgers(Consumer<Entry> reader) {
    String moveAway =
        "Move " + Ledger.home(settings).resolve("ledger") + " away, and run this again.";
    // Each has the other's entry at the place where the shorter one ends.
    AtomicReference<String> inLake = new AtomicReference<>(Entry.START);
    String inBackup = Entry.START;
    Consumer<Entry> noteEnd =
        entry -> {
          if (entry.header().sequence() <= manifest.ledgerEntries()) {
            inLake.set(entry.hash());
          }
        };
    Ledger present = new Ledger(settings, clock, reader.andThen(noteEnd));
    try {
      present.refresh();
    } catch (Refusal damaged) {
      throw new Refusal("The lake's ledger cannot be used. " + moveAway, damaged);
    }
    for (RowLog.Row row : folder.lines(Part.LEDGER, RowLog.Row.class)) {
      if (row.sequence() <= present.size()) {
        inBackup = row.hash();
      } else {
        reader.accept(Entry.of(row));
      }
    }
    if (!inBackup.equals(inLake.get())) {
      throw new Refusal(
          "The lake's ledger and the backup's have gone different ways, as happens when an app runs"
              + " on an old copy. "
              + moveAway);
    }
    return Math.max(0, manifest.ledgerEntries() - present.size());
  }

  private long restorePersonKeys(PersonKeyStore store) {
    KeyTables.Head head = manifest.keyStore();
    if (head == null) {
      return 0;
    }
    if (store.exists()) {
      KeyTables.Head present = store.read(KeyTables::head);
      if (!present.id().equals(head.id())
          || present.generation() < head.generation()
          || folder.hasKeysBeyond(store)) {
        throw new Refusal(
            "The store of person keys at "
                + store.name()
                + " is older than the backup's, or another. Move it away, or name an empty"
                + " database, and run this again.");
      }
      return 0;
    }
    if (!store.wrapping().generations().containsAll(manifest.wrappedUnder())) {
      throw new Refusal(
          "The backup's person keys need a wrapping key that is not in "
              + store.wrapping().folder()
              + ". Put that folder back from its mirror."
              + " If a roll has destroyed the key, only a backup from that roll or later opens.");
    }
    manifest.wrappedUnder().forEach(generation -> store.wrapping().get(head.id(), generation));
    store.create(head, this::fill);
    return manifest.personKeys();
  }

  private void fill(KeyTables tables) {
    folder
        .lines(Part.RECEIPTS, Receipt.class)
        .forEach(one -> tables.putReceipt(one.receipt(), one.keys()));
    folder.files(Part.PERSON_KEYS, WrappedKey.class).forEach(tables::put);
    folder.files(Part.ERASED_KEYS, Long.class).forEach(tables::noteErased);
  }

  /**
   * Tables and the ledger name offsets of the topic, so it must also end no earlier than it did.
   */
  private long restoreSuppressions(Broker broker) {
    broker.ensureSuppressions();
    String topic = Topics.of(settings).suppressions();
    Set<String> present = new HashSet<>();
    broker.readSuppressions(
        broker.starts(topic).orElseThrow().of(0),
        broker.ends(topic).orElseThrow().of(0),
        found -> present.add(Hmac.sha256(Json.write(found))));
    Suppression last = null;
    long sent = 0;
    for (List<Suppression> saved : folder.files(Part.SUPPRESSIONS, Suppression.class)) {
      List<Suppression> lacking =
          saved.stream().filter(one -> !present.contains(Hmac.sha256(Json.write(one)))).toList();
      broker.appendSuppressions(lacking);
      sent += lacking.size();
      last = Iterables.getLast(saved);
    }
    long shortBy = manifest.suppressionsEnd() - broker.ends(topic).orElseThrow().of(0);
    if (last != null && shortBy > 0) {
      broker.appendSuppressions(Collections.nCopies(Math.toIntExact(shortBy), last));
    }
    return sent;
  }
}
