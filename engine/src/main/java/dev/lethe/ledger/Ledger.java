package dev.lethe.ledger;

import static java.util.Objects.requireNonNull;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Keys;
import dev.lethe.keys.Signer;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.RowLog;
import dev.lethe.store.Store;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads and appends the ledger, a table at {@code <lake>/_lethe/ledger}. An append lands at exactly
 * the next version, so whatever it was decided on was the whole story.
 */
public final class Ledger {

  private final Place folder;
  private final RowLog table;
  private final Keys keys;
  private final Clock clock;
  private final Consumer<Entry> reader;
  private final TrustedKeys trusted;
  private @Nullable Predicate<LedgerSnapshot> restore;
  private boolean checksSignatures = true;
  private boolean verified = true;
  private boolean missedAnEntry;
  private @Nullable Signer signer;
  private long version = -1;
  private long sequence;
  private String head = Entry.START;
  private @Nullable String evidenceKey;

  /** The reader gets every entry once, in order, and only after its signature has been checked. */
  public Ledger(Settings settings, Clock clock, Consumer<Entry> reader) {
    this.folder = folder(settings);
    this.table = RowLog.at(folder);
    this.keys = Keys.of(settings);
    this.clock = clock;
    this.reader = reader;
    this.trusted = new TrustedKeys(keys, folder);
  }

  /** Checks only the chain. What is appended through this vouches for all that comes before. */
  public static Ledger asItStands(Settings settings, Clock clock, Consumer<Entry> reader) {
    Ledger ledger = new Ledger(settings, clock, reader);
    ledger.checksSignatures = false;
    return ledger;
  }

  /**
   * False where this host had no public key for what it has read. Such entries may only be shown.
   */
  public synchronized boolean isVerified() {
    return verified;
  }

  /** Where Lethe keeps its own files in the lake. */
  public static Place home(Settings settings) {
    return settings.lake().resolve("_lethe");
  }

  /** For {@code init}, which must work before a bucket can be reached. */
  public static boolean mayExist(Settings settings) {
    return !home(settings).isLocal() || Store.of(home(settings)).has(home(settings));
  }

  private static Place folder(Settings settings) {
    return home(settings).resolve("ledger");
  }

  /** Passes on every row as it now stands, in order, for checking. */
  public static void eachStored(Settings settings, Consumer<RowLog.Row> action) {
    RowLog.at(folder(settings)).forEach(action);
  }

  /**
   * Lets the first read skip the entries that a signed snapshot covers, if {@code restore} takes in
   * that snapshot and answers true.
   */
  public synchronized void startFromSnapshot(Predicate<LedgerSnapshot> restore) {
    this.restore = restore;
  }

  /**
   * Of the entries that a snapshot covers, the reader gets only those that holds and lifts depend
   * on.
   */
  public Ledger forHoldsAndLifts() {
    startFromSnapshot(
        snapshot -> {
          snapshot.standing().forEach(reader);
          return true;
        });
    return this;
  }

  /** Begins a snapshot of what has been read so far, which must have been verified. */
  public synchronized LedgerSnapshot.Writer beginSnapshot() {
    if (!verified || !checksSignatures || missedAnEntry) {
      throw new IllegalStateException("A snapshot would vouch for entries that were not verified");
    }
    return new LedgerSnapshot.Writer(
        folder,
        new LedgerSnapshot.Point(sequence, head, version, requireNonNull(evidenceKey)),
        keys.signer(),
        clock);
  }

  /** How many commits the ledger's table has had. */
  public synchronized long version() {
    return version;
  }

  /** How many entries have been read. */
  public synchronized long size() {
    return sequence;
  }

  /** Reads what others have appended. */
  public synchronized void refresh() {
    latest();
  }

  /** Refuses to go on under another evidence key: holds and plans would match nobody. */
  public synchronized void requireSameKey() {
    if (evidenceKey != null && !evidenceKey.equals(keys.evidence().fingerprint())) {
      throw new Refusal(
          "The ledger was written under another evidence key. Restore evidence.key from your"
              + " backup.");
    }
  }

