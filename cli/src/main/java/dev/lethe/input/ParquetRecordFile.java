package dev.lethe.input;

import dev.lethe.contract.Contract;
import dev.lethe.delta.spark.Spark;
import dev.lethe.delta.spark.SparkValues;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** A Parquet file, read through Spark. */
public record ParquetRecordFile(Path file, Contract contract, Spellings spellings, Spark spark)
    implements RecordFile {
  @Override
  public void read(Visitor visitor) {
    AtomicLong number = new AtomicLong();
    SparkValues.readParquet(
        spark,
        file,
        row ->
            visitor.visit(
                number.incrementAndGet(), () -> Item.json(spellings.row(contract.fields(), row))));
  }
}
