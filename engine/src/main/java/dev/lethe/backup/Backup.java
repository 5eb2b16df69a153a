package dev.lethe.backup;

import dev.lethe.backup.BackupFolder.Part;
import dev.lethe.backup.BackupFolder.Receipt;
import dev.lethe.backup.BackupFolder.Text;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.KeyTables;
import dev.lethe.keys.Keys;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.WrappedKey;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import dev.lethe.topic.Broker;
import dev.lethe.topic.Topics;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Saves the keys, the ledger, the sealed ids, the suppressions and the wrapped person keys, beside
 * running apps. Each is read after the ledger, so none knows less than the ledger says.
 */
public final class Backup {
  private final Deployment deployment;
  private final Clock clock;
  private final Settings settings;
  private final @Nullable BackupFolder earlierFolder;
  private final @Nullable Manifest earlier;
  private final BackupFolder folder;
  private final LedgerState book = new LedgerState();
  private final Set<Integer> wrappedUnder = new TreeSet<>();
  private long entries;
  private String head = Entry.START;
  private boolean followsEarlier;
  private long suppressions;
  private long personKeys;

  private Backup(Deployment deployment, Clock clock, Place home) {
    this.deployment = deployment;
    this.clock = clock;
    this.settings = deployment.settings();
    this.earlierFolder = BackupFolder.newest(home).orElse(null);
    this.earlier = earlierFolder == null ? null : earlierFolder.manifest();
    this.folder = BackupFolder.begin(home);
  }

  /** It replaces the backup that is there, unless that one knows more. */
  public static Manifest save(Deployment deployment, Clock clock, Place home) {
    Settings settings = deployment.settings();
    if (home.startsWith(settings.lake())
        || home.startsWith(Place.of(settings.keys()))
        || Place.of(settings.custody().wrapping()).startsWith(home)) {
      throw new Refusal(
          "A backup must lie outside the lake and the keys' folder, and must not take in the"
              + " wrapping keys. Name a place of its own.");
    }
    try {
      return new Backup(deployment, clock, home).save();
    } catch (UncheckedIOException failure) {
      throw new Refusal(
          "The backup cannot be written to " + home + ". Check the place and its free space",
          failure);
    }
  }

  private Manifest save() {
    Map<String, List<String>> keys;
    long suppressionsEnd;
    KeyTables.Head keyStore;
    try {
      keys = saveKeys();
      saveLedgerAndIds();
      suppressionsEnd = saveSuppressions();
      keyStore = savePersonKeys();
    } catch (RuntimeException failure) {
      folder.discard();
      throw failure;
    }
    return folder.finish(
        parts ->
            new Manifest(
                Manifest.FORMAT,
                clock.instant().truncatedTo(ChronoUnit.SECONDS),
                keys,
                entries,
                head,
                suppressions,
                suppressionsEnd,
                keyStore,
                personKeys,
                List.copyOf(wrappedUnder),
                parts));
  }

  private Map<String, List<String>> saveKeys() {
    Map<String, List<String>> ids = new TreeMap<>();
    for (Keys.Purpose purpose : Keys.Purpose.values()) {
      String name = Words.of(purpose);
      List<String> present = Keys.of(settings).summary(purpose).ids();
      ids.put(name, present);
      if (!deployment.keys().has(purpose)) {
        throw new Refusal(
            "A backup needs every key, and this host lacks "
                + name
                + ".key. Run it where the eraser runs.");
      }
      refuseIfLost(
          "keys",
          earlier != null && !present.containsAll(earlier.keys().getOrDefault(name, List.of())));
      String text = Uncheck.get(() -> Files.readString(settings.keys().resolve(name + ".key")));
      folder.add(Part.KEYS, new Text(name, text));
    }
    return ids;
  }

  // The eraser removes a request's ids after its last entry, so the entries are read again until
  // every request that they leave open had its ids read before.
  private void saveLedgerAndIds() {
    Ledger ledger = new Ledger(settings, clock, this::saveEntry);
    SealedIds sealedIds = new SealedIds(deployment);
    Map<String, Map<String, String>> files = new HashMap<>();
    ledger.refresh();
    List<RequestState> open = book.unfinished(Status::isPending);
    for (int round = 0;
        round < 10 && !open.stream().map(RequestState::id).allMatch(files::containsKey);
        round++) {
      open.forEach(state -> files.put(state.id(), sealedIds.stored(state.request())));
      ledger.refresh();
      open = book.unfinished(Status::isPending);
    }
    for (RequestState state : open) {
      files
          .computeIfAbsent(state.id(), id -> sealedIds.stored(state.request()))
          .forEach((name, text) -> folder.add(Part.SEALED, new Text(name, text)));
    }
    refuseIfLost(
        "ledger entries", earlier != null && earlier.ledgerEntries() != 0 && !followsEarlier);
  }

  private void saveEntry(Entry entry) {
    book.read(entry);
    entries = entry.header().sequence();
    head = entry.hash();
    followsEarlier |= earlier != null && earlier.ledgerHead().equals(head);
    folder.add(Part.LEDGER, entry.row());
  }

  private long saveSuppressions() {
    String topic = Topics.of(settings).suppressions();
    long end;
    try (Broker broker = Broker.open(settings)) {
      end = broker.ends(topic).map(ends -> ends.of(0)).orElse(0L);
      if (broker.starts(topic).filter(starts -> starts.of(0) > 0).isPresent()) {
        throw new Refusal(
            topic
                + " has lost its first records, so a backup would let erased people return. Run"
                + " 'lethe doctor'.");
      }
      broker.readSuppressions(
          0,
          end,
          suppression -> {
            folder.add(Part.SUPPRESSIONS, suppression);
            suppressions++;
          });
    }
    refuseIfLost("suppressions", earlier != null && suppressions < earlier.suppressions());
    return end;
  }

  // The receipts come first: one that counts a key which is saved here would hide that it is back.
  private KeyTables.@Nullable Head savePersonKeys() {
    try (PersonKeyStore store = new PersonKeyStore(settings.custody())) {
      KeyTables.Head before = earlier == null ? null : earlier.keyStore();
      if (store.wrapping().generations().isEmpty() && !store.exists()) {
        refuseIfLost("person keys", before != null);
        return null;
      }
      String id = store.open();
      refuseIfLost("person keys", before != null && !id.equals(before.id()));
      refuseIfLost("person keys", earlierFolder != null && earlierFolder.hasKeysBeyond(store));
      store
          .read(KeyTables::receipts)
          .forEach((receipt, keys) -> folder.add(Part.RECEIPTS, new Receipt(receipt, keys)));
      store.forEachPage(page -> page.forEach(this::savePersonKey));
      store.read(KeyTables::erasedIds).forEach(erased -> folder.add(Part.ERASED_KEYS, erased));
      KeyTables.Head last = store.read(KeyTables::head);
      wrappedUnder.add(last.generation());
      return last;
    }
  }

  private void savePersonKey(WrappedKey key) {
    folder.add(Part.PERSON_KEYS, key);
    if (!key.isMarker()) {
      wrappedUnder.add(key.generation());
      personKeys++;
    }
  }

  // A scheduled backup may well run after a loss, and before anyone has restored.
  private void refuseIfLost(String what, boolean lost) {
    if (lost) {
      throw new Refusal(
          "The backup in "
              + folder.place().parent()
              + " has "
              + what
              + " that this deployment lacks, so it is kept. Run 'lethe restore', or back up to"
              + " another place.");
    }
  }
}
