package dev.lethe.settings;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Mistake;
import dev.lethe.fault.Refusal;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.settings.SubjectType.ColumnName;
import dev.lethe.text.Words;
import dev.lethe.yaml.Yaml;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and validates lethe.yaml. */
final class SettingsReader {
  /** Every key, by section. A test holds the reference page to this. */
  static final Map<String, List<String>> KEYS =
      Map.ofEntries(
          Map.entry(
              "",
              List.of(
                  "contracts",
                  "lake",
                  "keys",
                  "state",
                  "kafka",
                  "schema_registry",
                  "streams",
                  "headers",
                  "subjects",
                  "existing_hashes",
                  "topics",
                  "erasure",
                  "purge",
                  "upkeep",
                  "s3",
                  "spark",
                  "monitoring",
                  "scale",
                  "copies",
                  "other_contracts",
                  "desk",
                  "person_keys",
                  "kms",
                  "backup",
                  "catalog")),
          Map.entry("catalog", List.of("url", "token", "ca", "search", "default_schema")),
          Map.entry("person_keys", List.of("store", "user", "password", "wrapping_keys")),
          Map.entry("kms", List.of("uri", "wrapping_uri", "token", "ca")),
          Map.entry("desk", List.of("host", "port", "url", "keep_exports", "oidc", "webhooks")),
          Map.entry("desk.oidc", List.of("issuer", "client_id", "client_secret", "roles_claim")),
          Map.entry("desk.webhooks[]", List.of("url", "secret")),
          Map.entry("copies[]", List.of("of", "files", "table", "json_column", "age_column")),
          Map.entry("monitoring", List.of("host", "port", "json_logs")),
          Map.entry("streams.TABLE", List.of("topic", "envelope", "epoch", "clear")),
          Map.entry("upkeep", List.of("every", "retain")),
          Map.entry("scale", List.of("share_from_tables", "cluster_from_files")),
          Map.entry("schema_registry", List.of("url", "user", "password", "ca")),
          Map.entry(
              "subjects.TYPE",
              List.of("id", "links", "owns", "unlink", "mentions", "person_keys", "same_ids")),
          Map.entry("subjects.TYPE.links.NAME", List.of("from", "columns", "match", "keep")),
          Map.entry("existing_hashes", List.of("salt")),
          Map.entry("topics", List.of("prefix", "partitions", "replication", "retention")),
          Map.entry(
              "erasure", List.of("due", "pause", "recheck", "deep_search", "approval", "grace")),
          Map.entry("purge", List.of("after", "repair_log", "repair_wait")));

