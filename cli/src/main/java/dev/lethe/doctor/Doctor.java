package dev.lethe.doctor;

import static java.util.stream.Collectors.joining;

import dev.lethe.broker.Clients;
import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.engine.ContractsInForce;
import dev.lethe.evidence.PublishedEntries;
import dev.lethe.export.StoredExports;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldTables;
import dev.lethe.kafka.KafkaBroker;
import dev.lethe.kafka.SuppressionFeed;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.keys.Keys;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.ledger.Ledger;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import dev.lethe.sink.StreamedTable;
import dev.lethe.store.Store;
import dev.lethe.stream.Rejections;
import dev.lethe.stream.SourceColumns;
import dev.lethe.stream.StreamPosition;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableLocator;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ContractDrift;
import dev.lethe.table.Snapshot;
import dev.lethe.table.TableMarks;
import dev.lethe.text.Words;
import dev.lethe.topic.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** Runs every check, whatever the others find. It creates no topic, table or key. */
public final class Doctor {
  /** One thing that was checked. One that is ok can still have a problem that needs no action. */
  public record Check(String check, String subject, boolean ok, @Nullable String problem) {}

  private final Deployment deployment;
  private final Settings settings;
  private final List<Check> checks = new ArrayList<>();

  private final List<StreamedTable> streams = new ArrayList<>();
  private boolean ledgerIsSound;
  private long suppressionsEnd;
  private long epoch;

  private Doctor(Deployment deployment) {
    this.deployment = deployment;
    this.settings = deployment.settings();
  }

  public static List<Check> examine(Deployment deployment) {
    Doctor doctor = new Doctor(deployment);
    doctor.checkAll();
    return doctor.checks;
  }

  private void checkAll() {
    for (Keys.Purpose purpose : Keys.Purpose.values()) {
      check("key", Words.of(purpose), () -> key(purpose));
    }
    for (OutsideServices.Service service : OutsideServices.of(deployment)) {
      check(service.kind(), service.subject(), service.check());
    }
    if (settings.usesPersonKeys()) {
      try (PersonKeyStore store = new PersonKeyStore(settings.custody())) {
        remark("key_store", store.name(), () -> KeyStoreCheck.run(deployment, store));
      }
    }
    check("lake", settings.lake().toString(), this::commitsAreSafe);
    check("ledger", "chain and evidence key", this::ledger);
    deployment.tables().forEach(table -> check("table", table.name(), () -> table(table)));
    check(
        "registry",
        "schema_registry.url",
        () -> new RestSchemaRegistry(settings.registry()).schema(Integer.MAX_VALUE));
    check("kafka", "bootstrap.servers", this::kafka);
  }

  private void check(String kind, String subject, Runnable check) {
    remark(
        kind,
        subject,
        () -> {
          check.run();
          return Optional.empty();
        });
  }

  private void remark(String kind, String subject, Supplier<Optional<String>> check) {
    int place = checks.size();
    try {
      checks.add(place, new Check(kind, subject, true, check.get().orElse(null)));
    } catch (RuntimeException failure) {
      checks.add(place, new Check(kind, subject, false, Faults.describe(failure)));
    }
  }

  private void key(Keys.Purpose purpose) {
    if (deployment.keys().summary(purpose).ids().isEmpty()) {
      throw new Refusal(
          "It is missing. Restore it from your backup; in a new set-up, run 'lethe init'.");
    }
    if (!settings.custody().kms().uris().isEmpty() && !deployment.keys().isWrapped(purpose)) {
      throw new Refusal(
          "It lies in clear, although the settings name a KMS. Run 'lethe keys wrap'.");
    }
    if (isReadableByOthers(settings.keys())
        && isReadableByOthers(settings.keys().resolve(Words.of(purpose) + ".key"))) {
      throw new Refusal(
          "Every user of this machine can read it. Run 'chmod -R go-rwx' on the keys' folder.");
    }
  }

