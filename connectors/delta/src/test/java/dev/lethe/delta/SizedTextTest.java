package dev.lethe.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Location;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.table.Snapshot;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SizedTextTest {
  @Test
  void snapshotTellsTheLengthThatSparkDeclared(@TempDir Path folder) {
    String schema =
        """
        {"type":"struct","fields":[
          {"name":"Id","type":"string","nullable":true,
           "metadata":{"__CHAR_VARCHAR_TYPE_STRING":"varchar(8)"}},
          {"name":"note","type":"string","nullable":true,"metadata":{}}]}
        """;
    Setups.write(
        folder.resolve("_delta_log/00000000000000000000.json"),
        """
        {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
        {"metaData":{"id":"t","format":{"provider":"parquet","options":{}},"schemaString":%s,\
        "partitionColumns":[],"configuration":{}}}
        """
            .formatted(Json.write(schema)));

    Snapshot snapshot = DeltaSnapshot.of(new LakeTable(Place.of(folder)).require());

    Location here = new Location(folder, 1);
    assertThat(snapshot.sizedType(FieldPath.parse("id", here))).contains("varchar(8)");
    assertThat(snapshot.sizedType(FieldPath.parse("note", here))).isEmpty();
  }
}
