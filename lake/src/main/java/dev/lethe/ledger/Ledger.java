package dev.lethe.ledger;

import dev.lethe.fault.Refusal;
import dev.lethe.keys.Hmac;
import dev.lethe.keys.Keys;
import dev.lethe.keys.Signer;
import dev.lethe.lake.Append;
import dev.lethe.lake.CommitConflict;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableScan;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads and appends the ledger, a Delta table at {@code <lake>/_lethe/ledger}. An append lands at
 * exactly the next version, so whatever it was decided on was the whole story.
 */
public final class Ledger {
  private static final String SEQUENCE = "sequence";
  private static final StructType SCHEMA =
      new StructType()
          .add(SEQUENCE, LongType.LONG)
          .add("entry", StringType.STRING)
          .add("hash", StringType.STRING)
          .add("signature", StringType.STRING);

  /** A row of the table, not yet believed. */
  public record Stored(long sequence, String entry, String hash, String signature) {}

  private final LakeTable table;
  private final Keys keys;
  private final Clock clock;
  private Consumer<Entry> reader;
  private final TrustedKeys trusted;
  private boolean checksSignatures = true;
  private boolean verified = true;
  private @Nullable Signer signer;
  private long version = -1;
  private long sequence;
  private String head = Entry.START;
  private @Nullable String evidenceKey;

  /** The reader gets every entry once, in order, and only after its signature has been checked. */
  public Ledger(Settings settings, Clock clock, Consumer<Entry> reader) {
    this.table = new LakeTable(folder(settings));
    this.keys = new Keys(settings.keys());
    this.clock = clock;
    this.reader = reader;
    this.trusted = new TrustedKeys(keys, table.folder());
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

  /** Every row as it now stands, in order, for checking. */
  public static List<Stored> stored(Settings settings) {
    return stored(new LakeTable(folder(settings)));
  }

  private static List<Stored> stored(LakeTable table) {
    return table
        .latest()
        .map(snapshot -> rows(snapshot, TableScan.files(snapshot)))
        .orElse(List.of());
  }

  /** Adds a reader, who first gets the entries that have been read already. */
  public synchronized void alsoTell(Consumer<Entry> another) {
    if (sequence > 0) {
      long read = sequence;
      stored(table).stream()
          .limit(read)
          .forEach(row -> another.accept(Entry.parse(row.entry(), row.hash(), row.signature())));
    }
    reader = reader.andThen(another);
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
      Optional<Snapshot> snapshot = latest();
      requireSameKey();
      List<Entry> entries = chain(decide.get());
      if (entries.isEmpty()) {
        return;
      }
      if (snapshot.isEmpty()) {
        table.create(
            SCHEMA,
            List.of(),
            Map.of("delta.appendOnly", "true", "delta.checkpointInterval", "50"));
      } else if (commit(snapshot.get(), entries)) {
        return;
      }
    }
  }

  private boolean commit(Snapshot on, List<Entry> entries) {
    try {
      new Append(table, on, entries.stream().map(Ledger::row).toList(), List.of(SEQUENCE))
          .commit(Map.of());
    } catch (CommitConflict lost) {
      return false;
    }
    entries.forEach(this::take);
    version = on.getVersion() + 1;
    return true;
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

  private Optional<Snapshot> latest() {
    Optional<Snapshot> latest = table.latest();
    long found = latest.map(Snapshot::getVersion).orElse(-1L);
    if (found < version) {
      throw damaged("has lost entries");
    }
    if (found > version) {
      List<Entry> entries =
          following(
              rows(latest.orElseThrow(), TableScan.filesAbove(latest.get(), SEQUENCE, sequence)));
      verify(entries);
      entries.forEach(this::take);
      version = found;
    }
    return latest;
  }

  private List<Entry> following(List<Stored> rows) {
    List<Entry> entries = new ArrayList<>();
    String previous = head;
    for (Stored row : rows) {
      if (row.sequence() > sequence) {
        Entry entry = Entry.parse(row.entry(), row.hash(), row.signature());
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
              + table.folder()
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
    reader.accept(entry);
  }

  private Refusal damaged(String how) {
    return new Refusal(
        "The ledger at " + table.folder() + " " + how + ". Restore it from your backup.");
  }

  private static List<Stored> rows(Snapshot snapshot, List<TableScan.DataFile> files) {
    TableScan scan = new TableScan(snapshot, SCHEMA.fieldNames());
    List<Stored> rows = new ArrayList<>();
    files.forEach(file -> scan.read(file, row -> rows.add(stored(row))));
    rows.sort(Comparator.comparingLong(Stored::sequence));
    return rows;
  }

  private static Stored stored(Map<String, @Nullable Object> row) {
    return new Stored(
        row.get(SEQUENCE) instanceof Long number ? number : 0,
        String.valueOf(row.get("entry")),
        String.valueOf(row.get("hash")),
        String.valueOf(row.get("signature")));
  }

  private static Map<String, @Nullable Object> row(Entry entry) {
    return Map.of(
        SEQUENCE,
        entry.header().sequence(),
        "entry",
        entry.signed(),
        "hash",
        entry.hash(),
        "signature",
        entry.signature());
  }
}
