package dev.lethe.parquet;

import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * Compresses one column of one file, unless its first bytes show that this gains nothing. Tokens,
 * ciphertexts and UUIDs do not shrink, and they are most of a masked table.
 */
public final class ThriftyCompressor implements BytesInputCompressor {
  private static final int TRIED_BYTES = 16 << 10;
  private static final double WORTH_IT = 0.9;

  private final BytesInputCompressor snappy;
  private @Nullable Boolean compresses;

  public ThriftyCompressor(BytesInputCompressor snappy) {
    this.snappy = snappy;
  }

  @Override
  public BytesInput compress(BytesInput page) throws IOException {
    BytesInput whole = page;
    if (compresses == null) {
      byte[] bytes = TextPages.bytes(page);
      whole = BytesInput.from(bytes);
      compresses =
          bytes.length < TRIED_BYTES
              || snappy
                      .compress(BytesInput.from(bytes, bytes.length - TRIED_BYTES, TRIED_BYTES))
                      .size()
                  < WORTH_IT * TRIED_BYTES;
    }
    return compresses ? snappy.compress(whole) : whole;
  }

  // Parquet asks once all the pages are written.
  @Override
  public CompressionCodecName getCodecName() {
    return Boolean.FALSE.equals(compresses)
        ? CompressionCodecName.UNCOMPRESSED
        : snappy.getCodecName();
  }

  @Override
  public void release() {
    // The factory that made the compressor releases it.
  }
}
