package dev.lethe.scan;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Listing;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.Discovery;
import dev.lethe.table.Snapshot;
import dev.lethe.table.TableFolders;
import dev.lethe.text.Progress;
import dev.lethe.topic.Broker;
import dev.lethe.topic.Message;
import java.time.Clock;
import java.time.Year;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Scans the tables under a folder, or a topic. */
public final class Scanner {
  private record Source(String name, Place folder, @Nullable TableScope scope) {}

  private final Judge judge;

  public Scanner(Clock clock) {
    this.judge = new Judge(Year.now(clock));
  }

  /**
   * With a deployment, tables go by their contracts' names. {@code all} adds their tables and the
   * catalog's, outside the folder too.
   */
  public List<Scanned> tables(
      Place root, @Nullable Deployment deployment, boolean all, Consumer<String> progress) {
    Map<Place, TableScope> contracts = new HashMap<>();
    if (deployment != null) {
      for (TableScope scope : deployment.tables()) {
        deployment
            .findPlace(scope)
            .ifPresent(folder -> contracts.putIfAbsent(Listing.real(folder), scope));
      }
    }
    TableFolders found = Connectors.under(root);
    Discovery listed =
        all && deployment != null && deployment.locator().catalog().isPresent()
            ? Connectors.discover(deployment)
            : new Discovery(Map.of(), Map.of(), List.of());
    List<Place> places = new ArrayList<>(found.tables());
    places.addAll(listed.tables().keySet());
    if (all) {
      contracts.keySet().stream()
          .filter(folder -> Connectors.open(folder).hasTraces())
          .forEach(places::add);
    }
    Map<Place, Place> folders = new TreeMap<>(Comparator.comparing(Place::toString));
    places.forEach(folder -> folders.putIfAbsent(Listing.real(folder), folder));

    Set<String> taken = new HashSet<>();
    contracts.values().forEach(scope -> taken.add(scope.name().toLowerCase(Locale.ROOT)));
    // Of two folders with one name, the one that is less likely to be a copy keeps it.
    List<Place> byClaim = new ArrayList<>(folders.keySet());
    byClaim.sort(
        Comparator.comparing(
                (Place real) -> looksLikeACopy(root.wayTo(requireNonNull(folders.get(real)))))
            .thenComparing(real -> real.path().getNameCount()));
    Map<Place, Source> sources = new TreeMap<>(Comparator.comparing(Place::toString));
    for (Place real : byClaim) {
      Place folder = requireNonNull(folders.get(real));
      TableScope scope = contracts.get(real);
      String name =
          scope != null ? scope.name() : freeName(folder, listed.tables().get(folder), root, taken);
      sources.put(real, new Source(name, folder, scope));
    }

    Progress done = new Progress("Scanning", sources.size(), "table", progress);
    List<Scanned> scanned =
        new ArrayList<>(
            List.copyOf(sources.values()).parallelStream()
                .map(source -> table(source, done))
                .toList());
    for (Place folder : found.unlisted()) {
      scanned.add(
          unreadable(root.wayTo(folder) + "/", folder, null, "The folder cannot be listed."));
    }
    listed
        .unlisted()
        .forEach(
            (name, why) -> {
              if (!name.endsWith("/")) {
                scanned.add(unreadable(name, null, null, why));
              }
            });
    return scanned;
  }

  public static boolean looksLikeACopy(String path) {
    return path.matches(
        "(?is)(.*[^a-z])?(quarantine|dead|dlq|reject|bad|backup|bak|copy|old|tmp|temp|scratch|stg|staging|raw|bronze|landing|archive)(ed|s)?([^a-z].*)?");
  }

