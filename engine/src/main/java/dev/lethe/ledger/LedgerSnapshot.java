package dev.lethe.ledger;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Signer;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * What the ledger's entries add up to at one point, signed by the eraser that had read them. It
 * lets a reader skip those entries, and may be deleted at any time. Its parts are files that are
 * named after their hashes, so one signature covers them all, and a later snapshot writes only
 * those that changed.
 */
public final class LedgerSnapshot {
  private static final int FORMAT = 1;
  private static final String KIND = "snapshot";

  /** An unused part is kept this long, since other processes may be reading an older snapshot. */
  private static final Duration GRACE = Duration.ofDays(1);

  /**
   * The entry after which it was taken, and the version of the ledger's table that this entry
   * ended.
   */
  public record Point(long sequence, String head, long version, String evidenceKey) {}

  /**
   * What is signed.
   *
   * @param standing the part that repeats the entries on which holds and lifts depend
   * @param state the part that has all else, or names the parts that do
   */
  private record Manifest(
      String kind, int format, String keyId, Point point, String standing, String state) {}

  private record Signed(String signed, String signature) {}

  private record Standing(List<Signed> entries) {}

  private final Place folder;
  private final Point point;
  private final String standing;
  private final String state;

  private LedgerSnapshot(Place folder, Manifest manifest) {
    this.folder = folder;
    this.point = manifest.point();
    this.standing = text(manifest.standing());
    this.state = text(manifest.state());
  }

  private static Place folder(Place ledger) {
    return ledger.resolve("_snapshot");
  }

  /** Empty if there is none that one of the keys has signed. */
  static Optional<LedgerSnapshot> newest(Place ledger, TrustedKeys keys) {
    Place folder = folder(ledger);
    try {
      return Store.of(folder)
          .read(folder.resolve("newest.json"))
          .flatMap(text -> verified(parse(text, Signed.class), keys))
          .map(manifest -> new LedgerSnapshot(folder, manifest));
    } catch (Refusal damaged) {
      LoggerFactory.getLogger(LedgerSnapshot.class)
          .warn("The whole ledger is read: {}", Faults.describe(damaged));
      return Optional.empty();
    }
  }

  private static Optional<Manifest> verified(Signed file, TrustedKeys keys) {
    Manifest manifest = parse(String.valueOf(file.signed()), Manifest.class);
    if (!KIND.equals(manifest.kind()) || manifest.format() != FORMAT) {
      return Optional.empty();
    }
    return keys.find(manifest.keyId())
        .filter(key -> key.verifies(file.signed(), String.valueOf(file.signature())))
        .map(key -> manifest);
  }

  public Point point() {
    return point;
  }

  public <T> T state(Class<T> type) {
    return parse(state, type);
  }

  /** The entries that it repeats, since holds and lifts depend on them. */
  public List<Entry> standing() {
    return parse(standing, Standing.class).entries().stream()
        .map(entry -> Entry.parse(entry.signed(), Hmac.sha256(entry.signed()), entry.signature()))
        .toList();
  }

  public <T> T part(String hash, Class<T> type) {
    return parse(text(hash), type);
  }

  private static <T> T parse(String text, Class<T> type) {
    return Json.read(text, type, "The ledger's snapshot");
  }

  private String text(String hash) {
    Optional<String> text =
        Store.of(folder)
            .read(folder.resolve(hash))
            .filter(found -> Hmac.sha256(found).equals(hash));
    if (text.isEmpty()) {
      throw new Refusal(
          "A part of the ledger's snapshot is missing or damaged. If that lasts, delete "
              + folder
              + ". Nothing is lost by that, and the eraser writes it again.");
    }
    return text.get();
  }

  /** Writes the parts of a new snapshot, and then makes it the newest. */
  public static final class Writer {
    private final Place folder;
    private final Store store;
    private final Point point;
    private final Signer signer;
    private final Clock clock;
    private final Set<String> used = new HashSet<>();

    Writer(Place ledger, Point point, Signer signer, Clock clock) {
      this.folder = folder(ledger);
      this.store = Store.of(folder);
      this.point = point;
      this.signer = signer;
      this.clock = clock;
    }

    /** Stores a part, and answers the hash by which it is read. */
    public String write(Object part) {
      String text = Json.write(part);
      String hash = Hmac.sha256(text);
      store.replace(folder.resolve(hash), text);
      used.add(hash);
      return hash;
    }

    /** Says that the new snapshot shares these parts with the one before it. */
    public void keep(Collection<String> hashes) {
      used.addAll(hashes);
    }

    /** False, with nothing published, if a shared part has been deleted. */
    public boolean publish(List<Entry> standing, Object state) {
      List<Signed> entries =
          standing.stream().map(entry -> new Signed(entry.signed(), entry.signature())).toList();
      Manifest manifest =
          new Manifest(
              KIND, FORMAT, signer.keyId(), point, write(new Standing(entries)), write(state));
      Map<String, Store.Item> files =
          Maps.uniqueIndex(store.list(folder), file -> file.place().name());
      if (!files.keySet().containsAll(used)) {
        return false;
      }

      String signed = Json.write(manifest);
      store.replace(
          folder.resolve("newest.json"),
          Json.write(new Signed(signed, signer.sign(signed))) + "\n");
      retire(files);
      return true;
    }

    /**
     * An unused part gets an empty file beside it, whose age says for how long it has been unused.
     */
    private void retire(Map<String, Store.Item> files) {
      Instant stale = clock.instant().minus(GRACE);
      for (String part : Sets.filter(files.keySet(), name -> name.matches("\\p{XDigit}{64}"))) {
        Store.Item mark = files.get(part + ".unused");
        if (mark == null && !used.contains(part)) {
          store.replace(folder.resolve(part + ".unused"), "");
        } else if (mark != null && used.contains(part)) {
          store.destroy(mark.place());
        } else if (mark != null && mark.written().isBefore(stale)) {
          store.destroy(folder.resolve(part));
          store.destroy(mark.place());
        }
      }
    }
  }
}
