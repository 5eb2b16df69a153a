package dev.lethe.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.evidence.Export;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.settings.Settings;
import dev.lethe.subject.SubjectRef;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A book that starts from a snapshot must say all that one which read every entry says. */
class SnapshotTest {
  @TempDir Path folder;
  private Settings settings;
  private final LedgerState whole = new LedgerState();
  private Ledger writer;

  @BeforeEach
  void open() {
    settings =
        Setups.deployment(folder, "", Setups.contract("t", "name: a, type: string")).settings();
    writer = new Ledger(settings, Clock.systemUTC(), whole::read);
  }

  private static Event.Accepted request(String id, long person) {
    return new Event.Accepted(
        id,
        "CASE",
        "rider",
        List.of(new SubjectRef(person)),
        "d",
        "c",
        false,
        false,
        false,
        null,
        Instant.EPOCH,
        Instant.EPOCH,
        null);
  }

  /** New requests, later news of old ones, and holds and lifts on the same few people. */
  private List<Event> events(Random random, int first, int count) {
    List<Event> events = new ArrayList<>();
    for (int i = first; i < first + count; i++) {
      Event.Accepted old = request("q" + random.nextInt(i + 1), 0);
      List<SubjectRef> someone = List.of(new SubjectRef(random.nextInt(20)));
      events.add(request("q" + i, random.nextInt(20)));
      events.add(
          switch (random.nextInt(8)) {
            case 0 ->
                new Event.HoldPlaced(
                    "h" + random.nextInt(3), "SUIT", null, "rider", someone, List.of(), "");
            case 1 -> new Event.HoldReleased("h" + random.nextInt(3), "END");
            case 2 -> new Event.Lifted("BACK", "rider", someone, Instant.ofEpochSecond(i));
            case 3 ->
                new Event.RewriteBegun(
                    "w" + i / 30,
                    "t",
                    i,
                    List.of(new Event.Share(old.requestId(), 1, 0)),
                    0,
                    "direct");
            case 4 -> new Event.RewriteEnded("w" + i / 30, true);
            case 5 ->
                Evidence.of(
                    old,
                    new Outcome(
                        "t",
                        Status.PURGED,
                        "nullify",
                        1,
                        1,
                        0,
                        1L,
                        (long) i,
                        "1",
                        null,
                        List.of(),
                        List.of()));
            default -> new Event.Suppressed(old.requestId(), 1, "d", "", i + 1, null);
          });
      events.add(
          Evidence.of(
              old,
              Outcome.ofRequest(
                  random.nextBoolean() ? Status.COMPLETE : Status.INCOMPLETE,
                  List.of(),
                  null,
                  List.of("n" + i),
                  List.of())));
    }
    return events;
  }

  private static List<Object> facts(LedgerState book) {
    List<SubjectRef> people = LongStream.range(0, 20).mapToObj(SubjectRef::new).toList();
    return List.of(
        Json.tree(book.find("q0").orElseThrow()),
        book.find("none"),
        book.unfinished(status -> true).stream().map(RequestState::id).toList(),
        book.all().stream().map(Json::tree).toList(),
        people.stream().map(person -> book.lastErasure(person).map(RequestState::id)).toList(),
        people.stream().map(book::liftedFrom).toList(),
        book.holds().active(),
        book.holds().changes(),
        book.openRewrites(),
        book.purgedTables(),
        book.erasures().since(0),
        book.suppressionsEnd(),
        Json.tree(book.retention()));
  }

  /** Answers how many entries it had to read. */
  private long resume(LedgerState book, Consumer<Ledger> then) {
    List<Entry> read = new ArrayList<>();
    Ledger ledger =
        new Ledger(
            settings,
            Clock.systemUTC(),
            entry -> {
              read.add(entry);
              book.read(entry);
            });
    ledger.startFromSnapshot(book::restore);
    ledger.refresh();
    then.accept(ledger);
    return read.size();
  }

