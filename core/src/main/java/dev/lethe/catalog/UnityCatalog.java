package dev.lethe.catalog;

import static dev.lethe.text.JsonService.encoded;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.lethe.fault.Location;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.CatalogSettings;
import dev.lethe.settings.Place;
import dev.lethe.text.CatalogName;
import dev.lethe.text.Certificates;
import dev.lethe.text.JsonService;
import dev.lethe.text.JsonService.Answer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds, lists and registers tables. Safe to share between threads. */
public final class UnityCatalog {
  private static final int MOST_ENTRIES = 100_000;

  /** The catalog answered, and will not do this. Any other failure is an outage. */
  public static final class Denied extends Refusal {

    private Denied(String message) {
      super(message);
    }
  }

  private final CatalogSettings settings;
  private final Place lake;
  private final Supplier<JsonService> service;

  /** One pass asks for a table's folder many times. */
  private final Cache<CatalogName, Optional<CatalogTable>> recent =
      CacheBuilder.newBuilder().expireAfterWrite(1, TimeUnit.SECONDS).build();

  private record Managed(List<CatalogTable> tables, List<Denied> denials) {}

  private final Supplier<Managed> managed =
      Suppliers.memoizeWithExpiration(this::listManaged, Duration.ofMinutes(1));

  public UnityCatalog(CatalogSettings settings, Place lake) {
    this.settings = settings;
    this.lake = lake;
    this.service = Suppliers.memoize(this::connect);
  }

  private JsonService connect() {
    return new JsonService(
        settings.authorities().map(file -> Certificates.trusting(file, "catalog.ca")),
        settings.token().map(token -> Map.of("Authorization", "Bearer " + token)).orElse(Map.of()),
        name() + " does not answer. Check the server and catalog.url");
  }

  private String name() {
    return "The catalog at " + settings.api();
  }

  private Answer get(String path) {
    return service.get().get(settings.api() + path);
  }

  private Answer post(String path, Map<String, Object> body) {
    return service.get().post(settings.api() + path, body);
  }

  /** Refuses a catalog that is down, or does not take our token. */
  public void requireUp() {
    body(get("/catalogs?max_results=1"), "list its catalogs");
  }

  public Optional<CatalogTable> find(CatalogName name) {
    Optional<CatalogTable> known = recent.getIfPresent(name);
    if (known == null) {
      // The open-source server tells letter cases apart, and Databricks stores every name in lower
      // case.
      known =
          Stream.of(name.toString(), name.toString().toLowerCase(Locale.ROOT))
              .distinct()
              .flatMap(spelt -> fetch(spelt).stream())
              .findFirst();
      recent.put(name, known);
    }
    return known;
  }

  private Optional<CatalogTable> fetch(String name) {
    Answer answer = get("/tables/" + encoded(name));
    // A bare 404 may come from a proxy or a wrong URL.
    return answer.status() == 404
            && answer.body().path("error_code").asText().matches(".*(NOT_FOUND|DOES_NOT_EXIST)")
            && !answer.body().path("error_code").asText().startsWith("ENDPOINT")
        ? Optional.empty()
        : Optional.of(CatalogTable.of(body(answer, "show the table " + name)));
  }

  /**
   * Where a Delta table lies. From now on, it is reached with the catalog's credentials if there
   * are any.
   */
  public Place folder(CatalogTable table, Location at) {
    Place folder = lake.parse(table.location(), at);
    if (!folder.isLocal()) {
      VendedCredentials.offer(
          folder,
          table.id(),
          () -> credentials(table, "READ_WRITE").or(() -> credentials(table, "READ")));
    }
    return folder;
  }

  private Optional<VendedCredentials.Aws> credentials(CatalogTable table, String operation) {
    Answer answer =
        post(
            "/temporary-table-credentials", Map.of("table_id", table.id(), "operation", operation));
    if (answer.status() >= 500
        && answer.status() != 501
        && answer.body().path("error_code").isMissingNode()) {
      body(answer, "give credentials for " + table.name());
    }
    JsonNode aws = answer.body().path("aws_temp_credentials");
    JsonNode expires = answer.body().path("expiration_time");
    if (!answer.isFine() || !aws.hasNonNull("access_key_id")) {
      return Optional.empty();
    }
    return Optional.of(
        new VendedCredentials.Aws(
            aws.path("access_key_id").asText(),
            aws.path("secret_access_key").asText(),
            aws.path("session_token").asText(""),
            operation.equals("READ_WRITE"),
            expires.isNumber()
                ? Instant.ofEpochMilli(expires.asLong())
                : Instant.now().plus(Duration.ofMinutes(10))));
  }

  /**
   * All that store rows, in the catalogs and schemas that the settings name, or else in all. {@code
   * denied} is told of each that cannot be listed.
   */
  public List<CatalogTable> tables(BiConsumer<String, Denied> denied) {
    Stream<String> places =
        settings.search().isEmpty()
            ? ifAllowed("catalog", () -> names("catalogs", ""), denied)
            : settings.search().stream();
    return places
        .flatMap(place -> ifAllowed(place, () -> schemasOf(place), denied))
        .distinct()
        .flatMap(schema -> ifAllowed(schema, () -> tablesOf(schema), denied))
        .filter(table -> !table.isView())
        .toList();
  }

  private Stream<String> schemasOf(String place) {
    return place.contains(".")
        ? Stream.of(place)
        : names("schemas", "catalog_name=" + encoded(place)).map(schema -> place + "." + schema);
  }

