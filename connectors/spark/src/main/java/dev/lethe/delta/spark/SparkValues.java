package dev.lethe.delta.spark;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.record.Values;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Moves between Spark's rows and plain values. */
public final class SparkValues {
  private SparkValues() {}

  /** Passes on each row of a Parquet file. */
  public static void readParquet(Spark spark, Path file, Consumer<Map<?, ?>> action) {
    Iterator<Row> rows =
        reading(
            file,
            () ->
                spark
                    .session()
                    .read()
                    .option("__globPaths__", false)
                    .parquet(file.toAbsolutePath().toString())
                    .toLocalIterator());
    while (reading(file, rows::hasNext)) {
      action.accept((Map<?, ?>) requireNonNull(fromSpark(reading(file, rows::next))));
    }
  }

  private static <T> T reading(Path file, Callable<T> step) {
    try {
      return step.call();
    } catch (Exception failure) {
      throw new Refusal(
          file
              + " cannot be read as Parquet. Check that it is whole, and that its name starts with"
              + " neither _ nor a dot",
          failure);
    }
  }

  static @Nullable Object toSpark(@Nullable Object value, DataType type) {
    if (value instanceof Map<?, ?> fields && type instanceof StructType struct) {
      return RowFactory.create(
          Arrays.stream(struct.fields())
              .map(field -> toSpark(fields.get(field.name()), field.dataType()))
              .toArray());
    }
    if (value instanceof Map<?, ?> entries && type instanceof MapType map) {
      Map<Object, @Nullable Object> converted = new LinkedHashMap<>();
      entries.forEach((key, item) -> converted.put(key, toSpark(item, map.valueType())));
      return converted;
    }
    if (value instanceof List<?> items && type instanceof ArrayType array) {
      return items.stream().map(item -> toSpark(item, array.elementType())).toArray();
    }
    return value;
  }

  private static @Nullable Object fromSpark(@Nullable Object value) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    if (value instanceof Row row) {
      String[] names = row.schema().fieldNames();
      IntStream.range(0, names.length).forEach(i -> fields.put(names[i], fromSpark(row.get(i))));
      return fields;
    }
    if (value instanceof scala.collection.Map<?, ?> map) {
      CollectionConverters.asJava(map)
          .forEach((key, item) -> fields.put(Values.text(key), fromSpark(item)));
      return fields;
    }
    return value instanceof Seq<?> items
        ? CollectionConverters.asJava(items).stream().map(SparkValues::fromSpark).toList()
        : value;
  }
}
