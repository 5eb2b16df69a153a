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
import dev.lethe.table.TableFolders;
import dev.lethe.text.Progress;
import dev.lethe.topic.Broker;
import dev.lethe.topic.Message;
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
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Scans the tables under a folder, or a topic. */
public final class Scanner {
  private Scanner() {}

  /**
   * With a deployment, tables go by their contracts' names. {@code all} adds their tables and the
   * catalog's, outside the folder too.
   */
  public static List<Scanned> tables(
      Place root, @Nullable Deployment deployment, boolean all, Consumer<String> progress) {
    Map<Place, TableScope> contracts = new HashMap<>();
    for (TableScope scope : deployment == null ? List.<TableScope>of() : deployment.tables()) {
      requireNonNull(deployment)
          .findPlace(scope)
          .ifPresent(folder -> contracts.putIfAbsent(Listing.real(folder), scope));
    }
    TableFolders found = Connectors.under(root);
    Map<Place, Place> folders = new TreeMap<>(Comparator.comparing(Place::toString));
    Discovery listed =
        all && deployment != null && deployment.locator().catalog().isPresent()
            ? Connectors.discover(deployment)
            : new Discovery(Map.of(), Map.of(), List.of());
    Stream.concat(
            Stream.concat(found.tables().stream(), listed.tables().keySet().stream()),
            contracts.keySet().stream()
                .filter(folder -> all && Connectors.open(folder).hasTraces()))
        .forEach(folder -> folders.putIfAbsent(Listing.real(folder), folder));
    Set<String> taken =
        contracts.values().stream()
            .map(scope -> scope.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.toCollection(HashSet::new));
    Map<Place, String> names = new HashMap<>();
    // Of two folders with one name, the one that is less likely to be a copy keeps it.
    folders.keySet().stream()
        .sorted(
            Comparator.comparing(
                    (Place folder) ->
                        looksLikeACopy(root.wayTo(requireNonNull(folders.get(folder)))))
                .thenComparing(folder -> folder.path().getNameCount()))
        .forEach(
            folder ->
                names.put(
                    folder,
                    contracts.containsKey(folder)
                        ? requireNonNull(contracts.get(folder)).name()
                        : freeName(
                            requireNonNull(folders.get(folder)),
                            listed.tables().get(folders.get(folder)),
                            root,
                            taken)));
    Progress scanned = new Progress("Scanning", folders.size(), "table", progress);
    Stream<Scanned> unlisted =
        Stream.concat(
            found.unlisted().stream()
                .map(
                    folder ->
                        unreadable(
                            root.wayTo(folder) + "/",
                            folder,
                            null,
                            "The folder cannot be listed.")),
            listed.unlisted().entrySet().stream()
                .filter(place -> !place.getKey().endsWith("/"))
                .map(place -> unreadable(place.getKey(), null, null, place.getValue())));
    return Stream.concat(
            List.copyOf(folders.entrySet()).parallelStream()
                .map(
                    folder -> {
                      Scanned table =
                          table(
                              requireNonNull(names.get(folder.getKey())),
                              folder.getValue(),
                              contracts.get(folder.getKey()));
                      scanned.step();
                      return table;
                    }),
            unlisted)
        .toList();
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
    Function<String, String> fit =
        text ->
            StringUtils.left(
                text.replaceAll("[^\\p{L}\\p{N}_-]+", "_").replaceFirst("^[_-]+", ""), 150);
    String longer = fit.apply(folder.parent().name() + "_" + folder.name());
    return Stream.concat(
            Stream.of(fit.apply(folder.name()), longer),
            IntStream.iterate(2, number -> number + 1)
                .mapToObj(number -> (longer.isEmpty() ? "table" : longer) + "_" + number))
        .filter(name -> !name.isEmpty() && taken.add(name.toLowerCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow();
  }

  private static Scanned table(String name, Place folder, @Nullable TableScope scope) {
    try {
      return Scanned.of(name, folder, scope, Sample.of(Connectors.open(folder).require()));
    } catch (RuntimeException failure) {
      return unreadable(name, folder, scope, Faults.describe(failure));
    }
  }

  private static Scanned unreadable(
      String name, @Nullable Place folder, @Nullable TableScope scope, String why) {
    return new Scanned(name, folder, scope, List.of(), Map.of(), List.of(), why);
  }

  /** Reads the newest records of each partition, outside any consumer group. */
  public static Scanned topic(String topic, Deployment deployment) {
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
    return sample.rows() == 0
        ? unreadable(
            name,
            null,
            scope,
            "The topic has no record that can be read as Avro, Protobuf or JSON.")
        : Scanned.of(name, null, scope, sample);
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
