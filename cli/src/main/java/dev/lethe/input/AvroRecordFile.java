package dev.lethe.input;

import dev.lethe.fault.Refusal;
import dev.lethe.record.AvroFiles;
import dev.lethe.record.AvroRecords;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;

/** An Avro container file. Its records go out under its own schema. */
record AvroRecordFile(Path file) implements RecordFile {
  @Override
  public Optional<Schema> schema() {
    return Optional.of(
        avro(
            () -> {
              try (DataFileReader<Object> blocks = open()) {
                return blocks.getSchema();
              }
            }));
  }

  @Override
  public void read(Visitor visitor) {
    try (DataFileReader<Object> blocks = avro(this::open)) {
      AvroFiles.markerIfWhole(file, blocks.previousSync());
      long number = 0;
      while (avro(blocks::hasNext)) {
        long count = blocks.getBlockCount();
        ByteBuffer block = avro(blocks::nextBlock);
        byte[] bytes = new byte[block.remaining()];
        block.get(bytes);
        int at = 0;
        for (long left = count; left > 0 && at < bytes.length; left--) {
          int from = at;
          AvroRecords.Read record =
              avro(() -> AvroRecords.readNext(blocks.getSchema(), bytes, from));
          if (record.end() == from) {
            break;
          }
          at = record.end();
          visitor.visit(
              ++number,
              () -> new Item(record.fields(), Arrays.copyOfRange(bytes, from, record.end())));
        }
        if (at < bytes.length || count > bytes.length) {
          throw new EOFException();
        }
      }
    } catch (IOException failure) {
      throw damaged(failure);
    }
  }

  private DataFileReader<Object> open() throws IOException {
    return new DataFileReader<>(file.toFile(), new GenericDatumReader<>());
  }

  // On damaged input Avro throws anything, and allocates whatever size the input claims.
  private <T> T avro(Callable<T> step) {
    try {
      return step.call();
    } catch (Exception | OutOfMemoryError | StackOverflowError failure) {
      throw damaged(failure);
    }
  }

  private Refusal damaged(Throwable failure) {
    return new Refusal(
        file + " is cut short, damaged or past the limits for an Avro file. Export it again",
        failure);
  }
}