  /**
   * Appends what {@code decide} answers. After a lost race it reads what it missed and asks again.
   */
  public synchronized void append(Supplier<List<? extends Event>> decide) {
    while (true) {
      latest();
      requireSameKey();
      List<Entry> entries = chain(decide.get());
      if (entries.isEmpty()) {
        return;
      }
      if (version < 0) {
        table.create();
      } else if (table.append(version + 1, entries.stream().map(Entry::row).toList())) {
        entries.forEach(this::take);
        version++;
        return;
      }
    }
  }

  /** Appends those of a backup's rows that follow the last entry, once they are verified. */
  public synchronized void extend(List<RowLog.Row> rows) {
    while (true) {
      latest();
      List<Entry> entries = following(rows);
      verify(entries);
      if (entries.isEmpty()) {
        return;
      }
      trusted.publish(keys.signer());
      if (version < 0) {
        table.create();
      } else {
        table.append(version + 1, entries.stream().map(Entry::row).toList());
      }
    }
  }

  private List<Entry> chain(List<? extends Event> events) {
    if (signer == null) {
      trusted.publish(keys.signer());
      signer = keys.signer();
    }
    Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
    List<Entry> entries = new ArrayList<>();
    String previous = head;
    for (Event event : events) {
      Entry.Header header =
          new Entry.Header(
              Entry.FORMAT,
              sequence + entries.size() + 1,
              previous,
              Hmac.randomHex(),
              now,
              signer.keyId(),
              keys.evidence().fingerprint(),
              true);
      Entry entry = Entry.sign(header, event, signer);
      entries.add(entry);
      previous = entry.hash();
    }
    return entries;
  }

  private void latest() {
    if (missedAnEntry) {
      throw new Refusal(
          "An entry of the ledger could not be taken in, so the ledger must be opened again.");
    }
    if (restore != null && version < 0) {
      skipToSnapshot(restore);
    }
    RowLog.Tail tail = table.after(version, sequence);
    if (tail.version() < version) {
      throw damaged("has lost entries");
    }
    if (tail.version() > version) {
      List<Entry> entries = following(tail.rows());
      verify(entries);
      entries.forEach(this::take);
      version = tail.version();
    }
  }

  // A ledger that was restored from a backup may be behind its snapshot, or have gone another way.
  private void skipToSnapshot(Predicate<LedgerSnapshot> taker) {
    LedgerSnapshot.newest(folder, trusted)
        .filter(snapshot -> table.endsWith(snapshot.point().version(), snapshot.point().head()))
        .filter(taker)
        .map(LedgerSnapshot::point)
        .ifPresent(
            point -> {
              version = point.version();
              sequence = point.sequence();
              head = point.head();
              evidenceKey = point.evidenceKey();
            });
  }

  private List<Entry> following(List<RowLog.Row> rows) {
    List<Entry> entries = new ArrayList<>();
    String previous = head;
    for (RowLog.Row row : rows) {
      if (row.sequence() > sequence) {
        Entry entry = Entry.of(row);
        if (!previous.equals(entry.header().previous())
            || !Hmac.sha256(entry.signed()).equals(entry.hash())) {
          throw damaged("breaks at entry " + (sequence + entries.size() + 1));
        }
        entries.add(entry);
        previous = entry.hash();
      }
    }
    return entries;
  }

  // Newest first: an entry signs the hash before it, so a checked one answers for all the rest.
  private void verify(List<Entry> entries) {
    if (entries.isEmpty() || !checksSignatures || !trusted.canVerify()) {
      verified &= entries.isEmpty();
      return;
    }
    String firstFault = null;
    for (int i = entries.size() - 1; i >= 0; i--) {
      Optional<String> fault = trusted.fault(entries.get(i));
      if (fault.isPresent()) {
        firstFault = "cannot be trusted: entry " + (sequence + i + 1) + " " + fault.get();
      } else if (entries.get(i).header().checked()) {
        verified |= firstFault == null;
        break;
      }
    }
    if (firstFault != null) {
      throw new Refusal(
          "The ledger at "
              + folder
              + " "
              + firstFault
              + ". Restore the ledger or signing.key from your backup, or see 'lethe evidence"
              + " accept'.");
    }
  }

  private void take(Entry entry) {
    sequence = entry.header().sequence();
    head = entry.hash();
    evidenceKey = entry.header().evidenceKey();
    missedAnEntry = true;
    reader.accept(entry);
    missedAnEntry = false;
  }

  private Refusal damaged(String how) {
    return new Refusal("The ledger at " + folder + " " + how + ". Restore it from your backup.");
  }
}
