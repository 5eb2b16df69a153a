package dev.lethe.settings;

import dev.lethe.fault.Location;
import dev.lethe.fault.Refusal;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.text.Words;
import dev.lethe.yaml.Yaml;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What lethe.yaml says, with defaults filled in and paths made absolute.
 *
 * @param streams the raw topic of each streamed table
 * @param headers the record headers that pass the masker
 * @param salt the salt of hashes that another program wrote
 * @param scale when tables share threads, and when work goes to a Spark cluster
 * @param otherContracts files and folders of Data Contract Specification and dbt files
 * @param custody where person keys are kept, and the KMS
 * @param backup where {@code lethe backup} and each roll save to
 */
public record Settings(
    Path file,
    Path contracts,
    Place lake,
    Path keys,
    Path state,
    Map<String, String> kafka,
    RegistryAccess registry,
    Map<String, String> spark,
    Map<String, Source> streams,
    Set<String> headers,
    Map<String, SubjectType> subjects,
    Optional<String> salt,
    TopicDefaults topics,
    Erasure erasure,
    Purge purge,
    Upkeep upkeep,
    Monitoring monitoring,
    Scale scale,
    List<Copy> copies,
    List<Path> otherContracts,
    DeskSettings desk,
    KeySettings custody,
    Optional<Place> backup,
    Optional<CatalogSettings> catalog) {

  /**
   * Another place that holds a contract's records.
   *
   * @param path as the settings spell it, which is also its name in the evidence
   * @param isFiles whether it is a folder of files, and not a Delta table
   * @param jsonColumn the column of a table that holds each record as JSON
   */
  public record Copy(
      String of,
      String path,
      Place place,
      boolean isFiles,
      Optional<String> jsonColumn,
      Optional<String> ageColumn,
      Location location) {}

  /**
   * How work is divided as a deployment grows.
   *
   * @param shareFromTables from this many streamed tables on, they share threads and Kafka clients
   * @param clusterFromFiles from this many files on, a Spark cluster reads or rewrites them, if one
   *     is set
   */
  public record Scale(int shareFromTables, int clusterFromFiles) {}

  /** Where an app serves its metrics and health, if anywhere, and how it logs. */
  public record Monitoring(String host, Optional<Integer> port, boolean jsonLogs) {}

  /** How often the keeper compacts and vacuums, and how much history it keeps. */
  public record Upkeep(Duration every, Duration retain) {}

  /**
   * The raw topic of a table.
   *
   * @param epoch of change data: changes of a higher one are newer, whatever their place in the log
   * @param topicAsWritten with its variables, for a line that is to be pasted back
   */
  public record Source(
      String topic,
      Location location,
      Envelope envelope,
      int epoch,
      Clear clear,
      String topicAsWritten) {}

  /** The personal fields that a stream lands unmasked on purpose. */
  public record Clear(boolean all, List<SubjectType.ColumnName> fields) {}

  /** What a raw topic's records are: rows, or changes to rows. */
  public enum Envelope {
    NONE,
    DEBEZIUM
  }

  /** How Lethe names its own topics and groups, and creates the topics that are missing. */
  public record TopicDefaults(
      String prefix, int partitions, Optional<Integer> replication, Duration retention) {}

  /**
   * The rules that govern requests.
   *
   * @param deepSearch whether the whole lake is searched before one is applied
   * @param approval whether someone must approve each before anything changes
   * @param grace how long each waits, and can be cancelled
   */
  public record Erasure(
      Duration due,
      Duration pause,
      Duration recheck,
      boolean deepSearch,
      boolean approval,
      Duration grace) {}

  /** When and how old files are removed. */
  public record Purge(Duration after, boolean repairLog, Duration repairWait) {}

  public static Settings read(Path file, Function<String, @Nullable String> environment) {
    return SettingsReader.read(file, value -> Variables.expand(value, environment), false);
  }

  /** From a file's text that has not been saved yet. */
  public static Settings of(Yaml written, Function<String, @Nullable String> environment) {
    return SettingsReader.of(written, value -> Variables.expand(value, environment), false);
  }

  /** For a reviewer, who has no secrets: a value whose variable is not set counts as absent. */
  public static Settings readForReview(Path file, Function<String, @Nullable String> environment) {
    return SettingsReader.read(file, value -> Variables.expandIfSet(value, environment), true);
  }

  public boolean usesPersonKeys() {
    return subjects.values().stream().anyMatch(SubjectType::personKeys);
  }

  public SubjectType subject(String name) {
    SubjectType type = subjects.get(name);
    if (type == null) {
      // The name is not repeated: it could be an id given in the wrong place.
      throw new Refusal(
          "The subject type is not under 'subjects' in the settings. "
              + Words.suggest(name, subjects.keySet()));
    }
    return type;
  }

  @Override
  public String toString() {
    return "Settings[" + file + "]";
  }
}