  private static boolean isReadableByOthers(Path path) {
    try {
      return Files.getPosixFilePermissions(path)
          .contains(
              Files.isDirectory(path)
                  ? PosixFilePermission.OTHERS_EXECUTE
                  : PosixFilePermission.OTHERS_READ);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void commitsAreSafe() {
    try {
      Store.of(settings.lake()).requireExclusiveCreate(settings.lake());
    } catch (UncheckedIOException | UnsupportedOperationException failure) {
      throw new Refusal(
          "Commits need to write here, with hard links or conditional puts. Check the permissions,"
              + " the free space and the storage",
          failure);
    }
  }

  private void ledger() {
    LedgerState book = new LedgerState();
    Ledger ledger = new Ledger(settings, Clock.systemUTC(), book::read);
    ledger.refresh();
    ledger.requireSameKey();
    ledgerIsSound = true;
    suppressionsEnd = book.suppressionsEnd();
    epoch = book.epoch();
    check("requests", "due dates", () -> refuse(overdue(book)));
    check("requests", "read in time", () -> refuse(expiredUnread(book)));
    check("exports", "their files", () -> refuse(new StoredExports(settings).unreadable()));
    check("holds", "their tables", () -> refuse(lostHolds(book)));
  }

  private static List<String> overdue(LedgerState book) {
    List<String> problems = new ArrayList<>();
    for (RequestState state : book.all()) {
      if (problems.size() < 10 && state.isOverdue(Instant.now())) {
        problems.add(
            "%s was due at %s, and is still %s. See 'lethe status %1$s'."
                .formatted(state.id(), state.evidence().dueAt(), Words.of(state.status())));
      }
    }
    return problems;
  }

  private static List<String> expiredUnread(LedgerState book) {
    return book.unreadSince(Instant.now()).stream()
        .filter(RequestState::standsForExpired)
        .flatMap(state -> state.notes().stream())
        .toList();
  }

  private List<String> lostHolds(LedgerState book) {
    return new HeldTables(deployment, book.holds())
        .lost().stream().map(HeldTables::lostNote).toList();
  }

  static void refuse(List<String> problems) {
    if (!problems.isEmpty()) {
      throw new Refusal(String.join(" ", problems));
    }
  }

  private void table(TableScope table) {
    Contract contract = table.contract();
    TableLocator locator = deployment.locator();
    boolean streamed = settings.streams().containsKey(table.name());
    if (streamed) {
      StreamedTable stream = new StreamedTable(deployment, table.name());
      stream.requireNoObstacle();
      streams.add(stream);
    }
    Optional<Snapshot> snapshot =
        LakeTable.of(deployment, contract).latest().map(DeltaSnapshot::of);
    if (snapshot.isEmpty() && contract.enabled() && !streamed) {
      boolean unlisted = locator.goesByCatalogName(contract) && locator.entry(contract).isEmpty();
      throw new Refusal(
          "It does not exist%s. Run 'lethe table create %s', or disable its contract."
              .formatted(unlisted ? ", and the catalog lacks its name" : "", table.name()));
    }
    List<String> problems = new ArrayList<>();
    Optional<?> name = locator.catalog().flatMap(catalog -> TableLocator.nameIn(contract));
    if (name.isPresent() && snapshot.isPresent() && locator.entry(contract).isEmpty()) {
      problems.add(
          "The catalog has no table "
              + name.get()
              + ". If it was renamed, give the contract its new name; if Lethe created it, run"
              + " 'lethe table create'.");
    }
    for (Contract.UnreadMark mark : contract.unreadMarks()) {
      problems.add(
          mark.location() + " mentions personal data, and marks no field. See 'lethe check'.");
    }
    snapshot.ifPresent(found -> problems.addAll(drift(table, found, streamed)));
    refuse(problems);
  }

  private List<String> drift(TableScope table, Snapshot snapshot, boolean streamed) {
    Contract contract = table.contract();

    List<String> problems = new ArrayList<>();
    if (TableMarks.hasOtherTokens(snapshot, deployment.keys())) {
      problems.add("It was written under another token key. Restore token.key from your backup.");
    }
    String absent =
        contract
            .visibleFields()
            .filter(field -> !snapshot.schema().has(field.steps()))
            .map(Field::path)
            .collect(joining(", "));
    // The sink adds those by itself.
    if (!absent.isEmpty() && !streamed) {
      problems.add(
          "It lacks these fields of its contract: "
              + absent
              + ". Bring the contract in line with the table.");
    }
    List<String> undeclared = ContractDrift.undeclared(contract, snapshot);
    if (!undeclared.isEmpty()) {
      problems.add(ContractDrift.undeclaredNote(undeclared));
    }
    ContractDrift.unmasked(contract, snapshot, table.copyOf().isPresent() ? 0 : Long.MAX_VALUE)
        .forEach(field -> problems.add(ContractDrift.unmaskedNote(field)));
    return problems;
  }

  private void kafka() {
    try (TopicAdmin topics = new TopicAdmin(settings)) {
      Topics names = topics.names();
      if (topics.exists(names.suppressions()) || suppressionsEnd > 0) {
        remark("topic", names.suppressions(), () -> suppressions(topics));
      }
      Stream<String> streamed =
          settings.streams().entrySet().stream()
              .flatMap(
                  stream -> Stream.of(stream.getValue().topic(), names.masked(stream.getKey())));
      Stream.concat(Stream.of(names.requests()), streamed)
          .distinct()
          .filter(topics::exists)
          .forEach(topic -> remark("topic", topic, () -> limits(topics.config(topic))));
      if (ledgerIsSound
          && deployment.keys().has(Keys.Purpose.SIGNING)
          && deployment.keys().has(Keys.Purpose.EVIDENCE)) {
        check("ledger", "against what was published", () -> published(topics));
      }
      check("eraser", "its contracts", () -> erasersContracts(topics));
      try (TopicReader reader = new TopicReader(settings)) {
        streams.forEach(
            table -> remark("stream", table.name(), () -> stream(table, topics, reader)));
      }
    }
  }

  private void erasersContracts(TopicAdmin topics) {
    Optional<String> difference =
        ContractsInForce.read(settings, epoch).flatMap(inForce -> inForce.difference(deployment));
    // An eraser that starts later reads the files afresh.
    if (difference.isPresent() && topics.hasMembers(topics.names().eraserGroup())) {
      throw new Refusal(difference.get());
    }
  }

  private Optional<String> suppressions(TopicAdmin topics) {
    if (!topics.exists(topics.names().suppressions())) {
      throw new Refusal(
          "It is gone, so erased people could return. Restore it; see 'A table has stopped' in"
              + " docs/operations.md.");
    }
    topics.ensureSuppressions();
    try (SuppressionFeed feed = new SuppressionFeed(deployment, Clock.systemUTC())) {
      feed.readToEnd();
      feed.readTo(suppressionsEnd);
      return feed.passedOver();
    }
  }

  private void published(TopicAdmin topics) {
    PublishedEntries published =
        new PublishedEntries(deployment, Clock.systemUTC(), new KafkaBroker(settings, topics));
    new Ledger(settings, Clock.systemUTC(), published).refresh();
    published.requireAll();
  }

  private Optional<String> stream(StreamedTable table, TopicAdmin topics, TopicReader reader) {
    try {
      MirrorCheck.requireEqual(table, topics, reader);
      StreamPosition.requireMoving(table, topics, reader);
      new Rejections(deployment, table.name(), topics, reader).requireFew();
      return SourceColumns.remarks(table, topics, reader);
    } catch (RuntimeException failure) {
      // The eraser's login may not read the streams' topics and groups, and that is no fault.
      if (!Clients.isForbidden(failure)) {
        throw failure;
      }
      return Optional.of(
          "Not checked, because Kafka's access rules do not let this login read its topics and"
              + " groups.");
    }
  }

  private static Optional<String> limits(Map<String, String> config) {
    if (config.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "-1").startsWith("-")
        || !config.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains("delete")) {
      throw new Refusal(
          "It keeps records for ever, so no erasure can become complete. Bound retention.ms, and"
              + " have delete in cleanup.policy.");
    }
    String limit = config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
    if (limit == null || Long.parseLong(limit) >= Limits.RECORD_BYTES) {
      return Optional.empty();
    }
    String bytes = Words.count(Long.parseLong(limit), "byte");
    return Optional.of(
        "It takes records of up to " + bytes + ", which is under Lethe's own limit of 16 MiB.");
  }
}
