package dev.lethe.stack;

import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.embedded.EmbeddedRegistry;
import dev.lethe.embedded.Loopback;
import dev.lethe.rewrite.Spark;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;

/** The one broker, registry and Spark session that the integration tests share. */
public final class Servers {
  private static final StringWriter LOG = new StringWriter();
  private static final Path HOME = Path.of("target", "servers").toAbsolutePath();
  public static final String KAFKA = "127.0.0.1:" + Loopback.freePort();
  public static final URI REGISTRY = URI.create("http://127.0.0.1:" + Loopback.freePort());
  public static final Spark SPARK = new Spark(HOME);

  static {
    FileUtils.deleteQuietly(HOME.toFile());
    Appender copy = WriterAppender.newBuilder().setName("copy").setTarget(LOG).build();
    copy.start();
    ((Logger) LogManager.getRootLogger()).addAppender(copy);
    SPARK.session();
    new EmbeddedBroker(KAFKA, HOME.resolve("kafka"));
    new EmbeddedRegistry(REGISTRY, HOME.resolve("registry.json"));
  }

  private Servers() {}

  /** All that has been logged under the settings that ship. */
  public static String log() {
    return LOG.toString();
  }

  public static Path sparkScratch() {
    return HOME.resolve("spark");
  }
}
