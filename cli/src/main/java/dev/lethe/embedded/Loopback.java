package dev.lethe.embedded;

import dev.lethe.fault.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Addresses that only this machine can reach. */
public final class Loopback {
  private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

  private Loopback() {}

  /** Never the same one twice, since a caller may draw several before it binds any. */
  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return GIVEN.add(socket.getLocalPort()) ? socket.getLocalPort() : freePort();
    } catch (IOException failure) {
      throw new Refusal("No port is free on this machine", failure);
    }
  }

  /**
   * The address to listen on; {@code setting} names it in errors. Other hosts are not looked up.
   */
  static InetSocketAddress require(@Nullable String host, int port, String setting) {
    if (host == null
        || !host.matches("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]")
        || port < 1
        || port > 65_535) {
      throw new Refusal(
          "The embedded servers have no access control, so they listen on loopback only. Set "
              + setting
              + " to 127.0.0.1 and a port, or run 'lethe stream' and 'lethe eraser' against your"
              + " own servers.");
    }
    InetSocketAddress address = new InetSocketAddress(host, port);
    try (ServerSocket probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(address);
      return address;
    } catch (IOException taken) {
      throw new Refusal(
          "Port "
              + port
              + " is in use, perhaps by another 'lethe dev'. Stop that, or change "
              + setting
              + ".");
    }
  }
}
