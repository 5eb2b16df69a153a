package dev.lethe.suppression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.DigestTable;
import dev.lethe.keys.SipHash;
import dev.lethe.subject.Hints;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everyone who is suppressed, in memory. Safe to share between threads. */
public final class SuppressionIndex implements SubjectMatcher {
  /** Addresses and numbers pass to other people, so a link spares the records from after this. */
  public static final Duration LINK_LIFE = Duration.ofDays(365);

  private final Hmac key;
  private final String fingerprint;
  private final Clock clock;
  private final DigestTable records = new DigestTable();

  /** The further records of a digest that several people have, as they do a shared address. */
  private final Map<String, List<Integer>> sharers = new HashMap<>();

  private long[] subjects = new long[16];
  private long[] times = new long[16];
  private volatile int size;
  private volatile long oldest = Long.MAX_VALUE;
  private final SipHash hinter;
  private final Hints hints = new Hints();
  private volatile boolean lacksHints;

  public SuppressionIndex(Hmac key, Clock clock) {
    this.key = key;
    this.fingerprint = key.fingerprint();
    this.clock = clock;
    this.hinter = Suppression.hinter(key);
  }

  public synchronized void add(Suppression suppression) {
    if (suppression.format() != Suppression.FORMAT) {
      throw new Refusal("A suppression has a format that this Lethe does not know. Upgrade it.");
    }
    if (!fingerprint.equals(suppression.key())) {
      throw new Refusal(
          "The suppressions were written under another suppression key, so nobody would be"
              + " recognised. Restore suppression.key from your backup.");
    }
    if (suppression.lift()) {
      return;
    }
    int record = size;
    if (record == subjects.length) {
      subjects = Arrays.copyOf(subjects, record + record / 2);
      times = Arrays.copyOf(times, subjects.length);
    }
    subjects[record] = suppression.subject().bits();
    times[record] = suppression.at().getEpochSecond();
    oldest = Math.min(oldest, times[record]);
    suppression.digests().forEach(digest -> enter(digest.toLowerCase(Locale.ROOT), record));
    List<Integer> given = suppression.hints();
    if (given == null || given.size() != suppression.digests().size()) {
      lacksHints = true;
    } else {
      given.forEach(hints::add);
    }
    size = record + 1;
  }

  // Anyone who can write to the topic can copy a digest, so no record takes one from another.
  private void enter(String digest, int record) {
    long high = HexFormat.fromHexDigitsToLong(digest, 0, 16);
    int low = HexFormat.fromHexDigits(digest, 16, 24);
    int first = records.get(high, low);
    if (first == DigestTable.ABSENT
        || (subjects[first] == subjects[record] && times[first] <= times[record])) {
      records.put(high, low, record);
    } else if (subjects[first] != subjects[record]) {
      sharers.computeIfAbsent(digest, key -> new ArrayList<>()).add(record);
    }
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public synchronized boolean knowsAll(Collection<SubjectRef> people) {
    long[] known = Arrays.stream(subjects, 0, size).sorted().toArray();
    return people.stream().allMatch(person -> Arrays.binarySearch(known, person.bits()) >= 0);
  }

  @Override
  public boolean mayOwn(byte[] text, int start, int length) {
    return lacksHints || hints.contains((int) hinter.hash(text, start, length));
  }

  @Override
  public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
    byte[] text = term.text().getBytes(UTF_8);
    if (!mayOwn(text, 0, text.length)) {
      return List.of();
    }
    byte[] digest = Suppression.digest(key, term);
    synchronized (this) {
      return recordsOf(digest)
          .filter(one -> !isAfterExpiry(one, term, rowTime))
          .map(one -> new SubjectRef(subjects[one]))
          .distinct()
          .toList();
    }
  }

  /** Everyone who was ever suppressed under the digest that begins with these bytes. */
  public synchronized List<SubjectRef> everOwning(byte[] digest) {
    return recordsOf(digest).map(record -> new SubjectRef(subjects[record])).distinct().toList();
  }

  private Stream<Integer> recordsOf(byte[] digest) {
    ByteBuffer bits = ByteBuffer.wrap(digest);
    int first = records.get(bits.getLong(), bits.getInt());
    return first == DigestTable.ABSENT
        ? Stream.empty()
        : Stream.concat(
            Stream.of(first),
            sharers
                .getOrDefault(
                    HexFormat.of().formatHex(digest, 0, Suppression.DIGEST_BYTES), List.of())
                .stream());
  }

  /** Whether a term is a link that is suppressed only in records from some time in the past. */
  public boolean hasExpired(Term term) {
    byte[] text = term.text().getBytes(UTF_8);
    if (!hasExpiredLinks() || !mayOwn(text, 0, text.length)) {
      return false;
    }
    byte[] digest = Suppression.digest(key, term);
    synchronized (this) {
      return recordsOf(digest).anyMatch(record -> isAfterExpiry(record, term, null));
    }
  }

  /** False only if no link is old enough for a record's age to matter. */
  public boolean hasExpiredLinks() {
    return clock.millis() / 1000 - LINK_LIFE.toSeconds() >= oldest;
  }

  // A record that is dated in the future does not bring the expiry forward.
  private boolean isAfterExpiry(int record, Term term, @Nullable Instant rowTime) {
    Instant expiry =
        Instant.ofEpochSecond(
            Math.min(times[record] + LINK_LIFE.toSeconds(), Instant.MAX.getEpochSecond()));
    return !term.kind().isEmpty()
        && clock.instant().isAfter(expiry)
        && Suppression.spares(expiry, rowTime);
  }
}
