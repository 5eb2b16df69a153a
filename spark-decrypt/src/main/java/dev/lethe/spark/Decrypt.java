package dev.lethe.spark;

import dev.lethe.fault.Refusal;
import dev.lethe.keys.Keys;
import dev.lethe.keys.Opened;
import dev.lethe.keys.PersonKeys;
import dev.lethe.settings.Settings;
import dev.lethe.subject.StandIns;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Gives a ciphertext's value, or null for an erased person. All else fails the query. */
final class Decrypt implements UnboundFunction, ScalarFunction<UTF8String> {
  static final String NAME = "decrypt";
  private static final long serialVersionUID = 1;
  private static final Map<String, PersonKeys> BY_SETTINGS = new ConcurrentHashMap<>();

  private final String settings;

  Decrypt(String settings) {
    this.settings = settings;
  }

  @Override
  public @Nullable UTF8String produceResult(InternalRow input) {
    String text = input.isNullAt(0) ? null : input.getString(0);
    if (text == null || StandIns.isErased(text)) {
      return null;
    }
    Opened opened = BY_SETTINGS.computeIfAbsent(settings, Decrypt::open).decrypt(text);
    if (opened.value() == null && !opened.erased()) {
      throw new Refusal("A value does not open: " + Opened.WHY_NOT + ".");
    }
    return UTF8String.fromString(opened.value());
  }

  private static PersonKeys open(String file) {
    Settings read = Settings.read(Path.of(file), System::getenv);
    return new PersonKeys(read, Keys.of(read));
  }

  @Override
  public BoundFunction bind(StructType arguments) {
    if (arguments.length() != 1) {
      throw new UnsupportedOperationException("decrypt takes one column of text");
    }
    return this;
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {DataTypes.StringType};
  }

  @Override
  public DataType resultType() {
    return DataTypes.StringType;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String canonicalName() {
    return "dev.lethe.decrypt(" + settings + ")";
  }

  @Override
  public String description() {
    return "decrypt(text): the value that Lethe encrypted, or null if its person is erased";
  }
}
