package dev.lethe.settings;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Mistake;
import dev.lethe.fault.Refusal;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.settings.SubjectType.ColumnName;
import dev.lethe.text.Words;
import dev.lethe.yaml.Yaml;
import java.net.URI;
import java.net.URISyntaxException;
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
              "subjects.TYPE", List.of("id", "links", "owns", "unlink", "mentions", "person_keys")),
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
    Yaml written = Yaml.read(file);
    Yaml root = written.mapText(expand);
    return new SettingsReader(
            file.toAbsolutePath().normalize(), written, known(root, ""), forReview)
        .settings();
  }

  private Settings settings() {
    Place lake = place("lake", "lake");
    Path keys = folder("keys", "keys");
    if (Place.of(keys).startsWith(lake)) {
      throw root.get("keys")
          .mistake("the keys are under the lake, where its readers would get them. Move them out.");
    }
    Optional<Place> backup =
        Optional.of(root.get("backup")).filter(Yaml::isPresent).map(given -> place(given, ""));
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
        folder("contracts", "contracts"),
        lake,
        keys,
        folder("state", ".lethe"),
        kafka(),
        registry(),
        properties("spark", "spark."),
        each(root.get("streams"), this::stream),
        Set.copyOf(root.get("headers").texts()),
        each(root.get("subjects"), SettingsReader::subject),
        section("existing_hashes").get("salt").optionalText(),
        new Settings.TopicDefaults(
            topics
                .get("prefix")
                .optionalText()
                .filter(text -> !text.isEmpty())
                .map(text -> source(topics.get("prefix")).topic())
                .orElse(""),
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
            purge.get("repair_log").flag(false),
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
        KeySettings.read(
            root, KeySettings.defaults(file, keys), given -> folder(given, ""), copied, file),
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
        || Place.of(folder("keys", "keys")).startsWith(place)) {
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
        positive(scale.get("share_from_tables")).orElse(Settings.Scale.DEFAULT.shareFromTables()),
        positive(scale.get("cluster_from_files"))
            .orElse(Settings.Scale.DEFAULT.clusterFromFiles()));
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

  private Place place(String key, String fallback) {
    return place(root.get(key), fallback);
  }

  private Place place(Yaml value, String fallback) {
    Map<String, String> s3 =
        new HashMap<>(root.get("catalog").isPresent() ? CatalogSettings.S3_OPTIONS : Map.of());
    properties("s3", "fs.s3a.")
        .forEach((name, text) -> s3.put(name.substring("fs.s3a.".length()), text));
    return new Place(null, requireNonNull(file.getParent()), Map.copyOf(s3))
        .parse(value.textOr(fallback), value.location());
  }

  private Path folder(String key, String fallback) {
    return folder(root.get(key), fallback);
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
    root.get(section)
        .entries()
        .forEach(
            (key, value) ->
                properties.put(
                    key.startsWith(prefix) ? key : prefix + key, String.join(",", value.texts())));
    return properties;
  }

  private Map<String, String> kafka() {
    Map<String, String> properties = properties("kafka", "");
    properties.putIfAbsent("bootstrap.servers", "127.0.0.1:9092");
    return properties;
  }

  static Optional<Integer> port(Yaml value) {
    Optional<String> port = value.optionalText();
    if (port.filter(text -> !text.matches("[1-9]\\d{0,4}") || Integer.parseInt(text) > 65_535)
        .isPresent()) {
      throw value.mistake("this must be a port from 1 to 65535.");
    }
    return port.map(Integer::valueOf);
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
        registryUrl(),
        user.map(name -> name + ":" + password.orElse("")),
        registry.get("ca").optionalText().map(file::resolveSibling));
  }

  private URI registryUrl() {
    Yaml url = section("schema_registry").get("url");
    Mistake notUrl = url.mistake("'url' must look like http://127.0.0.1:8081.");
    try {
      URI uri = new URI(url.textOr("http://127.0.0.1:8081").replaceAll("/+$", ""));
      if (uri.getHost() == null || !String.valueOf(uri.getScheme()).matches("https?")) {
        throw notUrl;
      }
      if (uri.getUserInfo() != null) {
        throw url.mistake("the URL holds a login. Give that as 'user' and 'password'.");
      }
      return uri;
    } catch (URISyntaxException malformed) {
      throw notUrl;
    }
  }

  private Settings.Source stream(String table, Yaml stream) {
    Yaml envelope = (stream.isMap() ? known(stream, "streams.TABLE") : stream).find("envelope");
    String word = envelope.textOr("none");
    String choices = Words.suggest(word, Words.all(Settings.Envelope.class));
    Settings.Source topic = source(topicOf(stream));
    return new Settings.Source(
        topic.topic(),
        topic.location(),
        Words.parse(Settings.Envelope.class, word)
            .orElseThrow(() -> envelope.mistake("unknown envelope '" + word + "'. " + choices)),
        positive(stream.find("epoch")).orElse(1),
        clear(stream.find("clear")),
        topicOf(written.get("streams").get(table)).text());
  }

  private static Yaml topicOf(Yaml stream) {
    return stream.isMap() ? stream.get("topic") : stream;
  }

  private static Settings.Clear clear(Yaml fields) {
    boolean all = fields.isText() && fields.text().strip().equalsIgnoreCase("all");
    return new Settings.Clear(all, all ? List.of() : columns(fields));
  }

  private Settings.Source source(Yaml topic) {
    if (forReview && !topic.isPresent()) {
      return new Settings.Source("unset", topic.location());
    }
    if (!TOPIC.matcher(topic.text()).matches()) {
      throw topic.mistake("a topic's name may hold only letters, digits, '.', '_' and '-'.");
    }
    return new Settings.Source(topic.text(), topic.location());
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
        subject.get("person_keys").flag(false));
  }

  private static SubjectType.Link link(String name, Yaml link) {
    Yaml match = known(link, "subjects.TYPE.links.NAME").get("match");
    String word = match.textOr("exact");
    String choices = Words.suggest(word, Words.all(SubjectType.Match.class));
    return new SubjectType.Link(
        simpleName(name, link),
        column(link.get("from")),
        someColumns(link.get("columns")),
        Words.parse(SubjectType.Match.class, word)
            .orElseThrow(() -> match.mistake("unknown match '" + word + "'. " + choices)),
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
    if (value.isPresent() && !value.text().matches("[1-9]\\d{0,3}")) {
      throw value.mistake("this must be a whole number from 1 to 9999.");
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
