package dev.lethe.adopt;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.lethe.check.Review;
import dev.lethe.check.Rule;
import dev.lethe.contract.Contract;
import dev.lethe.contract.ContractFolder;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldEdit;
import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Location;
import dev.lethe.fault.Refusal;
import dev.lethe.scan.Scanner;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.yaml.Yaml;
import dev.lethe.yaml.YamlText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Changes to the contracts and the settings, as text that has not been saved. */
final class Declarations {
  /** How to make the changes that cannot be made safely here. */
  private final List<String> byHand = new ArrayList<>();

  private final Settings settings;
  private final Map<Path, String> originals;
  private final Map<Path, YamlText> edited;

  Declarations(Settings settings) {
    this(settings, new HashMap<>(), Map.of());
  }

  private Declarations(Settings settings, Map<Path, String> originals, Map<Path, YamlText> edited) {
    this.settings = settings;
    this.originals = originals;
    this.edited = new LinkedHashMap<>(edited);
  }

  Declarations copy() {
    return new Declarations(settings, originals, edited);
  }

  List<String> byHand() {
    return byHand;
  }

  /** The contracts come first, since the settings name their columns. */
  List<FileChange> changes() {
    return edited.values().stream()
        .sorted(Comparator.comparing(text -> text.file().equals(settings.file())))
        .map(text -> new FileChange(text.file(), originals.get(text.file()), text.text()))
        .toList();
  }

  Settings settings() {
    return Settings.of(text(settings.file()).parse(), System::getenv);
  }

  ContractFolder contracts() {
    return ContractFolder.read(
            settings.contracts(), Maps.filterKeys(edited, file -> !file.equals(settings.file())))
        .with(settings.otherContracts());
  }

  Deployment load() {
    return new Deployment(settings(), contracts().requireSound());
  }

  /**
   * A contract in a file of its own, whose table's name is answered. It clears columns, whatever
   * the defaults say: deleting rows is its owner's choice.
   *
   * @param location null for a contract that only describes the records of a copy
   */
  String addContract(String name, @Nullable String location, List<FieldEdit.Wanted> fields) {
    if (!Files.isDirectory(settings.contracts())) {
      throw new Refusal("'contracts' names one file, so no contract can be added. Name a folder.");
    }
    String table = freeName(name);
    Path file = fileOf(table);
    Map<String, Object> contract = new LinkedHashMap<>();
    contract.put("version", "1.0.0");
    contract.put("info", ImmutableMap.of("title", table, "table_name", table));
    if (location == null) {
      contract.put("extensions", Map.of("dev.lethe", Map.of("enabled", false)));
    } else {
      contract.put("materialization", Map.of("location", location));
    }
    contract.put("compliance", Map.of("erasure", "nullify"));
    contract.put("model", Map.of("fields", Lists.transform(fields, FieldEdit.Wanted::entry)));
    String about = location == null ? " It describes the records of a copy, and has no table." : "";
    edited.put(
        file,
        new YamlText(
            file, "# Written by 'lethe adopt'." + about + "\n" + YamlText.block(contract)));
    return table;
  }

  private String freeName(String path) {
    Deployment now = load();
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    now.tablesAndFolders().forEach(table -> taken.add(table.name()));
    String name = StringUtils.defaultIfEmpty(Scanner.tableName(path), "table");
    String free = name;
    for (int number = 2; taken.contains(free) || Files.exists(fileOf(free)); number++) {
      free = name + "_" + number;
    }
    return free;
  }

  private Path fileOf(String table) {
    return settings.contracts().toAbsolutePath().normalize().resolve(table + ".yaml");
  }

  /** Adds a field to a contract, or marks one that it has. A stream lands what it did before. */
  void declare(Contract contract, FieldPath path, String type, boolean personal) {
    String name = path.steps().stream().reduce("", FieldPath::join);
    Field known = contract.field(name).orElse(null);
    if (known != null && (!personal || known.personal())) {
      return;
    }
    Settings.Source stream = settings.streams().get(contract.table());
    FieldEdit.Wanted field =
        new FieldEdit.Wanted(path, type, personal, stream != null && known == null && personal);
    Path file = contract.location().file();
    String advice =
        (known == null
                ? "add the field " + YamlText.flow(field.entry()) + " to "
                : "mark the field " + name + " as personal in ")
            + contract.location();
    FieldEdit edit = FieldEdit.of(text(file).parse(), contract.table(), field).orElse(null);
    if (stream != null && known == null && !personal) {
      byHand.add(advice + ", after which the stream lands it in clear");
    } else if (edit == null) {
      byHand.add(advice);
    } else {
      keep(
          edit.appends()
              ? text(file).append(edit.path(), edit.value())
              : text(file).put(edit.path(), edit.value()),
          advice);
    }
    if (stream != null && known != null && known.masking().isEmpty() && !stream.clear().all()) {
      landInClear(contract.table(), name);
    }
  }

  private void landInClear(String table, String field) {
    YamlText text = text(settings.file());
    Yaml stream = text.parse().find("streams", table);
    if (stream.isText()) {
      text.put(List.of("streams", table), Map.of("topic", stream.text()))
          .ifPresent(longer -> edited.put(settings.file(), longer));
    }
    add(field, "streams", table, "clear");
  }

  /** Adds an item to a list of the settings. */
  void add(Object item, String... path) {
    keep(
        text(settings.file()).append(List.of((Object[]) path), item),
        "add " + YamlText.flow(item) + " to " + where(path));
  }

  /** Sets a key of the settings. */
  void set(Object value, String... path) {
    keep(
        text(settings.file()).put(List.of((Object[]) path), value),
        "write " + YamlText.flow(value) + " as " + where(path));
  }

  private String where(String... path) {
    return String.join(".", path) + " in " + new Location(settings.file(), 1).shownFile();
  }

  private void keep(Optional<YamlText> edit, String advice) {
    edit.ifPresentOrElse(text -> edited.put(text.file(), text), () -> byHand.add(advice));
  }

  private YamlText text(Path file) {
    return requireNonNullElseGet(
        edited.get(file),
        () ->
            new YamlText(file, originals.computeIfAbsent(file, any -> YamlText.read(file).text())));
  }

  /** The critical findings of 'lethe check', as far as the files alone tell. */
  Set<String> faults() {
    return Review.of(contracts(), settings(), any -> List.of()).findings().stream()
        .filter(finding -> finding.severity() == Rule.Severity.CRITICAL)
        .map(
            finding -> finding.rule().id() + " in " + finding.table() + "." + finding.field() + ".")
        .collect(toSet());
  }
}
