import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerPort;
import io.unitycatalog.server.UnityCatalogServer;
import io.unitycatalog.server.security.SecurityContext;
import io.unitycatalog.server.service.credential.CredentialContext;
import io.unitycatalog.server.service.credential.aws.AwsCredentialGenerator;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import software.amazon.awssdk.services.sts.model.Credentials;

/** Starts Unity Catalog's own server, and writes its administrator's token to the file "token". */
public class OnLoopback implements AwsCredentialGenerator {
  public static void main(String[] args) throws Exception {
    UnityCatalogServer catalog =
        UnityCatalogServer.builder().port(Integer.parseInt(args[0])).build();
    // It has no setting for its address, and would listen on every one.
    for (ServerPort port : ((Server) field(catalog, "server").get(catalog)).config().ports()) {
      field(port, "localAddress")
          .set(port, new InetSocketAddress("127.0.0.1", port.localAddress().getPort()));
    }
    catalog.start();
    SecurityContext security = (SecurityContext) field(catalog, "securityContext").get(catalog);
    Files.move(Files.writeString(Path.of("new"), security.createServiceToken()), Path.of("token"));
    Thread.currentThread().join();
  }

  private static Field field(Object owner, String name) throws NoSuchFieldException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** In the place of AWS's token service: the test bucket's keys, for five minutes. */
  @Override
  public Credentials generate(CredentialContext context) {
    return Credentials.builder()
        .accessKeyId(System.getProperty("s3.user"))
        .secretAccessKey(System.getProperty("s3.secret"))
        .expiration(Instant.now().plusSeconds(300))
        .build();
  }
}
