package dev.lethe.record;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.avro.file.DataFileConstants;

/** What Avro's own reader does not check in a container file. */
public final class AvroFiles {
  private AvroFiles() {}

  /**
   * The marker that ends the file's header. To Avro's reader, a file that ends inside a block looks
   * finished, but only a whole one ends with that marker too.
   */
  public static byte[] markerIfWhole(Path file, long headerEnd) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "r")) {
      byte[] marker = markerBefore(bytes, headerEnd);
      if (!Arrays.equals(marker, markerBefore(bytes, bytes.length()))) {
        throw new EOFException();
      }
      return marker;
    }
  }

  private static byte[] markerBefore(RandomAccessFile bytes, long end) throws IOException {
    byte[] marker = new byte[DataFileConstants.SYNC_SIZE];
    bytes.seek(end - marker.length);
    bytes.readFully(marker);
    return marker;
  }
}
