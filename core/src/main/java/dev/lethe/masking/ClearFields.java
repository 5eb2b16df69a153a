package dev.lethe.masking;

import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.fault.Mistake;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType.ColumnName;
import dev.lethe.text.Words;
import dev.lethe.yaml.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides whether a stream may land its table's personal fields that have no mask. */
public final class ClearFields {
  private final Contract contract;
  private final Settings.Source stream;
  private final List<Field> unlisted;

  public ClearFields(Contract contract, Settings.Source stream) {
    this.contract = contract;
    this.stream = stream;
    List<Field> listed =
        stream.clear().fields().stream()
            .map(name -> field(contract, name))
            .flatMap(Field::withNestedAndKeys)
            .toList();
    this.unlisted =
        contract.unmaskedPersonalFields().stream()
            .filter(field -> !stream.clear().all() && !listed.contains(field))
            .toList();
  }

  /** The personal fields that have no mask, and that the stream does not list under 'clear'. */
  public List<Field> unlisted() {
    return unlisted;
  }

  /** Why nothing may land in the table, if that is so. */
  public Optional<Mistake> obstacle() {
    if (unlisted.isEmpty()) {
      return Optional.empty();
    }
    String paths = unlisted.stream().map(Field::path).collect(joining(", "));
    String cause = ", since personal data would land in clear: " + paths + ". ";
    return Optional.of(
        unlisted.get(0).mistake("nothing lands in " + contract.table() + cause + wayOut()));
  }

  /** Refuses a table in which nothing may land. */
  public void require() {
    Optional<Mistake> obstacle = obstacle();
    if (obstacle.isPresent()) {
      throw obstacle.get();
    }
  }

  /** Names the line of the settings that lets every unlisted field land. */
  public String wayOut() {

    String keys =
        unlisted.stream()
            .filter(Field::isMapKey)
            .findFirst()
            .map(
                key ->
                    " (for a map's keys, add {name: \""
                        + key.path()
                        + "\", type: string, pii: true, masking: hash})")
            .orElse("");
    return "Give each such field a 'masking'"
        + keys
        + ". To land them in clear on purpose, write this under 'streams' at "
        + stream.location()
        + " instead: "
        + streamLine();
  }

  /** Refuses a name under 'clear' that the contract lacks. */
  public static void requireKnownNames(Contract contract, Settings.Source stream) {
    stream.clear().fields().forEach(name -> field(contract, name));
  }

  private String streamLine() {
    List<String> keys = new ArrayList<>(List.of("topic: " + Yaml.quote(stream.topicAsWritten())));
    if (stream.envelope() != Settings.Envelope.NONE) {
      keys.add("envelope: " + Words.of(stream.envelope()));
    }
    if (stream.epoch() != 1) {
      keys.add("epoch: " + stream.epoch());
    }
    keys.add(
        Stream.concat(
                stream.clear().fields().stream().map(ColumnName::text),
                unlisted.stream().map(Field::path))
            .map(Yaml::quote)
            .collect(joining(", ", "clear: [", "]")));
    return Yaml.quote(contract.table()) + ": {" + String.join(", ", keys) + "}";
  }

  private static Field field(Contract contract, ColumnName name) {
    List<Field> all = contract.fields().stream().flatMap(Field::withNestedAndKeys).toList();
    for (Field field : all) {
      if (field.isCalled(name.text()) || name.names(contract.table(), field.path())) {
        return field;
      }
    }
    throw name.mistake(
        contract.table()
            + " has no field '"
            + name.text()
            + "'. 'clear' takes a list of fields, or the word all. "
            + Words.suggest(name.text(), all.stream().map(Field::path).toList()));
  }
}
