package dev.lethe.benchmark;

import static java.util.Objects.requireNonNull;

import dev.lethe.delta.TableScan;
import dev.lethe.keys.PersonCiphertext;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.Roll;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.subject.Deployment;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Ingest with a key for each of a million people, beside the same with one shared key. Then a roll.
 */
final class PersonKeyIngest {
  private static final int RECORDS = Integer.getInteger("records", 5_000_000);
  private static final int SAMPLE_EVERY = 100;

  private record Run(double perSecond, double megabytes) {}

  private final Rig rig;
  private final Results results;

  PersonKeyIngest(Rig rig, Results results) {
    this.rig = rig;
    this.results = results;
  }

  void compare() throws IOException {
    try (RideFeed feed = new RideFeed(deploy("input", false), 2, RideFormat.AVRO)) {
      feed.send(RECORDS);
    }
    for (int round = 0; round < Comparison.rounds(); round++) {
      Deployment deployment = deploy("own" + round, true);
      Run own = run(deployment);
      Run shared = run(deploy("shared" + round, false));
      results.add("ingest-person-keys", own.perSecond(), shared.perSecond(), "records/s");
      results.add("person-keys-memory", own.megabytes(), shared.megabytes(), "MB");
      Deployment small = deploy("tenth" + round, true);
      int people = Math.min(RECORDS, Rides.RIDERS);
      PersonColumns columns = new PersonColumns(small, small.table("rides"));
      small.personKeys().open();
      columns.prepare(
          IntStream.range(0, people / 10)
              .mapToObj(rider -> columns.ownersOf(Map.of("rider_id", Rides.id(rider)))));
      results.addGrowth("roll-time", roll(deployment, people), roll(small, people / 10), "s");
    }
  }

  private Deployment deploy(String side, boolean personKeys) throws IOException {
    String name = "keys-" + side;
    return rig.deploy(
        name,
        "topics: {prefix: "
            + name
            + "., partitions: 2}\n"
            + "streams: {rides: keyed}\n"
            + (personKeys
                ? """
                person_keys: {wrapping_keys: wrapping}
                subjects: {rider: {id: [rider_id], person_keys: true}}
                """
                : "subjects: {rider: {id: [rider_id]}}\n"),
        List.of(Rides.contract("rides").replace("masking: redact", "masking: encrypt")));
  }

  /** Timed from the first commit, so that nearly every key is made within the time. */
  private Run run(Deployment deployment) throws IOException {
    Ingest.suppressSomeone(deployment);
    Process stream =
        rig.start(deployment, "stream", "stream", System.getProperty("streamOptions", ""));
    Landed landed = new Landed(deployment, "rides", stream);
    landed.await(1);
    long began = System.nanoTime();
    long before = Math.max(landed.rows(), Ingest.masked(deployment));
    landed.await(RECORDS);
    Run run =
        new Run((RECORDS - before) * 1e9 / (System.nanoTime() - began), Rig.peakMegabytes(stream));
    stream.destroyForcibly().onExit().join();
    check(deployment, landed);
    Ingest.discard(deployment);
    return run;
  }

  private static void check(Deployment deployment, Landed landed) {
    String layout = deployment.settings().usesPersonKeys() ? PersonCiphertext.PREFIX : "enc:1:";
    Snapshot snapshot = landed.table().require();
    TableScan scan = new TableScan(snapshot, List.of("n", "name"));
    TableScan.files(snapshot)
        .forEach(
            file ->
                scan.read(
                    file,
                    row -> {
                      long number = (Long) requireNonNull(row.get("n"));
                      String name = String.valueOf(row.get("name"));
                      Rig.require(
                          name.startsWith(layout)
                              && (number % SAMPLE_EVERY != 0
                                  || Rides.values(number)[3].equals(
                                      deployment.personKeys().decrypt(name).value())),
                          "a name");
                    }));
    Rig.require(landed.rows() == RECORDS, "the number of rows");
  }

  /** Until the old wrapping key is gone, which leaves out a small store's wait for the caches. */
  private static double roll(Deployment deployment, int people) {
    try (PersonKeyStore store = new PersonKeyStore(deployment.settings().custody())) {
      long began = System.nanoTime();
      AtomicLong ended = new AtomicLong();
      Rig.require(
          new Roll(store, step -> ended.set(System.nanoTime())).run(generation -> {}).keys()
              == people,
          "the number of keys");
      return (ended.get() - began) / 1e9;
    }
  }
}
