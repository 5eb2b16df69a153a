package dev.lethe.monitor;

import java.net.URI;
import org.apache.logging.log4j.core.config.Configurator;

/** Makes each log line one JSON object. */
public final class JsonLogs {
  private JsonLogs() {}

  public static void switchOn() {
    Configurator.reconfigure(URI.create("classpath:log4j2-json.properties"));
  }
}