  /**
   * The table that the catalog itself keeps in a folder, if there is one. Refuses a folder that
   * could be one of those that it does not list.
   */
  public Optional<CatalogTable> managedAt(Place folder, Location at) {
    Managed listed = managed.get();
    Optional<CatalogTable> found =
        listed.tables().stream()
            .filter(table -> table.location().contains(folder.name()))
            .filter(table -> lake.parse(table.location(), at).equals(folder))
            .findFirst();
    if (found.isEmpty() && !listed.denials().isEmpty()) {
      throw at.mistake("this may be a managed table. " + listed.denials().get(0).getMessage());
    }
    return found;
  }

  private Managed listManaged() {
    List<Denied> denials = new ArrayList<>();
    return new Managed(
        tables((place, denied) -> denials.add(denied)).stream()
            .filter(table -> !table.kind().equals("EXTERNAL"))
            .toList(),
        denials);
  }

  private Stream<CatalogTable> tablesOf(String schema) {
    String[] parts = schema.split("\\.", 2);
    String place = "catalog_name=" + encoded(parts[0]) + "&schema_name=" + encoded(parts[1]);
    return list("tables", "omit_columns=true&" + place).stream().map(CatalogTable::of);
  }

  private static <T> Stream<T> ifAllowed(
      String place, Supplier<Stream<T>> listing, BiConsumer<String, Denied> denied) {
    try {
      return listing.get();
    } catch (Denied refused) {
      denied.accept(place, refused);
      return Stream.empty();
    }
  }

  private Stream<String> names(String kind, String query) {
    return list(kind, query).stream()
        .filter(entry -> !isDatabricksOwn(kind, entry))
        .map(entry -> entry.path("name").asText());
  }

  // They hold nobody's tables. The open-source server has no such ones, and gives no catalog_type.
  private static boolean isDatabricksOwn(String kind, JsonNode entry) {
    String name = entry.path("name").asText();
    String type = entry.path("catalog_type").asText("");
    boolean systems = entry.path("owner").asText().equals("System user");
    return kind.equals("catalogs")
        ? Set.of("system", "samples").contains(name)
            && (systems || Set.of("SYSTEM_CATALOG", "DELTASHARING_CATALOG").contains(type))
        : name.equals("information_schema") && (systems || !type.isEmpty());
  }

  // A page can be empty, and still not be the last.
  private List<JsonNode> list(String kind, String query) {
    List<JsonNode> entries = new ArrayList<>();
    String token = "";
    int pages = 0;
    do {
      String from = token.isEmpty() ? "" : "&page_token=" + encoded(token);
      JsonNode page = body(get("/" + kind + "?max_results=50&" + query + from), "list its " + kind);
      requireList(page, kind);
      page.path(kind).forEach(entries::add);
      token = page.path("next_page_token").asText("");
      if (entries.size() > MOST_ENTRIES || ++pages > MOST_ENTRIES / 10) {
        throw new Denied(
            "The catalog lists more than 100,000 "
                + kind
                + " in one place. Narrow catalog.search.");
      }
    } while (!token.isEmpty());
    return entries;
  }

  // Databricks answers an empty list with {}. A gateway may answer anything with a 200.
  private void requireList(JsonNode page, String kind) {
    JsonNode entries = page.path(kind);
    boolean isList =
        entries.isArray()
            ? entries.valueStream().allMatch(entry -> entry.path("name").isTextual())
            : !page.hasNonNull(kind)
                && page.propertyStream()
                    .allMatch(field -> Set.of(kind, "next_page_token").contains(field.getKey()));
    if (!isList) {
      throw new Refusal(
          name()
              + " answers with something other than a list of its "
              + kind
              + ". Check catalog.url.");
    }
  }

  /** Registers an external Delta table. {@code columns} are in the API's own form. */
  public void register(CatalogName name, Place folder, List<Map<String, Object>> columns) {
    String location =
        folder.isLocal()
            ? folder.path().toUri().toString().replaceFirst("/$", "")
            : "s3://" + folder.bucket() + folder.path();
    Map<String, Object> table =
        Map.of(
            "catalog_name",
            name.catalog(),
            "schema_name",
            name.schema(),
            "name",
            name.table(),
            "table_type",
            "EXTERNAL",
            "data_source_format",
            "DELTA",
            "storage_location",
            location,
            "columns",
            columns);
    Answer answer = post("/tables", table);
    recent.invalidate(name);
    // Another process may have been first.
    if (!answer.isFine() && find(name).isEmpty()) {
      body(answer, "register " + name + " at " + location);
    }
  }

  private JsonNode body(Answer answer, String what) {
    if (answer.isFine() && answer.body().isObject()) {
      return answer.body();
    }
    String code = answer.body().path("error_code").asText();
    String status = "HTTP " + answer.status() + (code.matches("[A-Z_]{1,60}") ? ", " + code : "");
    String refusal = name() + " does not " + what + " (" + status + "). ";
    throw switch (answer.status()) {
      case 401 -> new Refusal(refusal + "Check catalog.token.");
      case 403 ->
          new Denied(
              refusal + "Grant that to the owner of catalog.token, or renew it if it has expired.");
      case 400, 404, 409 ->
          code.isEmpty()
              ? new Refusal(refusal + "Check catalog.url.")
              : new Denied(
                  refusal
                      + "Check that the catalog and the schema exist, and that it takes this name"
                      + " and folder.");
      default -> new Refusal(refusal + "Check the server.");
    };
  }
}
