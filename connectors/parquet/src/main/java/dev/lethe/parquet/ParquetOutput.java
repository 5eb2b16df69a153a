package dev.lethe.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** Where a Parquet file is written. Its footer passes through {@link Footers} on the way out. */
public final class ParquetOutput implements OutputFile {
  private final OutputFile file;
  private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
  private boolean ending;

  public ParquetOutput(OutputFile file) {
    this.file = file;
  }

  /** Call this before the writer writes the footer. What follows is kept until it closes. */
  public void expectFooter() {
    ending = true;
  }

  @Override
  public PositionOutputStream create(long blockBytes) throws IOException {
    return new Bytes(file.create(blockBytes));
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockBytes) throws IOException {
    return new Bytes(file.createOrOverwrite(blockBytes));
  }

  @Override
  public boolean supportsBlockSize() {
    return file.supportsBlockSize();
  }

  @Override
  public long defaultBlockSize() {
    return file.defaultBlockSize();
  }

  private final class Bytes extends PositionOutputStream {
    private final PositionOutputStream out;

    Bytes(PositionOutputStream out) {
      this.out = out;
    }

    @Override
    public long getPos() throws IOException {
      return out.getPos() + tail.size();
    }

    @Override
    public void write(int one) throws IOException {
      (ending ? tail : out).write(one);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
      (ending ? tail : out).write(bytes, start, length);
    }

    @Override
    public void close() throws IOException {
      try (out) {
        if (tail.size() > 0) {
          out.write(Footers.mended(tail.toByteArray()));
          tail.reset();
        }
      }
    }
  }
}
