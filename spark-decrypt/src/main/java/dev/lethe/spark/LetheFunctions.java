package dev.lethe.spark;

import dev.lethe.fault.Refusal;
import java.nio.file.Path;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A Spark catalog with one function, {@code decrypt}. Its option {@code settings} names Lethe's
 * settings file, which each executor reads for itself, so no secret passes through Spark.
 */
public final class LetheFunctions implements FunctionCatalog {
  private String name = "";
  private String settings = "";

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    if (!options.containsKey("settings")) {
      throw new Refusal(
          "Set spark.sql.catalog." + name + ".settings to the path of Lethe's settings file.");
    }
    this.name = name;
    this.settings = Path.of(options.get("settings")).toAbsolutePath().toString();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return namespace.length == 0
        ? new Identifier[] {Identifier.of(namespace, Decrypt.NAME)}
        : new Identifier[0];
  }

  @Override
  public UnboundFunction loadFunction(Identifier function) throws NoSuchFunctionException {
    if (function.namespace().length > 0 || !function.name().equalsIgnoreCase(Decrypt.NAME)) {
      throw new NoSuchFunctionException(function);
    }
    return new Decrypt(settings);
  }
}
