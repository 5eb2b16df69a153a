package dev.lethe.doctor;

import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Keys;
import dev.lethe.lake.DeltaTypes;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableMarks;
import dev.lethe.ledger.Ledger;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.settings.Settings;
import dev.lethe.sink.StreamedTable;
import dev.lethe.store.Store;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import dev.lethe.topics.SuppressionFeed;
import dev.lethe.topics.TopicAdmin;
import dev.lethe.topics.Topics;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** Runs every check, whatever the others find. It creates no topic, table or key. */
public final class Doctor {
  /** One thing that was checked. With no problem, it is fine. */
  public record Check(String check, String subject, boolean ok, @Nullable String problem) {}

  private final Estate estate;
  private final Settings settings;
  private final List<Check> checks = new ArrayList<>();

  private Doctor(Estate estate) {
    this.estate = estate;
    this.settings = estate.settings();
  }

  public static List<Check> examine(Estate estate) {
    Doctor doctor = new Doctor(estate);
    doctor.keys();
    doctor.check("lake", doctor.settings.lake().toString(), doctor::commitsAreSafe);
    doctor.check("ledger", "chain and evidence key", doctor::ledger);
    estate
        .tables()
        .forEach(table -> doctor.check("table", table.name(), () -> doctor.table(table)));
    doctor.check(
        "registry",
        "schema_registry.url",
        () -> new RestSchemaRegistry(doctor.settings.registry()).schema(Integer.MAX_VALUE));
    doctor.check("kafka", "bootstrap.servers", doctor::kafka);
    return doctor.checks;
  }

  private void check(String kind, String subject, Runnable check) {
    int place = checks.size();
    try {
      check.run();
      checks.add(place, new Check(kind, subject, true, null));
    } catch (RuntimeException failure) {
      checks.add(place, new Check(kind, subject, false, Faults.describe(failure)));
    }
  }

  private void keys() {
    for (Keys.Purpose purpose : Keys.Purpose.values()) {
      check(
          "key",
          Words.of(purpose),
          () -> {
            if (estate.keys().summary(purpose).ids().isEmpty()) {
              throw new Refusal(
                  "It is missing. Restore it from your backup; in a new set-up, run 'lethe init'.");
            }
            if (isReadableByOthers(settings.keys())
                && isReadableByOthers(settings.keys().resolve(Words.of(purpose) + ".key"))) {
              throw new Refusal(
                  "Every user of this machine can read it. Run 'chmod -R go-rwx' on the keys'"
                      + " folder.");
            }
          });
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
    Ledger ledger = new Ledger(settings, Clock.systemUTC(), entry -> {});
    ledger.refresh();
    ledger.requireSameKey();
  }

  private void table(TableScope table) {
    Contract contract = table.contract();
    boolean streamed = settings.streams().containsKey(table.name());
    if (streamed) {
      new StreamedTable(estate, table.name());
      return;
    }
    Optional<Snapshot> snapshot = LakeTable.of(estate, contract).latest();
    if (snapshot.isEmpty() && contract.enabled()) {
      throw new Refusal(
          "It does not exist. Run 'lethe table create "
              + table.name()
              + "', or disable its contract.");
    }
    snapshot.ifPresent(
        found -> {
          if (TableMarks.hasOtherTokens(found, estate.keys())) {
            throw new Refusal(
                "It was written under another token key. Restore token.key from your backup.");
          }
          String absent =
              contract
                  .visibleFields()
                  .filter(field -> DeltaTypes.find(found.getSchema(), field.steps()).isEmpty())
                  .map(Field::path)
                  .collect(joining(", "));
          if (!absent.isEmpty()) {
            throw new Refusal(
                "It lacks these fields of its contract: "
                    + absent
                    + ". Bring the contract in line with the table.");
          }
        });
  }

  private void kafka() {
    try (TopicAdmin topics = new TopicAdmin(settings)) {
      Topics names = topics.names();
      if (topics.exists(names.suppressions())) {
        check(
            "topic",
            names.suppressions(),
            () -> {
              topics.ensureSuppressions();
              try (SuppressionFeed feed = new SuppressionFeed(estate, Clock.systemUTC())) {
                feed.readToEnd();
              }
            });
      }
      Stream<String> streams =
          settings.streams().entrySet().stream()
              .flatMap(
                  stream -> Stream.of(stream.getValue().topic(), names.masked(stream.getKey())));
      Stream.concat(Stream.of(names.requests()), streams)
          .distinct()
          .filter(topics::exists)
          .forEach(topic -> check("topic", topic, () -> requireBounded(topics.config(topic))));
    }
  }

  private static void requireBounded(Map<String, String> config) {
    if (config.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "-1").startsWith("-")
        || !config.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains("delete")) {
      throw new Refusal(
          "It keeps records for ever, so no erasure can become complete. Bound retention.ms, and"
              + " have delete in cleanup.policy.");
    }
  }
}
