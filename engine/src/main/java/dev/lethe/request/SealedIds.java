package dev.lethe.request;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Keeps a request's ids and links, encrypted, until it is verified. Files are only ever added, so a
 * stale eraser cannot replace what its successor learnt with less.
 */
public final class SealedIds {
  private static final int FORMAT = 1;
  private static final String FIRST = "ids";

  /** One value of a link, and whose it is. */
  public record Link(SubjectRef subject, String name, String value) {
    @Override
    public String toString() {
      return "Link[hidden]";
    }
  }

  /**
   * What is sealed for one request.
   *
   * @param seed from which the stand-ins of its unlinked ids derive
   */
  public record Contents(int format, List<String> ids, String seed, Set<Link> links) {
    public Contents with(Set<Link> more) {
      return new Contents(format, ids, seed, Set.copyOf(Sets.union(links, more)));
    }

    @Override
    public String toString() {
      return "Contents[hidden]";
    }
  }

  private final Place home;
  private final Store store;
  private final Deployment deployment;

  public SealedIds(Deployment deployment) {
    this.home = Ledger.home(deployment.settings()).resolve("sealed");
    this.store = Store.of(home);
    this.deployment = deployment;
  }

  public void seal(Event.Accepted request, List<String> ids) {
    write(folder(request).resolve(FIRST), new Contents(FORMAT, ids, Hmac.randomHex(), Set.of()));
  }

  public void addLinks(Event.Accepted request, Set<Link> links) {
    write(
        folder(request).resolve("links-" + Hmac.randomHex()),
        new Contents(FORMAT, List.of(), "", links));
  }

  /** Empty once the ids have been removed. */
  public Optional<Contents> open(Event.Accepted request) {
    Place folder = folder(request);
    try {
      List<Place> files = store.list(folder).stream().map(Store.Item::place).toList();
      if (!files.contains(folder.resolve(FIRST))) {
        return Optional.empty();
      }
      Set<Link> links =
          files.stream()
              .filter(file -> file.name().startsWith("links-"))
              .flatMap(file -> read(file).links().stream())
              .collect(toSet());
      Contents first = read(folder.resolve(FIRST));
      return Optional.of(new Contents(FORMAT, first.ids(), first.seed(), links));
    } catch (UncheckedIOException failure) {
      throw new Refusal("The sealed ids in " + folder + " cannot be read", failure);
    }
  }

  /** A request's files as they are stored, by their paths under {@code _lethe/sealed}. */
  public Map<String, String> stored(Event.Accepted request) {
    Map<String, String> files = new TreeMap<>();
    store.list(folder(request)).stream()
        .map(Store.Item::place)
        .filter(file -> !file.name().startsWith("."))
        .forEach(file -> store.read(file).ifPresent(text -> files.put(home.wayTo(file), text)));
    return files;
  }

  /** Puts back one such file, if it is missing. */
  public void restore(String path, String text) {
    if (!path.matches("\\p{XDigit}{32}/[a-z0-9-]+")) {
      throw new Refusal(
          "The backup names a file of sealed ids that Lethe cannot have written. Use another"
              + " backup.");
    }
    store.create(home.resolve(path), text);
  }

  public void remove(Event.Accepted request) {
    remove(folder(request));
  }

  /**
   * Removes what a crash left behind. Recent folders stay: their requests may be on their way in.
   */
  public void sweep(List<Event.Accepted> pending, Instant olderThan) {
    Set<Place> needed = pending.stream().map(this::folder).collect(toSet());
    for (Store.Item folder : store.list(home)) {
      if (!needed.contains(folder.place())
          && Stream.concat(Stream.of(folder), store.list(folder.place()).stream())
              .allMatch(item -> item.written().isBefore(olderThan))) {
        remove(folder.place());
      }
    }
  }

  private void remove(Place folder) {
    try {
      store.destroy(folder);
    } catch (UncheckedIOException failure) {
      throw new Refusal("The sealed ids in " + folder + " cannot be removed", failure);
    }
  }

  private void write(Place file, Contents contents) {
    try {
      store.create(file, deployment.keys().sealing().encrypt(Json.write(contents)));
    } catch (UncheckedIOException failure) {
      throw new Refusal("Ids cannot be sealed in " + home, failure);
    }
  }

  /** Another process may have sealed it under a key that was added after this one read them. */
  public static Optional<String> unseal(Deployment deployment, String sealed) {
    return deployment
        .keys()
        .sealing()
        .decrypt(sealed)
        .or(() -> Keys.of(deployment.settings()).sealing().decrypt(sealed));
  }

  private Contents read(Place file) {
    String sealed =
        store.read(file).orElseThrow(() -> new Refusal("The sealed ids were removed meanwhile."));
    Optional<String> json = unseal(deployment, sealed);
    if (json.isEmpty()) {
      throw new Refusal(
          "The sealed ids were written under another key. Restore sealing.key from your backup.");
    }

    Contents contents = Json.read(json.get(), Contents.class, "A file of sealed ids");
    if (contents.format() > FORMAT) {
      throw new Refusal("The ids were sealed by a newer Lethe. Upgrade this one.");
    }
    return contents;
  }

  // With the subjects in the name, ids that were sealed and never accepted cannot pass for those
  // of another request under the same id.
  private Place folder(Event.Accepted request) {
    return home.resolve(request.fingerprint());
  }
}
