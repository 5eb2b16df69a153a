package dev.lethe.delta;

import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.engine.DefaultParquetHandler;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;

/**
 * Reads all of a checkpoint's actions before it writes any. Kernel's own engine publishes what it
 * has when a read fails, and a table whose checkpoint is cut short loses its older files. It also
 * mends the checkpoint's {@link Tombstones}.
 */
final class CarefulEngine extends DefaultEngine {
  private final FileIO files;

  CarefulEngine(FileIO files) {
    super(files);
    this.files = files;
  }

  @Override
  public ParquetHandler getParquetHandler() {
    return new DefaultParquetHandler(files) {
      @Override
      public void writeParquetFileAtomically(
          String path, CloseableIterator<FilteredColumnarBatch> data) throws IOException {
        super.writeParquetFileAtomically(
            path, Vectors.iterator(Tombstones.reconcile(data.toInMemoryList())));
      }
    };
  }
}
