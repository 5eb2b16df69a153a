package dev.lethe.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.settings.Place;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CarefulEngineTest {
  @Test
  void checkpointWhoseSourceFailsIsNotPublished(@TempDir Path folder) {
    FilteredColumnarBatch batch =
        new FilteredColumnarBatch(
            Vectors.batch(new StructType().add("a", StringType.STRING), List.of(Map.of("a", "b"))),
            Optional.empty());
    var failing =
        Vectors.iterator(List.of(true, false))
            .map(readable -> Optional.of(batch).filter(found -> readable).orElseThrow());
    Path checkpoint = folder.resolve("checkpoint.parquet");
    assertThatThrownBy(
            () ->
                Kernel.of(Place.of(folder))
                    .engine()
                    .getParquetHandler()
                    .writeParquetFileAtomically(checkpoint.toString(), failing))
        .isInstanceOf(NoSuchElementException.class);
    assertThat(checkpoint).doesNotExist();
  }
}
