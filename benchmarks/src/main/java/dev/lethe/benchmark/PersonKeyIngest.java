package dev.lethe.benchmark;

import static java.util.Objects.requireNonNull;

import dev.lethe.keys.internal.PersonCiphertext;
import dev.lethe.keys.internal.PersonKeyStore;
import dev.lethe.keys.internal.Roll;
import dev.lethe.lake.TableScan;
import dev.lethe.personkeys.internal.PersonColumns;
import dev.lethe.subject.Estate;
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
      Estate estate = deploy("own" + round, true);
      Run own = run(estate);
      Run shared = run(deploy("shared" + round, false));
      results.add("ingest-person-keys", own.perSecond(), shared.perSecond(), "records/s");
      results.add("person-keys-memory", own.megabytes(), shared.megabytes(), "MB");
      Estate small = deploy("tenth" + round, true);
      int people = Math.min(RECORDS, Rides.RIDERS);
      PersonColumns columns = new PersonColumns(small, small.table("rides"));
      small.personKeys().open();
      columns.prepare(
          IntStream.range(0, people / 10)
              .mapToObj(rider -> columns.ownersOf(Map.of("rider_id", Rides.id(rider)))));
      results.addGrowth("roll-time", roll(estate, people), roll(small, people / 10), "s");
    }
  }

  private Estate deploy(String side, boolean personKeys) throws IOException {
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
  private Run run(Estate estate) throws IOException {
    Ingest.suppressSomeone(estate);
    Process stream = rig.start(estate, "stream", "stream", System.getProperty("streamOptions", ""));
    Landed landed = new Landed(estate, "rides", stream);
    landed.await(1);
    long began = System.nanoTime();
    long before = Math.max(landed.rows(), Ingest.masked(estate));
    landed.await(RECORDS);
    Run run =
        new Run((RECORDS - before) * 1e9 / (System.nanoTime() - began), Rig.peakMegabytes(stream));
    stream.destroyForcibly().onExit().join();
    check(estate, landed);
    Ingest.discard(estate);
    return run;
  }

  private static void check(Estate estate, Landed landed) {
    String layout = estate.settings().usesPersonKeys() ? PersonCiphertext.PREFIX : "enc:1:";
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
                                      estate.personKeys().decrypt(name).value())),
                          "a name");
                    }));
    Rig.require(landed.rows() == RECORDS, "the number of rows");
  }

  /** Until the old wrapping key is gone, which leaves out a small store's wait for the caches. */
  private static double roll(Estate estate, int people) {
    try (PersonKeyStore store = new PersonKeyStore(estate.settings().custody())) {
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