  @Test
  void eachSnapshotBuiltOnTheLastGivesTheWholeStoryFromATail() {
    Random random = new Random(1);
    for (int round = 0; round < 4; round++) {
      List<Event> events = events(random, round * 130, 130);
      writer.append(() -> events);
      LedgerState saver = new LedgerState();
      assertThat(resume(saver, ledger -> assertThat(saver.save(ledger.beginSnapshot())).isTrue()))
          .isEqualTo(events.size());
      LedgerState resumed = new LedgerState();
      assertThat(resume(resumed, ledger -> {})).isZero();
      assertThat(facts(resumed)).isEqualTo(facts(whole));
    }
    Holds holds = new Holds();
    new Ledger(settings, Clock.systemUTC(), holds::read).forHoldsAndLifts().refresh();
    assertThat(holds.active()).isEqualTo(whole.holds().active());
    assertThat(Export.lines(settings)).hasSize(4 * 3 * 130);
  }

  @Test
  void fieldsKeepTheNamesUnderWhichSnapshotsStoreThem() {
    assertThat(Json.write(new RequestState("q")))
        .isEqualTo(
            """
            {"id":"q","accepted":null,"suppressed":null,"latest":null,"ends":null,"tables":{},\
            "rewritten":{},"rewriters":{},"timeline":[],"waivers":[],"adoptions":[],\
            "decisions":{"senders":[],\
            "plan":null,"approval":null,"cancellation":null,"begun_at":null},"shredded":null}\
            """);
    assertThat(Json.write(new RetentionState()))
        .isEqualTo(
            """
            {"asked":{},"outcomes":{},"unpurged":{},"deleted":{},"deleted_at":{},"last_checks":{},\
            "last_check":null}\
            """);
  }

  @Test
  void requestFromASnapshotThatKnewNoDecisionsOrWaiversHasNone() {
    RequestState state = Json.read("{\"id\":\"q\"}", RequestState.class, "A request");
    assertThat(state.decisions()).isEqualTo(Decisions.NONE);
    assertThat(state.waivers()).isEmpty();
  }

  private Path snapshotOfTenRequests() {
    writer.append(() -> events(new Random(2), 0, 10));
    whole.save(writer.beginSnapshot());
    return folder.resolve("lake/_lethe/ledger/_snapshot");
  }

  @Test
  void readerOfAnOlderSnapshotKeepsItsPagesHoweverOldTheyAre() {
    for (File part : snapshotOfTenRequests().toFile().listFiles()) {
      assertThat(part.setLastModified(0)).isTrue();
    }
    LedgerState reader = new LedgerState();
    resume(reader, ledger -> {});
    writer.append(() -> events(new Random(3), 10, 10));
    whole.save(writer.beginSnapshot());
    assertThat(reader.all()).hasSize(10);
  }

  @Test
  void snapshotThatWasChangedIsPassedOver() throws IOException {
    Path newest = snapshotOfTenRequests().resolve("newest.json");
    Files.writeString(
        newest, Files.readString(newest).replace("sequence\\\":30", "sequence\\\":29"));
    assertThat(resume(new LedgerState(), ledger -> {})).isEqualTo(30);
  }

  @Test
  void pageThatWasChangedIsRefusedWithTheWayOut() throws IOException {
    for (File part : snapshotOfTenRequests().toFile().listFiles()) {
      String text = Files.readString(part.toPath());
      Files.writeString(
          part.toPath(),
          text.startsWith("{\"requests\":[") ? text.replace("incomplete", "complete") : text);
    }
    LedgerState book = new LedgerState();
    resume(book, ledger -> {});
    assertThatThrownBy(() -> book.find("q0")).hasMessageContaining("Nothing is lost");
  }

  @Test
  void snapshotOfALedgerThatHasSinceGoneAnotherWayIsPassedOver() throws IOException {
    snapshotOfTenRequests();
    Files.delete(folder.resolve("lake/_lethe/ledger/_delta_log/00000000000000000001.json"));
    new Ledger(settings, Clock.systemUTC(), entry -> {}).append(() -> List.of(request("other", 1)));
    LedgerState book = new LedgerState();
    resume(book, ledger -> {});
    assertThat(book.all()).extracting(RequestState::id).containsExactly("other");
  }
}
