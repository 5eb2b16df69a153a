package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.SetClock;
import dev.lethe.fixture.Setups;
import dev.lethe.hold.HoldOnPeople;
import dev.lethe.json.Json;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.RequestState;
import dev.lethe.request.Step;
import dev.lethe.settings.SubjectType;
import dev.lethe.store.MemoryLake;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Cluster;
import dev.lethe.table.Compute;
import dev.lethe.table.MemoryTable;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** An eraser on a lake and a broker in memory. It works only when a test lets time pass. */
abstract class MemoryDeployment {
  static final String RIDER = "subjects: {rider: {id: [rider_id]}}\n";
  static final String ID = "name: rider_id, type: string";
  static final String NAME = "name: name, type: string, pii: true";
  static final String EMAIL = "name: email, type: string, pii: true";
  static final String RIDERS = contract("riders", ID, NAME);
  static final String WITH_EMAIL = contract("riders", ID, EMAIL);
  static final String BY_EMAIL = "email: {from: riders.email, columns: [email], match: email}";
  static final String[] ANN_AND_BOB = {
    "{'rider_id':'A','email':'ann@example.com'}", "{'rider_id':'B','email':'bob@example.com'}"
  };

  /** Longer than the first wait before a retry. */
  static final Duration TICK = Duration.ofSeconds(5);

  static final Duration WEEK = Duration.ofDays(7);

  final SetClock clock = new SetClock();
  private final MemoryFeed feed = new MemoryFeed();
  @TempDir Path folder;
  Deployment deployment;
  MemoryLake lake;
  MemoryBroker broker;
  EraserLedger ledger;
  private EraserLoop loop;
  private int ids;

  static String rider(String links, String more) {
    return "subjects: {rider: {id: [rider_id], links: {" + links + "}" + more + "}}\n";
  }

  /** Writes the settings and any contracts, and starts an eraser under them. */
  void configure(String settings, String... contracts) {
    deployment = Setups.deployment(folder, settings, contracts);
    lake = MemoryLake.of(deployment, clock);
    if (broker == null) {
      broker = new MemoryBroker(deployment, clock);
    }
    start(step -> {});
  }

  /** Starts a new eraser, which knows only what the ledger says. */
  void start(Consumer<Step> reached) {
    ledger = new EraserLedger(deployment.settings(), clock);
    EraserTerm term =
        new EraserTerm(deployment, clock, ledger, broker, Compute.NONE, Cluster.NONE, reached);
    loop = new EraserLoop(term, broker, new Inbox(term, feed, new MemoryRegistry()));
  }

  /** Lets time pass, and gives the eraser one turn. */
  void pass(Duration time) {
    clock.advance(time);
    loop.step();
  }

  RequestState after(Duration time, String request) {
    pass(time);
    return request(request);
  }

  RequestState request(String id) {
    return ledger.book().find(id).orElseThrow();
  }

  /** A request after the eraser's next turn, which must give it this status. */
  RequestState reach(String id, Status status) {
    RequestState request = after(TICK, id);
    assertThat(request.status())
        .as("%s%n%s", request.outcome(), request.tables())
        .isEqualTo(status);
    return request;
  }

  String apply(String... subjectIds) {
    return send("", subjectIds);
  }

  String plan(String... subjectIds) {
    return send("'dry_run':true", subjectIds);
  }

  /** Sends a request for riders, with other JSON fields, and answers its id. */
  String send(String fields, String... subjectIds) {
    String id = "q" + ++ids;
    feed.send(
        id, "'subject_ids':" + Json.write(subjectIds) + (fields.isEmpty() ? "" : "," + fields));
    return id;
  }

  /** Adds to the ledger, as a command does. */
  void append(Event event) {
    new Ledger(deployment.settings(), clock, entry -> {}).append(() -> List.of(event));
  }

  String hold(String type, String id) {
    return place(holdOn(type).byIds("h" + ++ids, "SUIT", List.of(id)));
  }

  String holdByLink(String link, String value) {
    SubjectType.Link by = deployment.settings().subject("rider").link(link).orElseThrow();
    return place(
        holdOn("rider").byLink("h" + ++ids, "SUIT", by, List.of(value), terms -> List.of()));
  }

  String holdTable(String table) {
    return place(new Event.HoldPlaced("h" + ++ids, "SUIT", table, null, List.of(), List.of(), ""));
  }

  private HoldOnPeople holdOn(String type) {
    return new HoldOnPeople(deployment, deployment.settings().subject(type));
  }

  private String place(Event.HoldPlaced hold) {
    append(hold);
    return hold.holdId();
  }

  void release(String hold) {
    append(new Event.HoldReleased(hold, "SETTLED"));
  }

  /** Asks for a recheck, and answers what it found. */
  Event.Rechecked recheck() {
    String run = "r" + ++ids;
    append(new Event.RecheckAsked(run));
    pass(TICK);
    return events(Event.Rechecked.class).stream()
        .filter(result -> result.runIds().contains(run))
        .findFirst()
        .orElseThrow();
  }

  void purge() {
    append(new Event.PurgeAsked("p" + ++ids));
    pass(TICK);
  }

  <E extends Event> List<E> events(Class<E> kind) {
    List<Event> events = new ArrayList<>();
    new Ledger(deployment.settings(), clock, entry -> events.add(entry.event())).refresh();
    return events.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  MemoryTable table(String name) {
    return lake.tables().table(deployment.folder(deployment.table(name).contract()));
  }

  /** Appends JSON rows, with single quotes, to a table that need not exist yet. */
  void write(String table, String... rows) {
    if (!table(table).hasTraces()) {
      lake.tables().create(deployment, table);
    }
    table(table).append(Stream.of(rows).map(Setups::json).toList());
  }

  void writeRiders(String table, String... idsAndNames) {
    write(
        table,
        Stream.of(idsAndNames)
            .map(row -> "{'rider_id':'%s','name':'%s'}".formatted((Object[]) row.split(" ")))
            .toArray(String[]::new));
  }

  /** Some columns of every live row, joined by spaces. */
  List<String> rows(String table, String... columns) {
    List<String> rows = new ArrayList<>();
    table(table)
        .require()
        .forEachRow(
            List.of(columns),
            row ->
                rows.add(
                    Stream.of(columns)
                        .map(name -> String.valueOf(row.get(name)))
                        .collect(joining(" "))));
    return rows;
  }

  List<String> riders() {
    return rows("riders", "rider_id", "name");
  }

  /** Each table's status and counts, as "table status matched changed". */
  static List<String> summary(RequestState request) {
    return request.tables().stream()
        .map(
            table ->
                "%s %s %d %d"
                    .formatted(
                        table.table(),
                        Words.of(table.status()),
                        table.rowsMatched(),
                        table.rowsChanged()))
        .toList();
  }

  /** The reasons and notes of a request and its tables, as its report has them. */
  static String explanation(RequestState request) {
    return Stream.concat(Stream.of(request.outcome()), request.tables().stream())
        .map(part -> (part.reason() == null ? "" : Words.of(part.reason())) + part.notes())
        .collect(joining("\n"));
  }
}
