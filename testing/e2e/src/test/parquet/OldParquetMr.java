import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.GroupWriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes one small file of riders with the parquet-mr that is on the class path. */
class OldParquetMr {
  public static void main(String[] file) throws Exception {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message riders { required binary rider_id (UTF8); optional binary name (UTF8);"
                + " required int64 n; optional double x; optional binary city (UTF8); }");
    Configuration hadoop = new Configuration();
    GroupWriteSupport.setSchema(schema, hadoop);
    try (ParquetWriter<Group> out =
        new ParquetWriter<>(
            new Path(file[0]),
            new GroupWriteSupport(),
            CompressionCodecName.UNCOMPRESSED,
            1 << 20,
            1 << 10,
            1 << 10,
            true,
            false,
            WriterVersion.PARQUET_1_0,
            hadoop)) {
      for (String row :
          "A Aaplanted 1 0.5 Hull,B Bob -2 -0.0 Åre,C Cy 3 2.5 York,D Di 4 1 York".split(",")) {
        String[] cells = row.split(" ");
        out.write(
            new SimpleGroup(schema)
                .append("rider_id", cells[0])
                .append("name", cells[1])
                .append("n", Long.parseLong(cells[2]))
                .append("x", Double.parseDouble(cells[3]))
                .append("city", cells[4]));
      }
    }
  }
}
