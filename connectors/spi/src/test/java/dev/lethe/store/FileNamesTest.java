package dev.lethe.store;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileNamesTest {
  @ParameterizedTest
  @CsvSource({
    "email=ann@x.org/part-00000.snappy.parquet, */part-00000.snappy.parquet",
    "export/Ann Lee_1987.csv, export/* *_*.csv",
    "data@backup.zip, *",
    "format=csv/00042.json, format=*/*.json",
    "metadata/0f8fad5b-d9cb-469f-a165-70867728950e-m0.avro,"
        + " metadata/0f8fad5b-d9cb-469f-a165-70867728950e-m0.avro"
  })
  void onlyTechnicalWordsThatAreNobodysIdAreShown(String path, String shown) {
    assertThat(FileNames.shown(path, "00042"::equals)).isEqualTo(shown);
  }
}
