package dev.lethe.stack;

import dev.lethe.delta.spark.Spark;
import dev.lethe.fixture.Setups;
import dev.lethe.settings.Settings;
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
  private static final Path HOME = emptied(Path.of("target", "servers").toAbsolutePath());
  private static final Stack STACK = Stack.start(HOME);
  public static final String KAFKA = STACK.kafka();
  public static final URI REGISTRY = STACK.registry();

  // On tables of a few rows, compiling and replanning queries costs more than running them. A
  // VACUUM would list the table's folder in 10,000 tasks.
  public static final Spark SPARK =
      new Spark(
          Settings.read(
              Setups.write(
                  HOME.resolve("lethe.yaml"),
                  "state: .\n"
                      + "spark: {sql.codegen.wholeStage: false, sql.codegen.factoryMode:"
                      + " NO_CODEGEN, sql.adaptive.enabled: false, sql.shuffle.partitions: 1,"
                      + " default.parallelism: 1,"
                      + " sql.sources.parallelPartitionDiscovery.parallelism: 1}"),
              System::getenv));

  static {
    Appender copy = WriterAppender.newBuilder().setName("copy").setTarget(LOG).build();
    copy.start();
    ((Logger) LogManager.getRootLogger()).addAppender(copy);
    SPARK.session();
  }

  private Servers() {}

  private static Path emptied(Path folder) {
    FileUtils.deleteQuietly(folder.toFile());
    return folder;
  }

  /** All that has been logged under the settings that ship. */
  public static String log() {
    return LOG.toString();
  }

  public static Path sparkScratch() {
    return HOME.resolve("spark");
  }
}
