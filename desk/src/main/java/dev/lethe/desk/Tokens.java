package dev.lethe.desk;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.request.OpenLedger;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The desk's tokens. Each is a file beside the keys, named by its hash, so removing one revokes it
 * at once.
 */
public final class Tokens {
  private static final int FORMAT = 1;

  private record Stored(int format, String name, List<Role> roles, Instant madeAt) {}

  private final Path folder;

  public Tokens(Settings settings) {
    this.folder = settings.keys().resolve("desk-tokens");
  }

  /** Answers the token, which cannot be learnt again. */
  public String create(String name, Collection<Role> roles) {
    String owner = OpenLedger.requireName(name);
    String token = "lethe_" + HexFormat.of().formatHex(Hmac.randomSecret());
    Stored stored =
        new Stored(FORMAT, owner, roles.stream().distinct().sorted().toList(), Instant.now());
    try {
      DurableFiles.createSecret(folder.resolve(Hmac.sha256(token)), Json.write(stored));
    } catch (IOException failure) {
      throw new Refusal(
          "The token cannot be stored in " + folder + ". Check its permissions", failure);
    }
    return token;
  }

  /** Revokes every token of a name, and answers how many there were. */
  public int revoke(String name) {
    Predicate<Staff> isMeant = staff -> staff.name().equalsIgnoreCase(name.strip());
    List<Place> own =
        files().filter(file -> find(file.name()).filter(isMeant).isPresent()).toList();
    own.forEach(file -> Store.of(file).delete(file));
    return own.size();
  }

  /** Each token's name and roles. */
  public List<String> describe() {
    return files()
        .flatMap(file -> find(file.name()).stream())
        .map(staff -> staff.name() + ": " + staff.roleNames())
        .sorted()
        .toList();
  }

  private Stream<Place> files() {
    Place place = Place.of(folder);
    return Store.of(place).list(place).stream()
        .map(Store.Item::place)
        .filter(file -> file.name().matches("\\p{XDigit}{64}"));
  }

  // A token has 256 random bits, so a plain hash of it cannot be worked back.
  Optional<Staff> find(String hash) {
    Place file = Place.of(folder.resolve(hash));
    Optional<Stored> stored =
        Store.of(file).read(file).map(json -> Json.read(json, Stored.class, "A desk token"));
    if (stored.isPresent() && stored.get().format() > FORMAT) {
      throw new Refusal("A desk token was made by a newer Lethe. Upgrade this one.");
    }
    return stored.map(token -> new Staff(token.name(), Set.copyOf(token.roles()), null));
  }
}
