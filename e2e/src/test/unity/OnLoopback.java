import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerPort;
import io.unitycatalog.server.UnityCatalogServer;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;

/** Starts Unity Catalog's own server. It has no setting for its address, and would listen on every one. */
public class OnLoopback {
  public static void main(String[] args) throws Exception {
    UnityCatalogServer catalog = UnityCatalogServer.builder().port(Integer.parseInt(args[0])).build();
    Field server = UnityCatalogServer.class.getDeclaredField("server");
    Field address = ServerPort.class.getDeclaredField("localAddress");
    server.setAccessible(true);
    address.setAccessible(true);
    for (ServerPort port : ((Server) server.get(catalog)).config().ports()) {
      address.set(port, new InetSocketAddress("127.0.0.1", port.localAddress().getPort()));
    }
    catalog.start();
    System.out.println("listening on " + ((Server) server.get(catalog)).activePorts().keySet());
    Thread.currentThread().join();
  }
}
