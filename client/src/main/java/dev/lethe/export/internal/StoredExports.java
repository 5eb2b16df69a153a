package dev.lethe.export.internal;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Ledger;
import dev.lethe.request.RequestBook;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import dev.lethe.subject.SubjectRef;
import dev.lethe.text.Json;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The zips that the desk has made, encrypted under the sealing key until they expire or their
 * person is erased.
 */
public final class StoredExports {
  public static final int FORMAT = 1;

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
  private final Keys keys;

  public StoredExports(Settings settings) {
    this.home = Ledger.home(settings).resolve("exports");
    this.keys = Keys.of(settings);
  }

  /** The description goes first, so that a crash leaves no content that a sweep cannot judge. */
  public void keep(Stored about, byte[] zip) {
    if (zip.length > MOST_BYTES) {
      throw new Refusal(
          "The export is over the desk's limit of 32 MiB. Make it with 'lethe export'.");
    }
    Place folder = home.resolve(about.exportId());
    Store.of(home).create(folder.resolve("about"), Json.write(about));
    Store.of(home)
        .create(
            folder.resolve("zip"), keys.sealing().encrypt(Base64.getEncoder().encodeToString(zip)));
    // A sweep may have come between the two.
    if (find(about.exportId()).isEmpty()) {
      Store.of(home).destroy(folder);
    }
  }

  public List<Stored> list() {
    return Store.of(home).list(home).stream()
        .flatMap(folder -> readable(folder.place().name()).stream())
        .sorted(Comparator.comparing(Stored::madeAt).reversed())
        .toList();
  }

  // One that is damaged must not keep the others from going. Nothing says whose it is, so it goes
  // too.
  private Optional<Stored> readable(String exportId) {
    try {
      return find(exportId);
    } catch (Newer newer) {
      return Optional.empty();
    } catch (Refusal damaged) {
      Store.of(home).destroy(home.resolve(exportId));
      return Optional.empty();
    }
  }

  private static final class Newer extends Refusal {
    private static final long serialVersionUID = 1;

    Newer() {
      super("An export was stored by a newer Lethe. Upgrade this one.");
    }
  }

  public Optional<Stored> find(String exportId) {
    Optional<Stored> found =
        Optional.of(exportId)
            .filter(id -> id.matches("x\\p{XDigit}{16}"))
            .flatMap(id -> Store.of(home).read(home.resolve(id).resolve("about")))
            .map(json -> Json.read(json, Stored.class, "A stored export"));
    if (found.filter(stored -> stored.format() > FORMAT).isPresent()) {
      throw new Newer();
    }
    return found;
  }

  public Optional<byte[]> zip(Stored stored) {
    return Store.of(home)
        .read(home.resolve(stored.exportId()).resolve("zip"))
        .flatMap(keys.sealing()::decrypt)
        .map(Base64.getDecoder()::decode);
  }

  /**
   * Whether it has expired, or an erasure of its person has begun or been applied since it was
   * made.
   */
  public static boolean mustGo(Stored stored, RequestBook book, Instant now) {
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
  public void sweep(RequestBook book, Instant now) {
    try {
      list().stream()
          .filter(stored -> mustGo(stored, book, now))
          .forEach(stored -> Store.of(home).destroy(home.resolve(stored.exportId())));
    } catch (Refusal | UncheckedIOException failure) {
      LoggerFactory.getLogger(StoredExports.class)
          .warn("The stored exports could not be swept: {}", Faults.describe(failure));
    }
  }
}
