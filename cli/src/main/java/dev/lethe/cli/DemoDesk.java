package dev.lethe.cli;

import dev.lethe.client.LetheClient;
import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.desk.Desk;
import dev.lethe.desk.Role;
import dev.lethe.desk.Tokens;
import dev.lethe.embedded.DevStack;
import dev.lethe.embedded.Loopback;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.monitor.Monitor;
import dev.lethe.reload.Reloader;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Starts the demo's stack again with approvals switched on, fills the desk's queue, and serves it.
 */
final class DemoDesk {
  private static final String REQUESTER = "requester";
  private static final String APPROVER = "approver";

  private final Deployment deployment;
  private final LetheClient client;
  private final PrintWriter out;

  DemoDesk(Path settingsFile, PrintWriter out) throws IOException {
    Files.writeString(
        settingsFile,
        "erasure:\n  approval: required\ndesk:\n  port: " + Loopback.freePort() + "\n",
        StandardOpenOption.APPEND);
    this.deployment = Deployment.load(settingsFile);
    this.client = new LetheClient(deployment.settings());
    this.out = out;
  }

  void serve() {
    out.println("\nStarting again with approvals switched on, and filling the desk's queue.");
    StopSignal stop = Signals.onTermination();
    Reloader files = Reloader.open(deployment.settings().file(), Clock.systemUTC());
    DevStack stack = new DevStack(files, stop, new Monitor(deployment, Optional.empty()));
    try (stack;
        Desk desk = new Desk(files, new DeskTools())) {
      fillQueue();
      Tokens tokens = new Tokens(deployment.settings());
      out.println("\nThe desk is at " + desk.url() + ". Sign in there with one of these tokens.");
      out.println("  As a requester: " + tokens.create(REQUESTER, List.of(Role.REQUESTER)));
      out.println("  As an approver: " + tokens.create(APPROVER, List.of(Role.APPROVER)));
      out.println(
          "Riders have ids from "
              + DemoPeople.riderId(1)
              + " to "
              + DemoPeople.riderId(DemoPeople.RIDERS)
              + ". Ctrl-C stops the demo.\nready");
      Signals.await(stop);
    }
  }

  private void fillQueue() {
    client.holds().place(rider(11), "CLAIM-77");
    client.approvals().approve(send(11, "TICKET-502", 12), APPROVER, null);
    client.approvals().approve(send(12, "TICKET-509", 6), APPROVER, null);
    client.approvals().cancel(send(13, "TICKET-511", 4), REQUESTER, "The id was mistyped.");
    send(14, "TICKET-466", 33);
    send(15, "TICKET-490", 26);
    send(16, "TICKET-517", 1);
  }

  private static People rider(int number) {
    return People.of("rider", DemoPeople.riderId(number));
  }

  private String send(int rider, String caseRef, int daysAgo) {
    List<String> parts =
        client.submit(
            Request.erase(rider(rider), caseRef)
                .askedAt(Instant.now().minus(Duration.ofDays(daysAgo))),
            REQUESTER,
            null);
    return client
        .await(parts, Duration.ofMinutes(2), taken -> {})
        .orElseThrow(
            () ->
                new Refusal(
                    "The demo stops, because the eraser has not planned a request after two"
                        + " minutes."))
        .requestId();
  }
}
