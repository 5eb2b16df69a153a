package dev.lethe.cli;

import dev.lethe.contract.Contract;
import dev.lethe.delta.spark.Spark;
import dev.lethe.input.DateSpelling;
import dev.lethe.input.NumberSpelling;
import dev.lethe.input.ParquetRecordFile;
import dev.lethe.input.RecordFile;
import dev.lethe.input.Spellings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that settle what a file leaves open. */
final class SpellingOptions {
  @Option(
      names = "--date-order",
      paramLabel = "dmy|mdy",
      description = "How to read a date such as 03/04/2026.")
  private DateSpelling.@Nullable Order dateOrder;

  @Option(
      names = "--decimal-mark",
      paramLabel = "point|comma",
      description = "How to read a number such as 1,234.")
  private NumberSpelling.@Nullable Mark decimalMark;

  @Option(
      names = "--skip-errors",
      description = "Take the good records of a file that has bad ones.")
  boolean skipErrors;

  RecordFile open(Path file, Contract contract) {
    return RecordFile.open(file, contract, new Spellings(decimalMark, dateOrder));
  }

  RecordFile open(Path file, Contract contract, Spark spark) {
    return RecordFile.isParquet(file)
        ? new ParquetRecordFile(file, contract, new Spellings(decimalMark, dateOrder), spark)
        : open(file, contract);
  }
}
