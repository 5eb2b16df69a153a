package dev.lethe.draft;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.ContractFolder;
import dev.lethe.fault.Refusal;
import dev.lethe.scan.Column;
import dev.lethe.scan.Guess;
import dev.lethe.scan.Kind;
import dev.lethe.scan.Scanned;
import dev.lethe.settings.Place;
import dev.lethe.subject.RawRecords;
import dev.lethe.text.DurableFiles;
import dev.lethe.text.Words;
import dev.lethe.yaml.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes contracts and settings from a scan. It overwrites no file, and writes no value. */
public final class Draft {
  private static final double SURE = 0.8;

  /**
   * What was written.
   *
   * @param kept the files that were there already
   * @param subjects the lines for the settings, where those were there already and lack them
   */
  public record Written(
      List<String> written, List<String> kept, List<String> unreached, @Nullable String subjects) {}

  private final List<Scanned> tables;
  private final Place lake;
  private final Subjects subjects;

  public Draft(List<Scanned> scanned, Place lake) {
    this.tables =
        scanned.stream()
            .filter(table -> table.problem() == null)
            .filter(table -> table.scope() == null || table.scope().copyOf().isEmpty())
            .toList();
    this.lake = lake;
    this.subjects = new Subjects(tables);
  }

  /** {@code topic} is the one that was scanned, if any. */
  public Written write(Path folder, @Nullable String topic) {
    Map<Path, String> files = new LinkedHashMap<>();
    // A contract in that folder may lie in a file of any name, and a second one would be refused.
    Path contracts = folder.resolve("contracts");
    Set<String> there =
        Files.isDirectory(contracts)
            ? ContractFolder.read(contracts).contracts().stream()
                .map(contract -> contract.table().toLowerCase(Locale.ROOT))
                .collect(toSet())
            : Set.of();
    List<String> written = new ArrayList<>();
    List<String> kept = new ArrayList<>();
    for (Scanned table : tables) {
      Path file = contracts.resolve(table.name() + ".yaml");
      if (!there.contains(table.name().toLowerCase(Locale.ROOT)) || Files.exists(file)) {
        files.put(file, contract(table));
      }
    }
    Path settings = folder.resolve("lethe.yaml");
    files.put(settings, settings(folder, topic));
    try {
      for (Map.Entry<Path, String> file : files.entrySet()) {
        (DurableFiles.create(file.getKey(), file.getValue()) ? written : kept)
            .add(file.getKey().toString());
      }
      return new Written(
          written,
          kept,
          tables.stream().filter(this::isUnreached).map(Scanned::name).toList(),
          Files.readString(settings).contains(subjects()) || written.isEmpty() ? null : subjects());
    } catch (IOException failure) {
      throw new Refusal("The draft cannot be written to " + folder + ". Check the path", failure);
    }
  }

  private boolean isUnreached(Scanned table) {
    return !table.personal().isEmpty()
        && subjects.types().stream().noneMatch(type -> type.reached.contains(table));
  }

  private String contract(Scanned table) {
    StringBuilder text =
        new StringBuilder(
            "# Drafted by 'lethe scan' from a sample. An erasure clears the fields with 'pii:"
                + " true'.\n");
    if (isUnreached(table)) {
      text.append(
          "# Check: no subject type reaches this table. Name one of its columns under 'subjects' in"
              + " lethe.yaml.\n");
    }
    String name = Yaml.quote(table.name());
    text.append("version: 1.0.0\ninfo:\n  title: " + name + "\n  table_name: " + name + "\n");
    Place folder = table.folder();
    if (folder != null) {
      String location = folder.startsWith(root()) ? root().wayTo(folder) : folder.toString();
      text.append("materialization:\n  location: " + Yaml.quote(location) + "\n");
    }
    // A personal key then gets a stand-in, and not a null.
    subjects
        .key(table)
        .filter(table.personal()::containsKey)
        .ifPresent(key -> text.append("primary_key: [" + Yaml.quote(key.path()) + "]\n"));
    text.append("model:\n  fields:\n");
    for (Column column : table.columns()) {
      Guess guess = table.personal().get(column);
      text.append(
          "    - {name: " + Yaml.quote(column.path()) + ", type: " + Yaml.quote(column.type()));
      if (guess == null) {
        text.append("}\n");
      } else {
        String masking =
            folder != null ? "" : ", masking: " + (guess.kind() == Kind.EMAIL ? "hash" : "encrypt");
        String doubt = guess.confidence() < SURE ? "Check: perhaps " : "";
        text.append(", pii: true" + masking + "}  # " + doubt + Words.of(guess.kind()) + "\n");
      }
    }
    return text.toString();
  }

