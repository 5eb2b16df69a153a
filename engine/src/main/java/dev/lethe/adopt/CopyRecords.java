package dev.lethe.adopt;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.lethe.contract.FieldPath;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.Folders;
import dev.lethe.folder.RecordEditor;
import dev.lethe.link.IdSpaces;
import dev.lethe.profile.Cell;
import dev.lethe.profile.CellKinds;
import dev.lethe.profile.Party;
import dev.lethe.profile.Records;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.Installed;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.KeyParts;
import dev.lethe.subject.RawRecords;
import dev.lethe.table.Batch;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Records that lie in no table's columns, and could become a copy. */
abstract class CopyRecords {
  private static final int SAMPLED_RECORDS = 500;
  private static final int SAMPLED_FILES = 10;

  private final Supplier<List<List<Cell>>> sample = Suppliers.memoize(this::readSample);

  abstract Optional<String> jsonColumn();

  /** The way to a spot from the top of its record; nothing for one that is in none of these. */
  abstract String pathOf(Spot spot);

  /** Passes on records, each taken apart, for as long as more are wanted. */
  abstract void read(Consumer<List<List<Cell>>> action, BooleanSupplier wantsMore);

  String describe() {
    return jsonColumn().map(column -> "The records in " + column).orElse("Its records");
  }

  private List<List<Cell>> readSample() {
    List<List<Cell>> records = new ArrayList<>();
    read(records::addAll, () -> records.size() < SAMPLED_RECORDS);
    return records;
  }

  private String pathOf(Cell cell) {
    return pathOf(new Spot(cell.column(), cell.inJson()));
  }

  Set<String> paths() {
    return sample.get().stream().flatMap(List::stream).map(this::pathOf).collect(toSet());
  }

  Optional<String> pathCalled(String name) {
    return sample.get().stream()
        .flatMap(List::stream)
        .filter(cell -> RawRecords.plain(cell.name()).equals(RawRecords.plain(name)))
        .map(this::pathOf)
        .findFirst();
  }

  /** The spots beside a key, or within what is beside it, that are surely the same person's. */
  List<Spot> ownBeside(Key key, SubjectType type) {
    String last = key.columns().get(key.columns().size() - 1);
    String parent = last.substring(0, last.lastIndexOf('.') + 1);
    CellKinds kinds = new CellKinds(null, null);
    Map<Spot, Integer> votes = new LinkedHashMap<>();
    for (Cell cell : Iterables.concat(sample.get())) {
      if (!cell.name().isEmpty() && pathOf(cell).startsWith(parent)) {
        votes.merge(
            new Spot(cell.column(), cell.inJson()),
            kinds.of(cell).isPresent() ? 1 : -1,
            Integer::sum);
      }
    }
    Map<String, Spot> personal = new LinkedHashMap<>();
    Maps.filterValues(votes, sum -> sum > 0)
        .keySet()
        .forEach(spot -> personal.put(pathOf(spot).substring(parent.length()), spot));
    Key within = new Key(key.kind(), List.of(last.substring(parent.length())));
    return within.ownAmong(personal.keySet(), type).stream().map(personal::get).toList();
  }

  /** Whether these ids can mean the same people as in the declared tables. */
  boolean sharesIds(Trial trial, Key id) {
    String type = trial.type().name();
    CellKinds kinds = new CellKinds(null, null);
    Map<String, List<Party>> people = new HashMap<>();
    for (List<Cell> record : sample.get()) {
      List<Cell> own =
          record.stream()
              .filter(cell -> !cell.name().isEmpty() && cell.role(type).isEmpty())
              .toList();
      List<Object> parts =
          id.columns().stream()
              .flatMap(path -> own.stream().filter(cell -> pathOf(cell).equals(path)).limit(1))
              .map(Cell::value)
              .toList();
      for (Party party :
          parts.size() == id.columns().size() ? Party.in(own, type, kinds::of) : List.<Party>of()) {
        if (!party.values().isEmpty()) {
          people.computeIfAbsent(KeyParts.join(parts), same -> new ArrayList<>()).add(party);
        }
      }
    }
    return !IdSpaces.disagrees(trial.deployment(), trial.type(), people);
  }

  /** Those that a column of text holds as JSON. */
  static final class InColumn extends CopyRecords {
    private final Snapshot table;
    private final String column;

    InColumn(Snapshot table, String column) {
      this.table = table;
      this.column = column;
    }

    @Override
    Optional<String> jsonColumn() {
      return Optional.of(column);
    }

    @Override
    String pathOf(Spot spot) {
      return spot.column().equals(FieldPath.join("", column)) ? spot.inJson() : "";
    }

    @Override
    void read(Consumer<List<List<Cell>>> action, BooleanSupplier wantsMore) {
      String name = column.toLowerCase(Locale.ROOT);
      Batch.Sink take =
          batch -> {
            for (int row = 0; row < batch.size() && wantsMore.getAsBoolean(); row++) {
              action.accept(
                  Records.in(
                      Collections.singletonMap(name, batch.row(row).get(name)),
                      table.schema().root().type()));
            }
            return wantsMore.getAsBoolean();
          };
      table.splits().stream()
          .takeWhile(any -> wantsMore.getAsBoolean())
          .forEach(file -> table.read(file, List.of(column), KeyFilter.ALL_ROWS, take));
    }
  }

  /** Those of the files in a folder. */
  static final class InFolder extends CopyRecords {
    private final CopyFolder folder;

    InFolder(Place place, Settings settings) {
      this.folder = Installed.one(Folders.class).open(place, settings);
    }

    @Override
    Optional<String> jsonColumn() {
      return Optional.empty();
    }

    @Override
    String pathOf(Spot spot) {
      return spot.path();
    }

    @Override
    void read(Consumer<List<List<Cell>>> action, BooleanSupplier wantsMore) {
      RecordEditor take =
          new RecordEditor() {
            @Override
            public Edit edit(Object record) {
              if (wantsMore.getAsBoolean()) {
                action.accept(Records.in(record, null));
              }
              return Edit.KEEP;
            }

            @Override
            public void problem(String why) {
              // The rehearsal reads every file, and reports it.
            }

            @Override
            public boolean isKnownName(String name) {
              return ValueKinds.isFieldName(name);
            }
          };
      folder.files().stream()
          .limit(SAMPLED_FILES)
          .takeWhile(any -> wantsMore.getAsBoolean())
          .forEach(file -> folder.read(file, take));
    }
  }
}
