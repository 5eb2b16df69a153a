package dev.lethe.benchmark;

import dev.lethe.desk.Role;
import dev.lethe.desk.Tokens;
import dev.lethe.embedded.Loopback;
import dev.lethe.fault.StopSignal;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * How fast the desk's queue and a request's page answer with 100,000 requests in the ledger, and in
 * how much memory.
 */
final class DeskLoad {
  private static final int REQUESTS = Integer.getInteger("requests", 100_000);
  private static final int CALLS = 400;
  private static final double MOST_MILLISECONDS = 300;
  private static final double MOST_MEGABYTES = 512;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port = Loopback.freePort();
  private final Random random = new Random(1);

  void measure(Rig rig, Results results) throws IOException {
    Deployment deployment =
        LedgerGrowth.filled(
            rig,
            REQUESTS * LedgerGrowth.ENTRIES_PER_REQUEST,
            "desk",
            "desk: {port: " + port + "}\n");
    String token = new Tokens(deployment.settings()).create("viewer", List.of(Role.VIEWER));
    for (int round = 0; round < Comparison.rounds(); round++) {
      long began = System.nanoTime();
      Process desk = rig.start(deployment, "desk", "desk" + round, "");
      while (!Files.readString(rig.home.resolve("desk" + round + ".log")).contains("ready")) {
        Rig.require(
            desk.isAlive() && new StopSignal().pause(Duration.ofMillis(100)), "the desk's start");
      }
      System.out.println(
          "The desk started in " + Duration.ofNanos(System.nanoTime() - began).toSeconds() + " s.");
      results.add(
          "desk-queue",
          p95(token, () -> "/?show=all&page=" + (1 + random.nextInt(REQUESTS / 25))),
          MOST_MILLISECONDS,
          "ms");
      results.add(
          "desk-request",
          p95(token, () -> "/requests/q" + random.nextInt(REQUESTS)),
          MOST_MILLISECONDS,
          "ms");
      results.add("desk-memory", Rig.peakMegabytes(desk), MOST_MEGABYTES, "MB");
      desk.destroyForcibly().onExit().join();
    }
  }

  private double p95(String token, Supplier<String> path) {
    return IntStream.range(0, CALLS)
        .mapToDouble(
            call -> {
              long began = System.nanoTime();
              HttpResponse<String> page =
                  http.sendAsync(
                          HttpRequest.newBuilder(
                                  URI.create("http://127.0.0.1:" + port + path.get()))
                              .header("Authorization", "Bearer " + token)
                              .build(),
                          HttpResponse.BodyHandlers.ofString())
                      .join();
              Rig.require(
                  page.statusCode() == 200 && page.body().contains("Complete"),
                  "a page of the desk");
              return (System.nanoTime() - began) / 1e6;
            })
        .sorted()
        .toArray()[CALLS * 95 / 100];
  }
}