  /** A table in the catalog goes by its name there, since its folder may be a random id. */
  private static String freeName(
      Place place, @Nullable String listedAs, Place root, Set<String> taken) {
    Place folder =
        listedAs == null || listedAs.equals(TableFolders.nameOf(root, place))
            ? place
            : root.resolve(listedAs.replace('.', '/'));
    String longer = tableName(folder.parent().name() + "_" + folder.name());
    return Stream.concat(
            Stream.of(tableName(folder.name()), longer),
            IntStream.iterate(2, number -> number + 1)
                .mapToObj(number -> (longer.isEmpty() ? "table" : longer) + "_" + number))
        .filter(name -> !name.isEmpty() && taken.add(name.toLowerCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow();
  }

  /** A text as a contract can name a table, which may leave nothing of it. */
  public static String tableName(String text) {
    return StringUtils.left(
        text.replaceAll("[^\\p{L}\\p{N}_-]+", "_").replaceFirst("^[_-]+", ""), 150);
  }

  public Scanned table(Snapshot table) {
    return judged(table.place().name(), table.place(), null, Sample.of(table));
  }

  private Scanned table(Source table, Progress done) {
    try {
      Sample sample = Sample.of(Connectors.open(table.folder()).require());
      return judged(table.name(), table.folder(), table.scope(), sample);
    } catch (RuntimeException failure) {
      return unreadable(table.name(), table.folder(), table.scope(), Faults.describe(failure));
    } finally {
      done.step();
    }
  }

  private Scanned judged(
      String name, @Nullable Place folder, @Nullable TableScope scope, Sample sample) {
    List<Column> columns =
        sample.columns().stream().filter(column -> !column.path().startsWith("_lethe_")).toList();
    Map<Column, Guess> personal = judge.personal(columns);
    List<Column> unique =
        columns.stream()
            .filter(column -> column.isTopLevel() && column.isUniqueIn(sample.rows()))
            .toList();
    columns.forEach(Column::shrink);
    return new Scanned(name, folder, scope, columns, personal, unique, null);
  }

  private static Scanned unreadable(
      String name, @Nullable Place folder, @Nullable TableScope scope, String why) {
    return new Scanned(name, folder, scope, List.of(), Map.of(), List.of(), why);
  }

  /** Reads the newest records of each partition, outside any consumer group. */
  public Scanned topic(String topic, Deployment deployment) {
    Settings settings = deployment.settings();
    TableScope scope =
        settings.streams().entrySet().stream()
            .filter(stream -> stream.getValue().topic().equals(topic))
            .map(stream -> deployment.table(stream.getKey()))
            .findFirst()
            .orElse(null);
    RecordDecoder decoder = new RecordDecoder(new RestSchemaRegistry(settings.registry()), topic);
    Sample sample = new Sample();
    try (Broker broker = Broker.open(settings)) {
      if (!broker.sample(
          topic, Sample.ROWS, record -> row(decoder, record).ifPresent(sample::addRecord))) {
        throw new Refusal("Kafka has no topic '" + topic + "'. Check its name.");
      }
    }
    String name =
        scope != null
            ? scope.name()
            : topic.substring(topic.lastIndexOf('.') + 1).replaceFirst("^[_-]*", "");
    if (sample.rows() == 0) {
      String why = "The topic has no record that can be read as Avro, Protobuf or JSON.";
      return unreadable(name, null, scope, why);
    }
    return judged(name, null, scope, sample);
  }

  /** The record or, in Debezium's envelope, the row that it is about. */
  private static Optional<Map<?, ?>> row(RecordDecoder decoder, Message record) {
    try {
      Map<?, ?> value =
          record.value() == null ? Map.of() : decoder.decode(record.value(), record.schemaId());
      Map<?, ?> inner =
          value.containsKey("schema") && value.get("payload") instanceof Map<?, ?> payload
              ? payload
              : value;
      Object row =
          inner.containsKey("op") && inner.containsKey("source") ? inner.get("after") : inner;
      return row instanceof Map<?, ?> fields && !fields.isEmpty()
          ? Optional.of(fields)
          : Optional.empty();
    } catch (Rejection unreadable) {
      return Optional.empty();
    }
  }
}
