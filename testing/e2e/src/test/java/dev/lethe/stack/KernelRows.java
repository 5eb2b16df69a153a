package dev.lethe.stack;

import dev.lethe.json.Json;
import io.delta.kernel.Scan;
import io.delta.kernel.Table;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/**
 * Reads a flat table with Delta Kernel's own engine and no reader of ours, at far less cost than
 * Spark.
 */
final class KernelRows {
  private static final Engine ENGINE = DefaultEngine.create(new Configuration());

  private KernelRows() {}

  static List<String> asJson(String folder) {
    Scan scan = Table.forPath(ENGINE, folder).getLatestSnapshot(ENGINE).getScanBuilder().build();
    Row state = scan.getScanState(ENGINE);
    List<String> rows = new ArrayList<>();
    for (FilteredColumnarBatch files : scan.getScanFiles(ENGINE).toInMemoryList()) {
      for (Row file : files.getRows().toInMemoryList()) {
        for (FilteredColumnarBatch batch : read(state, file)) {
          batch.getRows().forEachRemaining(row -> rows.add(Json.write(cells(row))));
        }
      }
    }
    return rows;
  }

  private static Map<String, Object> cells(Row row) {
    Map<String, Object> cells = new LinkedHashMap<>();
    for (int column = 0; column < row.getSchema().length(); column++) {
      if (!row.isNullAt(column)) {
        cells.put(row.getSchema().at(column).getName(), cell(row, column));
      }
    }
    return cells;
  }

  private static Object cell(Row row, int column) {
    String type = row.getSchema().at(column).getDataType().toString();
    return switch (type) {
      case "string" -> row.getString(column);
      case "boolean" -> row.getBoolean(column);
      case "integer", "date" -> row.getInt(column);
      case "long", "timestamp" -> row.getLong(column);
      case "float" -> row.getFloat(column);
      case "double" -> row.getDouble(column);
      default -> throw new AssertionError("This reader takes no column of the type " + type);
    };
  }

  private static List<FilteredColumnarBatch> read(Row state, Row file) {
    try {
      CloseableIterator<ColumnarBatch> stored =
          ENGINE
              .getParquetHandler()
              .readParquetFiles(
                  Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                  ScanStateRow.getPhysicalDataReadSchema(state),
                  Optional.empty())
              .map(FileReadResult::getData);
      return Scan.transformPhysicalData(ENGINE, state, file, stored).toInMemoryList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
