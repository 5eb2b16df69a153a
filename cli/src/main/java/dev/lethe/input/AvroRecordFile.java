package dev.lethe.input;

import dev.lethe.fault.Refusal;
import dev.lethe.record.AvroRecords;
import dev.lethe.record.Rejection;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;

/** An Avro container file. Its records go out under its own schema. */
record AvroRecordFile(Path file) implements RecordFile {
  @Override
  public Optional<Schema> schema() {
    return Optional.of(with(DataFileStream::getSchema));
  }

  @Override
  public void read(Visitor visitor) {
    with(
        stream -> {
          Schema schema = stream.getSchema();
          long number = 0;

          while (stream.hasNext()) {
            long count = stream.getBlockCount();
            ByteBuffer block = stream.nextBlock();
            byte[] bytes = new byte[block.remaining()];
            block.get(bytes);
            for (int at = 0; count > 0; count--) {
              AvroRecords.Read record = AvroRecords.readNext(schema, bytes, at);
              Item item = new Item(record.fields(), Arrays.copyOfRange(bytes, at, record.end()));
              visitor.visit(++number, () -> item);
              at = record.end();
            }
          }
          requireWhole();
          return number;
        });
  }

  // To Avro's reader, a file that ends inside a block looks finished. A whole one ends with the
  // same
  // marker as its header does.
  private void requireWhole() throws IOException {
    long headerEnd = with(DataFileReader::previousSync);
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "r")) {
      if (!Arrays.equals(markerBefore(bytes, headerEnd), markerBefore(bytes, bytes.length()))) {
        throw new EOFException();
      }
    }
  }

  private static byte[] markerBefore(RandomAccessFile bytes, long end) throws IOException {
    byte[] marker = new byte[DataFileConstants.SYNC_SIZE];
    bytes.seek(end - marker.length);
    bytes.readFully(marker);
    return marker;
  }

  private interface Use<T> {
    T apply(DataFileReader<Object> stream) throws IOException;
  }

  private <T> T with(Use<T> use) {
    try (DataFileReader<Object> stream =
        new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
      return use.apply(stream);
    } catch (IOException | AvroRuntimeException | Rejection | OutOfMemoryError damaged) {
      // Avro allocates whatever size a damaged block claims.
      throw new Refusal(
          file + " is cut short, damaged or past the limits for an Avro file. Export it again",
          damaged);
    }
  }
}
