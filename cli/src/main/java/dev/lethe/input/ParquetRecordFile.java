package dev.lethe.input;

import java.util.concurrent.atomic.AtomicLong;
import dev.lethe.contract.Contract;
import java.nio.file.Path;
import dev.lethe.rewrite.Spark;
import dev.lethe.rewrite.SparkValues;

/** A Parquet file, read through Spark. */
public record ParquetRecordFile(Path file, Contract contract, Spellings spellings, Spark spark) implements RecordFile {
  @Override
  public void read(Visitor visitor) {
    AtomicLong number = new AtomicLong();
    SparkValues.readParquet(spark, file, row -> visitor.visit(number.incrementAndGet(), () -> Item.json(spellings.row(contract.fields(), row))));
  }
}
