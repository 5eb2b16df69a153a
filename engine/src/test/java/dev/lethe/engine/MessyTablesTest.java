package dev.lethe.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.adopt.Adopter;
import dev.lethe.adopt.FileChange;
import dev.lethe.draft.Draft;
import dev.lethe.fixture.MessyTrial;
import dev.lethe.fixture.messy.MessyLake;
import dev.lethe.fixture.messy.Planted;
import dev.lethe.ledger.Outcome;
import dev.lethe.scan.Scanner;
import dev.lethe.settings.Place;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnType;
import dev.lethe.table.MemoryTable;
import dev.lethe.table.Schema;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Erases from the tables of generated lakes, in memory. {@code -Dlethe.seeds=N} tries more. */
class MessyTablesTest extends MemoryDeployment implements MessyTrial.Installation {
  private MessyTrial trial;
  private String request;

  static LongStream seeds() {
    return MessyLake.seeds(12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void adoptingLeavesNoTraceOfHerAndHarmsNobody(long seed) throws IOException {
    eraseFrom(MessyLake.of(seed));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void thoseWhoResembleHerAreNoFinding(long seed) throws IOException {
    assertThat(eraseFrom(MessyLake.of(seed).withHerOnlyAsACustomer())).isEmpty();
  }

  @Test
  void draftJoinsNoTwoTablesThatDisagreeOnlyWithEachOther() throws IOException {
    eraseFrom(MessyLake.of(154));
  }

  private List<String> eraseFrom(MessyLake messy) throws IOException {
    trial = new MessyTrial(messy.withoutLooseFiles(), folder, this);
    trial.setUp();
    return trial.erase();
  }

  @Override
  public void open(String settings) {
    configure(settings);
  }

  @Override
  public void write(Planted place) {
    MemoryTable table = tableAt(place).create(new Schema(columns(place.sample())));
    place.versions().forEach(table::overwrite);
  }

  @Override
  public List<Map<String, Object>> read(Planted place) {
    List<Map<String, Object>> rows = new ArrayList<>();
    tableAt(place).require().forEachRow(List.copyOf(place.sample().keySet()), rows::add);
    return rows;
  }

  @Override
  public void draft() {
    Place root = deployment.settings().lake();
    new Draft(new Scanner(clock).tables(root, null, false, progress -> {}), root)
        .write(folder, null);
  }

  @Override
  public Outcome erase(String type, String id, boolean dryRun) {
    request = send("'subject_type':'%s','dry_run':%s".formatted(type, dryRun), id);
    return after(TICK, request).outcome();
  }

  @Override
  public Outcome goOn() throws IOException {
    FileChange.writeAll(
        new Adopter(deployment, ledger.book(), broker.index(), clock)
            .preview(request(request))
            .files(),
        () -> {});
    configure(trial.settings());
    return after(TICK, request).outcome();
  }

  private MemoryTable tableAt(Planted place) {
    return lake.tables().table(deployment.settings().lake().resolve(place.path()));
  }

  private static List<Column> columns(Map<?, ?> sample) {
    return sample.entrySet().stream()
        .map(cell -> new Column((String) cell.getKey(), typeOf(cell.getValue()), true))
        .toList();
  }

  private static ColumnType typeOf(Object value) {
    if (value instanceof Map<?, ?> struct) {
      return new ColumnType.Struct(columns(struct));
    }
    return value instanceof Long
        ? ColumnType.Simple.LONG
        : value instanceof LocalDate ? ColumnType.Simple.DATE : ColumnType.Simple.STRING;
  }
}
