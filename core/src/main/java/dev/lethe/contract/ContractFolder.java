package dev.lethe.contract;

import static java.util.stream.Collectors.toSet;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Mistake;
import dev.lethe.fault.Refusal;
import dev.lethe.yaml.Yaml;
import dev.lethe.yaml.YamlText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * All that a folder of contracts holds, mistakes included.
 *
 * @param unreadable the first mistake of each file that could not be loaded
 * @param skipped YAML files that describe no table
 */
public record ContractFolder(
    List<Contract> contracts, List<Defect> defects, List<Mistake> unreadable, List<Path> skipped) {

  private static final List<String> DEFAULTS = List.of("_system", "_domain");

  /** Reads every contract under a folder, or one file. */
  public static ContractFolder read(Path folder) {
    return read(folder, Map.of());
  }

  /** The same, as it would be once these files were written, by their absolute paths. */
  public static ContractFolder read(Path folder, Map<Path, YamlText> unsaved) {

    ContractFolder found = empty();
    Map<Path, List<Yaml>> defaultsByFolder = new HashMap<>();
    Set<Path> files = new TreeSet<>(yamlFiles(folder));
    files.addAll(unsaved.keySet());
    for (Path file : files) {
      try {
        YamlText text = unsaved.get(file);
        found.add(
            text == null ? Yaml.read(file) : text.parse(), defaultsOf(file, defaultsByFolder));
      } catch (Mistake mistake) {
        if (found.unreadable.stream().noneMatch(m -> m.location().equals(mistake.location()))) {
          found.unreadable.add(mistake);
        }
      }
    }
    found.noteDuplicates();
    return found;
  }

  /**
   * These contracts, and those in Data Contract Specification and dbt files. A table that already
   * has a contract keeps it.
   */
  public ContractFolder with(List<Path> others) {
    if (others.isEmpty()) {
      return this;
    }
    ContractFolder found = empty();
    Map<Path, List<Yaml>> defaultsByFolder = new HashMap<>();
    Set<Path> taken = new HashSet<>();
    for (Path file :
        others.stream().flatMap(path -> yamlFiles(path).stream()).distinct().toList()) {
      try {
        Yaml root = Yaml.read(file);
        if (DcsReader.recognises(root) || DbtReader.recognises(root)) {
          taken.add(file);
          Defaults defaults = defaultsOf(file, defaultsByFolder);
          found.contracts.addAll(
              DcsReader.recognises(root)
                  ? new DcsReader(root, defaults, found.defects).contracts()
                  : DbtReader.read(root, defaults, found.defects));
        }
      } catch (Mistake mistake) {
        found.unreadable.add(mistake);
      }
    }
    Set<String> own = contracts.stream().map(ContractFolder::key).collect(toSet());
    found.contracts.removeIf(contract -> own.contains(key(contract)));
    found.noteDuplicates();
    found.contracts.addAll(0, contracts);
    found.defects.addAll(0, defects);
    // Such a file may lie among our own, where it was refused or skipped.
    unreadable.stream()
        .filter(mistake -> !taken.contains(mistake.location().file()))
        .forEach(found.unreadable::add);
    skipped.stream().filter(file -> !taken.contains(file)).forEach(found.skipped::add);
    return found;
  }

  private static ContractFolder empty() {
    return new ContractFolder(
        new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  private void add(Yaml file, Defaults defaults) {
    if (DcsReader.recognises(file)) {
      throw file.mistake(
          "this is a Data Contract Specification file. Name it, or its folder, under"
              + " 'other_contracts' in the settings.");
    }
    if (OdcsReader.recognises(file) && file.get("schema").items().isEmpty()) {
      skipped.add(file.location().file());
    } else if (OdcsReader.recognises(file)) {
      contracts.addAll(OdcsReader.read(file, defaults, defects));
    } else if (Stream.of("info", "model", "fields").anyMatch(key -> file.find(key).isPresent())) {
      contracts.add(OlcReader.read(file, defaults, defects));
    } else {
      skipped.add(file.location().file());
    }
  }

  private static String key(Contract contract) {
    return contract.table().toLowerCase(Locale.ROOT);
  }

  private void noteDuplicates() {
    Map<String, Contract> first = new HashMap<>();
    for (Contract contract : contracts) {
      Contract other = first.putIfAbsent(key(contract), contract);
      if (other != null) {
        String problem =
            contract.table()
                + " already has a contract at "
                + other.location()
                + ". Remove one, or rename its table.";
        Mistake mistake = contract.location().mistake(problem);
        defects.add(new Defect(Defect.Kind.DUPLICATE_TABLE, contract.table(), null, mistake));
      }
    }
  }

  private static List<Path> yamlFiles(Path folder) {
    Path root = folder.toAbsolutePath().normalize();
    if (!Files.exists(root)) {
      throw new Refusal("There are no contracts at " + root + ". Check the path.");
    }
    try (Stream<Path> files = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(file -> file.toString().matches("(?is).*\\.ya?ml") && Files.isRegularFile(file))
          .filter(file -> !("/" + root.relativize(file)).contains("/."))
          .filter(file -> !file.toString().matches("(?s).*/_(system|domain)\\.ya?ml"))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException failure) {
      throw new Refusal("The contracts at " + root + " cannot be listed", failure);
    }
  }

  // The search goes above the folder that was named, so that checking a part of a deployment gives
  // the same tables as checking the whole. The nearest _domain.yaml ends it.
  private static Defaults defaultsOf(Path contract, Map<Path, List<Yaml>> cache) {
    List<Yaml> files = new ArrayList<>();
    for (Path folder = contract.getParent(); folder != null; folder = folder.getParent()) {
      List<Yaml> here = cache.computeIfAbsent(folder, ContractFolder::defaultsIn);
      files.addAll(here);
      if (here.stream()
          .anyMatch(file -> file.location().file().toString().matches(".*/_domain\\.ya?ml"))) {
        break;
      }
    }
    return new Defaults(files);
  }

  private static List<Yaml> defaultsIn(Path folder) {
    List<Yaml> files =
        DEFAULTS.stream()
            .flatMap(name -> Stream.of(name + ".yaml", name + ".yml"))
            .map(folder::resolve)
            .filter(Files::isRegularFile)
            .map(Yaml::read)
            .toList();
    files.forEach(Yaml::entries);
    return files;
  }

  /** The contracts, if nothing is wrong with any of them. */
  public List<Contract> requireSound() {
    List<String> problems =
        Stream.concat(unreadable.stream(), defects.stream().map(Defect::mistake))
            .map(Faults::describe)
            .distinct()
            .toList();
    if (!problems.isEmpty()) {
      throw new Refusal(String.join("\n", problems));
    }
    return contracts;
  }
}