  /** Lethe keeps its ledger in the lake, which therefore cannot be a table's own folder. */
  private Place root() {
    return tables.stream().anyMatch(table -> lake.equals(table.folder())) ? lake.parent() : lake;
  }

  private String settings(Path folder, @Nullable String topic) {
    Place here = Place.of(folder);
    String place = root().startsWith(here) ? here.wayTo(root()) : root().toString();
    // The readers of a lake must not get the keys.
    String keys =
        here.startsWith(root())
            ? root().parent().resolve(root().name() + "-keys").toString()
            : "keys";
    return "# Drafted by 'lethe scan'. Relative paths start at this file; docs/settings.md lists"
        + " every key.\n"
        + "contracts: contracts\n"
        + "lake: "
        + Yaml.quote(place.isEmpty() ? "." : place)
        + "\nkeys: "
        + Yaml.quote(keys)
        + "\n"
        + (topic == null
            ? ""
            : "streams:\n  " + Yaml.quote(tables.get(0).name()) + ": " + Yaml.quote(topic) + "\n")
        + subjects();
  }

  private String subjects() {
    List<String> prose = new ArrayList<>();
    for (Scanned table : tables) {
      table.ofKind(Kind.FREE_TEXT).stream()
          .filter(column -> column.isTopLevel() && column.type().equals("string"))
          .forEach(column -> prose.add(DraftSubject.named(table, column)));
    }
    StringBuilder text = new StringBuilder("subjects:\n");
    for (DraftSubject type : subjects.types()) {
      text.append("  " + Yaml.quote(type.name) + ":\n");
      for (String doubt : type.doubts) {
        text.append("    # Check: " + doubt.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ") + "\n");
      }
      Stream<String> ids =
          type.ids.entrySet().stream().map(id -> idName(type, id.getKey(), id.getValue()));
      text.append("    id: " + list(ids) + "\n");
      text.append(type.links.isEmpty() ? "" : "    links:\n");
      type.links.forEach((name, link) -> text.append("      " + link(name, link) + "\n"));
      text.append(type.owns.isEmpty() ? "" : "    owns: " + list(type.owns.stream()) + "\n");
      if (!prose.isEmpty() && type.links.values().stream().anyMatch(link -> !link.keep())) {
        text.append(
            "    # To cut the person's address and number from other people's text too, use this"
                + " line:\n");
        text.append("    # mentions: " + list(prose.stream()) + "\n");
      }
    }
    return text.toString();
  }

  private static String link(String name, DraftSubject.Link link) {
    String how = link.keep() ? "keep: true" : "match: " + link.match();
    return "%s: {from: %s, columns: %s, %s}"
        .formatted(Yaml.quote(name), Yaml.quote(link.from()), list(link.columns().stream()), how);
  }

  /** Without its table where it means this id everywhere, so that a later table is reached too. */
  private String idName(DraftSubject type, Scanned table, Column id) {
    boolean everywhere =
        RawRecords.plain(id.path()).contains(RawRecords.plain(Relations.noun(type.home)))
            && tables.stream()
                .allMatch(
                    other ->
                        other.columns().stream()
                            .filter(column -> column.path().equalsIgnoreCase(id.path()))
                            .allMatch(column -> column.equals(type.ids.get(other))));
    return everywhere ? id.path() : DraftSubject.named(table, id);
  }

  private static String list(Stream<String> items) {
    return items.distinct().map(Yaml::quote).collect(joining(", ", "[", "]"));
  }
}