  private static final Pattern TOPIC = Pattern.compile("[A-Za-z0-9._-]{1,249}");
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_-]{1,64}");

  private final Path file;
  private final Yaml written;
  private final Yaml root;

  private final boolean forReview;

  private SettingsReader(Path file, Yaml written, Yaml root, boolean forReview) {
    this.written = written;
    this.forReview = forReview;
    this.file = file;
    this.root = root;
  }

  static Settings read(Path file, Function<Yaml, @Nullable String> expand, boolean forReview) {
    if (!Files.isRegularFile(file)) {
      throw new Refusal(
          "There are no settings at " + file + ". Run 'lethe init', or name a file with -c.");
    }
    return of(Yaml.read(file), expand, forReview);
  }

  static Settings of(Yaml written, Function<Yaml, @Nullable String> expand, boolean forReview) {
    Path file = written.location().file();
    Yaml root = written.mapText(expand);
    return new SettingsReader(
            file.toAbsolutePath().normalize(), written, known(root, ""), forReview)
        .settings();
  }

  private Settings settings() {
    Place lake = place(root.get("lake"), "lake");
    Path keys = folder(root.get("keys"), "keys");
    if (Place.of(keys).startsWith(lake)) {
      throw root.get("keys")
          .mistake("the keys are under the lake, where its readers would get them. Move them out.");
    }
    Optional<Place> backup = root.get("backup").optional(given -> place(given, ""));
    if (backup
        .filter(place -> place.startsWith(lake) || place.startsWith(Place.of(keys)))
        .isPresent()) {
      throw root.get("backup")
          .mistake(
              "a backup holds the keys, and must outlive the lake. Name a place outside both.");
    }
    Map<String, Place> copied =
        new HashMap<>(Map.of("the lake", lake, "the keys' folder", Place.of(keys)));
    backup.ifPresent(place -> copied.put("the backup", place));
    Yaml topics = section("topics");
    Yaml erasure = section("erasure");
    Yaml purge = section("purge");
    return new Settings(
        file,
        folder(root.get("contracts"), "contracts"),
        lake,
        keys,
        folder(root.get("state"), ".lethe"),
        kafka(),
        registry(),
        properties("spark", "spark."),
        each(root.get("streams"), this::stream),
        Set.copyOf(root.get("headers").texts()),
        each(root.get("subjects"), SettingsReader::subject),
        section("existing_hashes").get("salt").optionalText(),
        new Settings.TopicDefaults(
            topics.get("prefix").textOr("").isEmpty() ? "" : topic(topics.get("prefix")),
            positive(topics.get("partitions")).orElse(1),
            positive(topics.get("replication")),
            someTime(topics.get("retention"), "P7D")),
        new Settings.Erasure(
            duration(erasure.get("due"), "P30D"),
            someTime(erasure.get("pause"), "PT1M"),
            someTime(erasure.get("recheck"), "PT1H"),
            erasure.get("deep_search").flag(true),
            approval(erasure.get("approval")),
            duration(erasure.get("grace"), "PT0S")),
        new Settings.Purge(
            duration(purge.get("after"), "P7D"),
            purge.get("repair_log").flag(true),
            duration(purge.get("repair_wait"), "PT1H")),
        new Settings.Upkeep(
            someTime(section("upkeep").get("every"), "PT1H"),
            duration(section("upkeep").get("retain"), "P7D")),
        monitoring(),
        scale(),
        root.get("copies").items().stream()
            .map(copy -> copy(known(copy, "copies[]"), lake))
            .toList(),
        root.get("other_contracts").texts().stream()
            .map(path -> file.resolveSibling(path).normalize())
            .toList(),
        DeskSettings.read(section("desk"), forReview),
        KeySettings.read(root, keys, given -> folder(given, ""), copied, file),
        backup,
        // A review needs no server.
        Optional.of(section("catalog"))
            .filter(given -> given.isPresent() && !forReview)
            .map(given -> CatalogSettings.read(given, file)));
  }

  private static boolean approval(Yaml value) {
    String word = value.textOr("none").strip().toLowerCase(Locale.ROOT);
    if (!word.equals("none") && !word.equals("required")) {
      throw value.mistake("this must be 'required' or 'none'.");
    }
    return word.equals("required");
  }

  private Settings.Copy copy(Yaml copy, Place lake) {
    boolean isFiles = copy.get("files").isPresent();
    if (isFiles == copy.get("table").isPresent()) {
      throw copy.mistake(
          "a copy has either 'files', for a folder, or 'table', for a Delta table. Give one.");
    }
    if (isFiles && copy.get("json_column").isPresent()) {
      throw copy.get("json_column")
          .mistake("'json_column' is for a table. Remove it, or use 'table'.");
    }
    Yaml path = copy.get("files").or(copy.get("table"));
    String text = path.text().strip().replaceFirst("(?<=.)/+$", "");
    Place place = lake.parse(text, path.location());
    if (lake.startsWith(place)
        || place.startsWith(lake.resolve("_lethe"))
        || Place.of(folder(root.get("keys"), "keys")).startsWith(place)) {
      throw path.mistake(
          "this takes in the lake, the ledger or the keys. Name a folder that holds only the"
              + " copy.");
    }
    return new Settings.Copy(
        copy.get("of").text().strip(),
        text,
        place,
        isFiles,
        copy.get("json_column").optionalText(),
        copy.get("age_column").optionalText(),
        copy.location());
  }

  private Settings.Scale scale() {
    Yaml scale = section("scale");
    return new Settings.Scale(
        positive(scale.get("share_from_tables")).orElse(11),
        positive(scale.get("cluster_from_files")).orElse(200));
  }

  private Yaml section(String name) {
    return known(root.get(name), name);
  }

  static Yaml known(Yaml value, String section) {
    return value.allowOnly(requireNonNull(KEYS.get(section)));
  }

  private static <T> Map<String, T> each(Yaml mapping, BiFunction<String, Yaml, T> read) {
    Map<String, T> values = new LinkedHashMap<>();
    mapping.entries().forEach((key, value) -> values.put(key, read.apply(key, value)));
    return values;
  }

  private Place place(Yaml value, String fallback) {
    Map<String, String> s3 =
        new HashMap<>(root.get("catalog").isPresent() ? CatalogSettings.S3_OPTIONS : Map.of());
    properties("s3", "fs.s3a.")
        .forEach((name, text) -> s3.put(name.substring("fs.s3a.".length()), text));
    return new Place(null, requireNonNull(file.getParent()), Map.copyOf(s3))
        .parse(value.textOr(fallback), value.location());
  }

  private Path folder(Yaml value, String fallback) {
    Place place = place(value, fallback);
    if (!place.isLocal()) {
      throw value.mistake("only the lake can be in a bucket. Name a local folder.");
    }
    return place.path();
  }

  /** Another program's properties, with a prefix that may have been left out. */
  private Map<String, String> properties(String section, String prefix) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String key : root.get(section).entries().keySet()) {
      String text = String.join(",", root.get(section).get(key).texts());
      properties.put(key.startsWith(prefix) ? key : prefix + key, text);
    }
    return properties;
  }

  private Map<String, String> kafka() {
    Map<String, String> properties = properties("kafka", "");
    properties.putIfAbsent("bootstrap.servers", "127.0.0.1:9092");
    return properties;
  }

  static Optional<Integer> port(Yaml value) {
    return number(value, 65_535, "a port");
  }

  private Settings.Monitoring monitoring() {
    Yaml monitoring = section("monitoring");
    return new Settings.Monitoring(
        monitoring.get("host").textOr("127.0.0.1"),
        port(monitoring.get("port")),
        monitoring.get("json_logs").flag(false));
  }

  private RegistryAccess registry() {
    Yaml registry = section("schema_registry");
    Optional<String> user = registry.get("user").optionalText();
    Optional<String> password = registry.get("password").optionalText();
    if (user.isPresent() != password.isPresent() && !forReview) {
      throw registry.mistake("'user' and 'password' go together. Give both.");
    }
    return new RegistryAccess(
        registryUrl(registry.get("url")),
        user.map(name -> name + ":" + password.orElse("")),
        registry.get("ca").optionalText().map(file::resolveSibling));
  }

  private static URI registryUrl(Yaml url) {
    URI uri =
        Urls.httpUrl(url.textOr("http://127.0.0.1:8081").replaceAll("/+$", ""))
            .orElseThrow(() -> url.mistake("'url' must look like http://127.0.0.1:8081."));
    if (uri.getUserInfo() != null) {
      throw url.mistake("the URL holds a login. Give that as 'user' and 'password'.");
    }
    return uri;
  }

  private Settings.Source stream(String table, Yaml stream) {
    Yaml envelope = (stream.isMap() ? known(stream, "streams.TABLE") : stream).find("envelope");
    return new Settings.Source(
        topic(topicOf(stream)),
        topicOf(stream).location(),
        choice(envelope, "envelope", Settings.Envelope.NONE),
        positive(stream.find("epoch")).orElse(1),
        clear(stream.find("clear")),
        topicOf(written.get("streams").get(table)).text());
  }

  private static <E extends Enum<E>> E choice(Yaml value, String what, E absent) {
    String word = value.textOr(absent.name());
    String choices = Words.suggest(word, Words.all(absent.getDeclaringClass()));
    return Words.parse(absent.getDeclaringClass(), word)
        .orElseThrow(() -> value.mistake("unknown " + what + " '" + word + "'. " + choices));
  }

  private static Yaml topicOf(Yaml stream) {
    return stream.isMap() ? stream.get("topic") : stream;
  }

  private static Settings.Clear clear(Yaml fields) {
    boolean all = fields.isText() && fields.text().strip().equalsIgnoreCase("all");
    return new Settings.Clear(all, all ? List.of() : columns(fields));
  }

  private String topic(Yaml topic) {
    if (forReview && !topic.isPresent()) {
      return "unset";
    }
    if (!TOPIC.matcher(topic.text()).matches()) {
      throw topic.mistake("a topic's name may hold only letters, digits, '.', '_' and '-'.");
    }
    return topic.text();
  }

  private static SubjectType subject(String name, Yaml subject) {
    known(subject, "subjects.TYPE");
    return new SubjectType(
        simpleName(name, subject),
        someColumns(subject.get("id")),
        List.copyOf(each(subject.get("links"), SettingsReader::link).values()),
        columns(subject.get("owns")),
        subject.get("unlink").flag(false),
        columns(subject.get("mentions")),
        subject.get("person_keys").flag(false),
        columns(subject.get("same_ids")));
  }

  private static SubjectType.Link link(String name, Yaml link) {
    known(link, "subjects.TYPE.links.NAME");
    return new SubjectType.Link(
        simpleName(name, link),
        someColumns(link.get("from")),
        someColumns(link.get("columns")),
        choice(link.get("match"), "match", SubjectType.Match.EXACT),
        link.get("keep").flag(false));
  }

  private static String simpleName(String name, Yaml at) {
    if (!NAME.matcher(name).matches()) {
      throw at.mistake("this name may hold only letters, digits, '_' and '-'.");
    }
    return name;
  }

  private static List<ColumnName> someColumns(Yaml list) {
    if (list.required().oneOrMore().isEmpty()) {
      throw list.mistake("the list is empty. Name at least one column.");
    }
    return columns(list);
  }

  private static List<ColumnName> columns(Yaml list) {
    return list.oneOrMore().stream().map(SettingsReader::column).toList();
  }

  private static ColumnName column(Yaml name) {
    return new ColumnName(name.text().strip(), name.location());
  }

  private static Optional<Integer> positive(Yaml value) {
    return number(value, 9999, "a whole number");
  }

  private static Optional<Integer> number(Yaml value, int most, String what) {
    String text = value.textOr("1");
    if (!text.matches("[1-9]\\d{0,4}") || Integer.parseInt(text) > most) {
      throw value.mistake("this must be " + what + " from 1 to " + most + ".");
    }
    return value.optionalText().map(Integer::valueOf);
  }

  static Duration someTime(Yaml value, String fallback) {
    Duration duration = duration(value, fallback);
    if (duration.toSeconds() < 1) {
      throw value.mistake("this must be at least one second (PT1S).");
    }
    return duration;
  }

  private static Duration duration(Yaml value, String fallback) {
    Mistake notDuration =
        value.mistake("this must be an ISO 8601 duration in days or less, such as P7D or PT1H.");
    try {
      Duration duration = Duration.parse(value.textOr(fallback).strip());
      if (duration.isNegative() || duration.toDays() > 36_500) {
        throw notDuration;
      }
      return duration;
    } catch (DateTimeParseException malformed) {
      throw notDuration;
    }
  }
}
