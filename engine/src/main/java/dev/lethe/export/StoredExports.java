package dev.lethe.export;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Ledger;
import dev.lethe.request.LedgerState;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import dev.lethe.subject.SubjectRef;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The zips that the desk has made, encrypted under the sealing key until they expire or their
 * person is erased.
 */
public final class StoredExports {
  public static final int FORMAT = 1;

  private static final Logger LOG = LoggerFactory.getLogger(StoredExports.class);
  private static final int MOST_BYTES = 32 << 20;

  /** What is known of one, without its content. */
  public record Stored(
      int format,
      String exportId,
      String caseRef,
      String by,
      List<SubjectRef> subjects,
      Map<String, Integer> tables,
      List<String> problems,
      Instant madeAt,
      Instant expiresAt) {}

  private final Place home;
  private final Store store;
  private final Keys keys;
  private final Set<String> reported = ConcurrentHashMap.newKeySet();

  public StoredExports(Settings settings) {
    this.home = Ledger.home(settings).resolve("exports");
    this.store = Store.of(home);
    this.keys = Keys.of(settings);
  }

  /** The description goes first, so that a crash leaves no content that a sweep cannot judge. */
  public void keep(Stored about, byte[] zip) {
    if (zip.length > MOST_BYTES) {
      throw new Refusal(
          "The export is over the desk's limit of 32 MiB. Make it with 'lethe export'.");
    }
    Place folder = home.resolve(about.exportId());
    store.create(folder.resolve("about"), Json.write(about));
    store.create(
        folder.resolve("zip"), keys.sealing().encrypt(Base64.getEncoder().encodeToString(zip)));
    // A sweep may have come between the two.
    if (find(about.exportId()).isEmpty()) {
      store.destroy(folder);
    }
  }

  /** Those that can be read, newest first. It changes nothing. */
  public List<Stored> list() {
    return readable(problem -> {}).stream()
        .sorted(Comparator.comparing(Stored::madeAt).reversed())
        .toList();
  }

  /** A sentence for each export that cannot be read, and so cannot go with its person's erasure. */
  public List<String> unreadable() {
    List<String> problems = new ArrayList<>();
    readable(problems::add);
    return problems;
  }

  private List<Stored> readable(Consumer<String> unreadable) {
    List<Stored> found = new ArrayList<>();
    for (Store.Item item : store.list(home)) {
      try {
        find(item.place().name()).ifPresent(found::add);
      } catch (Refusal | UncheckedIOException failure) {
        unreadable.accept(
            "Nothing says whose export "
                + item.place()
                + " is, so no erasure removes it. Mend or delete that folder. "
                + Faults.describe(failure));
      }
    }
    return found;
  }

  public Optional<Stored> find(String exportId) {
    if (!exportId.matches("x\\p{XDigit}{16}")) {
      return Optional.empty();
    }
    return store.read(home.resolve(exportId).resolve("about")).map(json -> parse(json, exportId));
  }

  private static Stored parse(String json, String exportId) {
    Stored stored = Json.read(json, Stored.class, "A stored export");
    if (stored.format() > FORMAT) {
      throw new Refusal("An export was stored by a newer Lethe. Upgrade this one.");
    }

    // JSON that parses can still lack any field.
    if (!exportId.equals(stored.exportId())
        || ObjectUtils.anyNull(stored.subjects(), stored.madeAt(), stored.expiresAt())) {
      throw new Refusal("A stored export's description is damaged.");
    }
    return stored;
  }

  public Optional<byte[]> zip(Stored stored) {
    return store
        .read(home.resolve(stored.exportId()).resolve("zip"))
        .flatMap(keys.sealing()::decrypt)
        .map(Base64.getDecoder()::decode);
  }

  /**
   * Whether it has expired, or an erasure of its person has begun or been applied since it was
   * made.
   */
  public static boolean mustGo(Stored stored, LedgerState book, Instant now) {
    return !now.isBefore(stored.expiresAt())
        || stored.subjects().stream()
            .flatMap(subject -> book.lastErasure(subject).stream())
            .flatMap(
                erasure ->
                    Stream.concat(
                        erasure.appliedAt().stream(),
                        Stream.ofNullable(erasure.decisions().begunAt())))
            .anyMatch(stored.madeAt()::isBefore);
  }

  /**
   * A failure is only logged, since an export must not stop an erasure. The next sweep tries again.
   */
  public void sweep(LedgerState book, Instant now) {
    try {
      List<String> problems = new ArrayList<>();
      for (Stored stored : readable(problems::add)) {
        if (mustGo(stored, book, now)) {
          store.destroy(home.resolve(stored.exportId()));
        }
      }
      problems.stream().filter(reported::add).forEach(problem -> LOG.warn("{}", problem));
    } catch (Refusal | UncheckedIOException failure) {
      LOG.warn("The stored exports could not be swept: {}", Faults.describe(failure));
    }
  }
}
