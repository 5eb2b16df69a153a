package dev.lethe.settings;

import dev.lethe.yaml.Yaml;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The sections {@code person_keys} and {@code kms}. It holds secrets, so it never prints.
 *
 * @param folder the store of person keys, unless there is a database
 * @param wrapping the folder of the keys that wrap person keys
 */
public record KeySettings(Path folder, Optional<Database> database, Path wrapping, Kms kms) {
  private static final Pattern POSTGRES =
      Pattern.compile("jdbc:postgresql://[^/@?\\s]+/[^/?\\s]+(\\?\\S*)?");
  private static final Pattern AWS =
      Pattern.compile("aws-kms://arn:aws[a-z-]*:kms:[a-z0-9-]+:\\d{12}:key/[A-Za-z0-9-]+");
  private static final Pattern VAULT =
      Pattern.compile(
          "hcvault(\\+http)?://([\\w.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?(/[\\w.-]+)+/keys/[\\w.-]+");

  /** A PostgreSQL database. Its URL can hold a password. */
  public record Database(String url, Optional<String> user, Optional<String> password) {
    @Override
    public String toString() {
      return "Database[hidden]";
    }
  }

  /**
   * Keys in a key management service. The first of a list wraps, and any of them may unwrap.
   *
   * @param uris those for the key files; none without a KMS
   * @param wrappingUris those that only the wrapping key lies under, if it has any of its own
   */
  public record Kms(
      List<String> uris,
      List<String> wrappingUris,
      Optional<String> token,
      Optional<Path> authorities) {
    public static final Kms NONE =
        new Kms(List.of(), List.of(), Optional.empty(), Optional.empty());

    @Override
    public String toString() {
      return "Kms" + uris;
    }
  }

  /** {@code copied} are the places that get into backups, by what they are called. */
  static KeySettings read(
      Yaml root, Path keys, Function<Yaml, Path> folders, Map<String, Place> copied, Path file) {
    Yaml section = SettingsReader.known(root.get("person_keys"), "person_keys");
    Yaml store = section.get("store");
    Yaml wrapping = section.get("wrapping_keys");
    Optional<Database> database = database(section);
    KeySettings read =
        new KeySettings(
            store.isPresent() && database.isEmpty()
                ? folders.apply(store)
                : file.resolveSibling("person-keys"),
            database,
            wrapping.isPresent() ? folders.apply(wrapping) : keys.resolveSibling("wrapping-keys"),
            kms(root.get("kms"), file));
    // A released set-up may have its lake or keys where these defaults point, and uses neither.
    if (section.isPresent()
        || root.get("subjects").entries().values().stream()
            .anyMatch(type -> type.get("person_keys").flag(false))) {
      Map<String, Place> others = new TreeMap<>(copied);
      if (database.isEmpty()) {
        requireOutside(read.folder, "the store of person keys", others, store);
        others.put("the store of person keys", Place.of(read.folder));
      }
      requireOutside(read.wrapping, "the folder of the wrapping keys", others, wrapping);
    }
    return read;
  }

  private static Optional<Database> database(Yaml section) {
    Yaml store = section.get("store");
    String url = store.textOr("").strip();
    if (!url.matches("(?is)(jdbc|postgres(ql)?):.*")) {
      return Optional.empty();
    }
    if (!POSTGRES.matcher(url).matches()) {
      throw store.mistake(
          "a database must look like jdbc:postgresql://HOST:PORT/NAME. Give its login as 'user' and"
              + " 'password'.");
    }
    Optional<String> user = section.get("user").optionalText();
    return Optional.of(new Database(url, user, section.get("password").optionalText()));
  }

  private static void requireOutside(Path folder, String name, Map<String, Place> others, Yaml at) {
    for (Map.Entry<String, Place> other : others.entrySet()) {
      if (Place.of(folder).startsWith(other.getValue())) {
        throw at.mistake(
            name
                + " is under "
                + other.getKey()
                + ", whose copies would keep an erased person's key. Name another folder under"
                + " 'person_keys'.");
      }
    }
  }

  private static Kms kms(Yaml section, Path file) {
    List<String> uris = uris(SettingsReader.known(section, "kms").get("uri"));
    List<String> own = uris(section.get("wrapping_uri"));
    if (own.stream()
        .map(KeySettings::keyName)
        .anyMatch(uris.stream().map(KeySettings::keyName).toList()::contains)) {
      throw section
          .get("wrapping_uri")
          .mistake(
              "a roll destroys this key's old versions, and with them the key files. Name a key"
                  + " that is not under 'uri'.");
    }
    return new Kms(
        uris,
        own,
        section.get("token").optionalText().map(String::strip),
        section.get("ca").optionalText().map(file::resolveSibling));
  }

  // One server can have several addresses, and Vault folds the case of names.
  private static String keyName(String uri) {
    return uri.substring(uri.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
  }

  private static List<String> uris(Yaml list) {
    return list.oneOrMore().stream().map(KeySettings::uri).toList();
  }

  private static String uri(Yaml value) {
    String uri = value.text().strip();
    Matcher vault = VAULT.matcher(uri);
    if (!vault.matches() && !AWS.matcher(uri).matches()) {
      throw value.mistake(
          "this must look like hcvault://HOST:PORT/transit/keys/NAME, or"
              + " aws-kms://arn:aws:kms:REGION:ACCOUNT:key/ID.");
    }
    if (vault.matches() && vault.group(1) != null && !Urls.isLoopback(vault.group(2))) {
      throw value.mistake(
          "keys must not cross a network in clear. Use hcvault://, unless Vault is on this"
              + " machine.");
    }
    return uri;
  }

  @Override
  public String toString() {
    return "KeySettings[hidden]";
  }
}
