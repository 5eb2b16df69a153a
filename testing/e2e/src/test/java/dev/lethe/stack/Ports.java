package dev.lethe.stack;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports for the tests' servers. None is given twice, and the system hands out none of them. */
final class Ports {
  private static final AtomicInteger NEXT = new AtomicInteger(21_000);

  private Ports() {}

  static int next() {
    while (true) {
      try (ServerSocket probe =
          new ServerSocket(NEXT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException taken) {
        // Another program has it.
      }
    }
  }
}
